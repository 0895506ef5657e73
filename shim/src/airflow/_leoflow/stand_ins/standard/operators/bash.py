import contextlib
import functools
import os
from collections.abc import Callable, Container, Sequence
from typing import Any

from airflow.sdk.bases.operator import BaseOperator
from airflow.sdk.definitions._internal.types import ArgNotSet
from airflow.sdk.exceptions import AirflowException, AirflowSkipException
from airflow.sdk.execution_time.context import context_to_airflow_vars


class BashOperator(BaseOperator):
    """Runs a command, logs its output and returns the last line."""

    template_fields: Sequence[str] = ("bash_command", "env", "cwd")
    template_ext: Sequence[str] = (".sh", ".bash")
    template_fields_renderers = {"bash_command": "bash", "env": "json"}
    ui_color = "#f0ede4"

    def __init__(
        self,
        *,
        bash_command: str | ArgNotSet,
        env: dict[str, str] | None = None,
        append_env: bool = False,
        output_encoding: str = "utf-8",
        skip_on_exit_code: int | Container[int] | None = 99,
        cwd: str | None = None,
        output_processor: Callable[[str], Any] = str,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.bash_command: Any = bash_command
        self.env, self.append_env, self.cwd = env, append_env, cwd
        self.output_encoding, self.output_processor = output_encoding, output_processor
        codes = skip_on_exit_code
        self.skip_on_exit_code = [codes] if isinstance(codes, int) else codes or []

    def get_env(self, context: Any) -> dict[str, str]:
        inherited = os.environ if self.env is None or self.append_env else {}
        about_task = context_to_airflow_vars(context or {}, in_env_var_format=True)
        return {**inherited, **(self.env or {}), **about_task}

    @functools.cached_property
    def subprocess_hook(self) -> Any:
        from ..hooks.subprocess import SubprocessHook

        return SubprocessHook()

    def execute(self, context: Any) -> Any:
        import shutil
        import tempfile

        from ..hooks.subprocess import working_directory

        if self.cwd is not None and not os.path.isdir(self.cwd):
            raise AirflowException(f"The cwd {self.cwd} is not a folder")
        with contextlib.ExitStack() as stack:
            folder = stack.enter_context(working_directory(self.cwd))
            arguments = ["-c", self.bash_command]
            # As on Airflow, a command that ends like a script's name is run from a file.
            if self.bash_command.endswith(tuple(type(self).template_ext)):
                script = stack.enter_context(
                    tempfile.NamedTemporaryFile("w", dir=folder, suffix=".sh")
                )
                print(self.bash_command, end="", file=script, flush=True)
                arguments = [os.path.basename(script.name)]
            code, last_line = self.subprocess_hook.run_command(
                command=[shutil.which("bash") or "bash", *arguments],
                env=self.get_env(context),
                output_encoding=self.output_encoding,
                cwd=folder,
            )
        if code in self.skip_on_exit_code:
            raise AirflowSkipException(f"The command ended with exit code {code}, which skips it.")
        if code:
            raise AirflowException(f"Bash command failed with the non-zero exit code {code}.")
        return self.output_processor(last_line)

    def on_kill(self) -> None:
        self.subprocess_hook.send_sigterm()
