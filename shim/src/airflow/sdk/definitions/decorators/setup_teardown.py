from typing import Any

from airflow.sdk.definitions._internal.setup_teardown import SetupTeardownContext


class ContextWrapper(list[Any]):
    """Several setup or teardown tasks that open one `with` block."""

    def __enter__(self) -> SetupTeardownContext:
        return SetupTeardownContext.open([task for node in self for task in node.roots])

    def __exit__(self, *error: object) -> None:
        SetupTeardownContext.close()


context_wrapper = ContextWrapper
