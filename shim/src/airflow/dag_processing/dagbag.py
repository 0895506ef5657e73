"""Loads the DAG files of a folder into this process, as tests of DAGs do."""

import os
import sys
import time
import traceback
from datetime import timedelta
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, NamedTuple

from airflow._leoflow.dag_folder import dag_files
from airflow.exceptions import AirflowDagDuplicatedIdException
from airflow.sdk.configuration import conf
from airflow.sdk.definitions._internal.contextmanager import DagContext
from airflow.sdk.definitions._internal.logging_mixin import LoggingMixin
from airflow.sdk.definitions.dag import DAG
from airflow.sdk.execution_time.timeout import timeout
from airflow.utils.file import get_unique_dag_module_name


class FileLoadStat(NamedTuple):
    file: str
    duration: timedelta
    dag_num: int
    task_num: int
    dags: str


class DagBag(LoggingMixin):
    """The shim has no example DAGs, so `include_examples` changes nothing."""

    def __init__(
        self,
        dag_folder: str | Path | None = None,
        include_examples: bool = False,
        safe_mode: bool | None = None,
        load_op_links: bool = True,
        collect_dags: bool = True,
        known_pools: set[str] | None = None,
        bundle_path: Path | None = None,
        bundle_name: str | None = None,
    ) -> None:
        super().__init__()
        self.dag_folder = dag_folder or conf.get("core", "dags_folder")
        self.bundle_path, self.bundle_name = bundle_path, bundle_name
        self.dags: dict[str, DAG] = {}
        self.import_errors: dict[str, str] = {}
        self.dagbag_stats: list[FileLoadStat] = []
        if collect_dags:
            self.collect_dags(safe_mode=safe_mode)

    @property
    def dag_ids(self) -> list[str]:
        return list(self.dags)

    def size(self) -> int:
        return len(self.dags)

    def get_dag(self, dag_id: str, *, session: Any = None) -> DAG | None:
        return self.dags.get(dag_id)

    def collect_dags(
        self,
        dag_folder: str | Path | None = None,
        only_if_updated: bool = True,
        safe_mode: bool | None = None,
    ) -> None:
        folder = Path(dag_folder or self.dag_folder)
        if safe_mode is None:
            safe_mode = conf.getboolean("core", "dag_discovery_safe_mode")
        stats = []
        for file in dag_files(folder) if folder.is_dir() else [folder]:
            start, dags = time.monotonic(), self.process_file(file, safe_mode=safe_mode)
            spent = timedelta(seconds=time.monotonic() - start)
            tasks, ids = sum(len(dag.tasks) for dag in dags), str([dag.dag_id for dag in dags])
            stats.append(FileLoadStat(os.path.relpath(file, folder), spent, len(dags), tasks, ids))
        self.dagbag_stats = sorted(stats, key=lambda stat: stat.duration, reverse=True)

    def process_file(
        self, filepath: str | Path, only_if_updated: bool = True, safe_mode: bool = True
    ) -> list[DAG]:
        """Return the file's DAGs. What goes wrong is recorded in `import_errors`."""
        file = Path(filepath)
        if not file.is_file() or (safe_mode and not _might_hold_dag(file)):
            return []
        inside = self.bundle_path and file.is_relative_to(self.bundle_path)
        name = str(file.relative_to(self.bundle_path or "") if inside else file)
        self.import_errors.pop(name, None)
        try:
            found = _load(str(file))
        except KeyboardInterrupt:
            raise
        except BaseException:
            self.import_errors[name] = traceback.format_exc(limit=-2)
            return []
        bagged = []
        for dag in found:
            dag.fileloc, dag.relative_fileloc = str(file), name
            try:
                dag.validate()
                self.bag_dag(dag)
            except Exception as error:
                self.import_errors[name] = f"{type(error).__name__}: {error}"
            else:
                bagged.append(dag)
        return bagged

    def bag_dag(self, dag: DAG) -> None:
        dag.check_cycle()
        dag.resolve_template_files()
        if (other := self.dags.get(dag.dag_id, dag)).fileloc != dag.fileloc:
            raise AirflowDagDuplicatedIdException(dag.dag_id, dag.fileloc, other.fileloc)
        self.dags[dag.dag_id] = dag


def _might_hold_dag(file: Path) -> bool:
    text = file.read_bytes().lower()
    return b"airflow" in text and (b"dag" in text or b"asset" in text)


def _load(file: str) -> list[DAG]:
    """A file's DAGs are its global ones, and those whose `with` block it closed."""
    name = get_unique_dag_module_name(file)
    spec: Any = spec_from_file_location(name, file)
    module = sys.modules[name] = module_from_spec(spec)
    watched, DagContext.current_autoregister_module_name = (
        DagContext.current_autoregister_module_name,
        name,
    )
    limit = max(conf.getfloat("core", "dagbag_import_timeout"), 0)
    try:
        with timeout(limit, f"{file} took over {limit} s to load"):
            # Cached bytecode could be older than a file that a test has just rewritten.
            exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    finally:
        DagContext.current_autoregister_module_name = watched
        closed = {pair for pair in DagContext.autoregistered_dags if pair[1] is module}
        DagContext.autoregistered_dags.difference_update(closed)
    found = {dag for dag, _ in closed} | {v for v in vars(module).values() if isinstance(v, DAG)}
    return sorted(found, key=lambda dag: dag._location)
