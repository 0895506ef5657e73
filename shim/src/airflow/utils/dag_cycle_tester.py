from typing import Any


def check_cycle(dag: Any) -> None:
    dag.check_cycle()
