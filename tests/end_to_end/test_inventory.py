"""The classes that the sweep lists for a made-up provider."""

PACKAGE = "airflow/providers/listed"
FILES = {
    "__init__.py": """
        def info():
            hook = "airflow.providers.listed.hooks.a.Client"
            return {"connection-types": [{"connection-type": "other", "hook-class-name": hook}]}
    """,
    "hooks/a.py": """
        from airflow.sdk import BaseHook

        class Client(BaseHook):
            conn_type, conn_name_attr, hook_name = "listed", "conn_id", "Listed"

        class _PrivateHook(BaseHook): pass
        class NotAHook: pass
    """,
    "hooks/broken.py": """
        import absent

        class BrokenHook(absent.Base):
            conn_type = "broken"

        class Derived(BrokenHook): pass
        class BrokenHookError(Exception): pass
        class Waiter(absent.BaseSensorOperator[int]): pass
    """,
    "sensors/a.py": """
        from airflow.providers.listed.hooks.a import Client
        from airflow.sdk import BaseSensorOperator

        class Waiter(BaseSensorOperator): pass
    """,
    "transfers/a.py": "from airflow.sdk import BaseOperator\nclass AToB(BaseOperator): pass",
}


def test_the_sweep_lists_every_public_class_whether_or_not_it_imports(sandbox):
    sandbox.append("matrix.toml", '[sweep]\nminors = ["3.2"]')
    sandbox.write("locks/providers.txt", "listed\n")
    files = {f"{PACKAGE}/{path}": text for path, text in FILES.items()}
    files["INFO/entry_points.txt"] = (
        "[apache_airflow_provider]\nprovider_info = airflow.providers.listed:info"
    )
    sandbox.wheel("apache-airflow-providers-listed", "1.0", files)
    sandbox.run("matrix", "sweep", status=0)
    text = sandbox.read("reports/classes/listed.tsv").replace("airflow.providers.listed.", "")
    assert [line.split("\t")[:5] for line in text.splitlines()[1:]] == [
        ["hooks.a", "Client", "hook", "listed other", "imports only: 3.2-sweep"],
        ["hooks.broken", "BrokenHook", "hook", "broken", "does not import: 3.2-sweep"],
        ["hooks.broken", "Derived", "hook", "", "does not import: 3.2-sweep"],
        ["hooks.broken", "Waiter", "sensor", "", "does not import: 3.2-sweep"],
        ["sensors.a", "Waiter", "sensor", "", "imports only: 3.2-sweep"],
        ["transfers.a", "AToB", "operator", "", "imports only: 3.2-sweep"],
    ]
