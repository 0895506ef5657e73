"""The parts of a task's context that Leoflow's runner supplies."""

from airflow.sdk import BaseOperator


class TaskInstance:
    task_id, dag_id, run_id, try_number, map_index = "t", "d", "r", 1, -1

    def __init__(self, task=None, first_poke=None, results=None):
        self.task, self.first_poke, self.results, self.pushed = task, first_poke, results or {}, {}

    def xcom_push(self, key, value):
        self.pushed[key] = value

    def xcom_pull(self, task_ids, key="return_value", default=None):
        return self.results.get(task_ids, default) if key == "return_value" else default

    def get_first_reschedule_date(self, context):
        return self.first_poke


def run(operator, **more):
    """Render and execute an operator, or the operator of a @task's result."""
    operator = getattr(operator, "operator", operator).prepare_for_execution()
    instance = more.pop("ti", None) or TaskInstance(operator)
    context = {"ds": "2026-03-04", "task": operator, "ti": instance, "task_instance": instance}
    context |= {"params": {}, **more}
    operator.render_template_fields(context)
    return operator.execute(context)


def edges(dag):
    return " ".join(sorted(f"{t.task_id}>{to}" for t in dag.tasks for to in t.downstream_task_ids))


class Echo(BaseOperator):
    template_fields = ("value",)
    template_ext = (".sql",)

    def __init__(self, value=None, **kwargs):
        super().__init__(**kwargs)
        self.value = value

    def execute(self, context):
        return self.value
