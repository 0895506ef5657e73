"""AppriseHook and its notifier, delivering to a real SMTP server."""

import asyncio
import email.policy
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest
from airflow.providers.apprise.hooks.apprise import AppriseHook
from airflow.providers.apprise.notifications.apprise import AppriseNotifier
from airflow.sdk import Connection, Variable
from leoflow_runner import run_function

DAG = """
from airflow.providers.apprise.notifications.apprise import send_apprise_notification
from airflow.sdk import DAG, task

alert = send_apprise_notification(
    title="{{ ti.task_id }} failed", body="{{ exception }}", tag="oncall", apprise_conn_id="CONN_ID"
)

@task(on_failure_callback=alert)
def load():
    raise ValueError("no rows")

with DAG("sales"):
    load()
"""


@pytest.fixture
def conn_id(unique_name, derive_connection):
    """A connection with two targets, each tagged with its team."""
    smtp = Connection.get("smtp_default")

    def target(team):
        query = {"from": "leoflow@example.org", "to": f"{team}@{unique_name}.example.org"}
        login = f"{smtp.login}:{quote(smtp.password, safe='')}"
        return {
            "path": f"mailtos://{login}@{smtp.host}:{smtp.port}?{urlencode(query)}",
            "tag": team,
        }

    config = [target("oncall"), target("finance")]
    return derive_connection("smtp_default", conn_type="apprise", extra={"config": config})


@pytest.fixture
def received(unique_name):
    """Return a function that gives this test's mail, by the team that it was sent to."""

    def read():
        files = Path(Variable.get("smtp_maildir"), "new").iterdir()
        mail = [
            email.message_from_bytes(f.read_bytes(), policy=email.policy.default) for f in files
        ]
        own = [message for message in mail if unique_name in message["X-RcptTo"]]
        return {message["X-RcptTo"].partition("@")[0]: message for message in own}

    return read


def text(message):
    return message.get_body(["plain"]).get_content().strip()


def test_a_notification_reaches_every_target(conn_id, received):
    AppriseHook(conn_id).notify(title="Résumé", body="Loaded São Paulo")
    mail = {team: (message["Subject"], text(message)) for team, message in received().items()}
    assert mail == dict.fromkeys(["oncall", "finance"], ("Résumé", "Loaded São Paulo"))


def test_a_tag_chooses_the_target(conn_id, received):
    AppriseHook(conn_id).notify(body="Closed the books", tag="finance")
    assert list(received()) == ["finance"]


def test_a_file_is_attached(conn_id, received, tmp_path):
    (tmp_path / "report.bin").write_bytes(bytes(range(256)))
    AppriseHook(conn_id).notify(body="Attached", tag="finance", attach=str(tmp_path / "report.bin"))
    [file] = received()["finance"].iter_attachments()
    assert (file.get_filename(), file.get_content()) == ("report.bin", bytes(range(256)))


def test_the_connection_type_resolves_to_a_hook_that_sends_asynchronously(conn_id, received):
    asyncio.run(Connection.get(conn_id).get_hook().async_notify(body="Started", tag="oncall"))
    assert text(received()["oncall"]) == "Started"


def test_the_notifier_renders_its_tag_and_body(conn_id, received):
    notifier = AppriseNotifier(
        body="Ran {{ ds }}", tag="{{ params.team }}", apprise_conn_id=conn_id
    )
    notifier({"ds": "2024-02-29", "params": {"team": "finance"}})
    assert {team: text(mail) for team, mail in received().items()} == {"finance": "Ran 2024-02-29"}


@pytest.mark.departure("Airflow's notifiers need a whole DAG, and Leoflow gives only its id")
def test_a_failing_task_alerts_its_team(conn_id, received, tmp_path):
    (tmp_path / "sales.py").write_text(DAG.replace("CONN_ID", conn_id))
    with pytest.raises(ValueError, match="no rows"):
        run_function(tmp_path / "sales.py", "load")
    alert = received()["oncall"]
    assert (alert["Subject"], text(alert)) == ("load failed", "no rows")
