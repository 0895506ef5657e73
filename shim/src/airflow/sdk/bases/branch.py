from collections.abc import Iterable
from typing import Any

from airflow.sdk.bases.operator import BaseOperator
from airflow.sdk.bases.skipmixin import SkipMixin, dag_of


class BranchMixIn(SkipMixin):
    def do_branch(self, context: Any, branches_to_execute: Any) -> Any:
        """A group's id stands for its first tasks."""
        chosen = branches_to_execute
        if isinstance(chosen, Iterable):
            groups = dag_of(context["ti"]).task_group_dict
            names = [chosen] if isinstance(chosen, str) else list(chosen)
            chosen = [name for name in names if name not in groups]
            chosen += [t.task_id for name in names if name in groups for t in groups[name].roots]
        self.skip_all_except(context["ti"], chosen)
        return branches_to_execute


class BaseBranchOperator(BaseOperator, BranchMixIn):
    inherits_from_skipmixin = True

    def choose_branch(self, context: Any) -> str | Iterable[str] | None:
        raise NotImplementedError

    def execute(self, context: Any) -> Any:
        return self.do_branch(context, self.choose_branch(context))
