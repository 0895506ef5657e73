"""SmtpHook against aiosmtpd, which requires TLS and a login, and delivers to a Maildir."""

import asyncio
import email
import email.policy
import smtplib
from pathlib import Path

import pytest
from airflow.exceptions import AirflowException
from airflow.providers.smtp.hooks.smtp import SmtpHook
from airflow.sdk import Connection, Variable
from leoflow_runner import run_function


@pytest.fixture
def address(unique_name):
    return f"{unique_name}@example.org"


def send(to, conn_id="smtp_default", **fields):
    with SmtpHook(conn_id) as hook:
        hook.send_email_smtp(to=to, **{"subject": "Report", "html_content": "<p>Done</p>"} | fields)


def inbox(address):
    """The messages whose envelope, which the server records in X-RcptTo, names the address."""
    messages = (
        email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
        for path in Path(Variable.get("smtp_maildir"), "new").iterdir()
    )
    return [message for message in messages if address in message["X-RcptTo"].split(", ")]


def test_a_message_arrives_from_the_connections_sender(address):
    send(address, subject="Relatório diário", html_content="<p>olá, 世界</p>")
    [message] = inbox(address)
    assert message["X-MailFrom"] == "leoflow@example.org"
    assert message["Subject"] == "Relatório diário"
    assert message.get_body().get_content() == "<p>olá, 世界</p>"


def test_blind_copies_are_delivered_but_not_shown(address):
    send(address, cc=f"cc-{address}", bcc=f"hidden-{address}")
    [message] = inbox(f"hidden-{address}")
    assert (message["To"], message["Cc"], message["Bcc"]) == (address, f"cc-{address}", None)


def test_an_attachment_keeps_its_name_and_bytes(address, tmp_path):
    file = tmp_path / "data.bin"
    file.write_bytes(bytes(range(256)))
    send(address, files=[str(file)])
    [message] = inbox(address)
    [attachment] = message.iter_attachments()
    assert (attachment.get_filename(), attachment.get_content()) == ("data.bin", file.read_bytes())


def test_a_dry_run_sends_nothing(address):
    send(address, dryrun=True)
    assert inbox(address) == []


def test_a_message_without_a_sender_is_refused(address, derive_connection):
    with pytest.raises(AirflowException, match="from_email"):
        send(address, derive_connection("smtp_default", extra={"from_email": None}))


def test_a_message_arrives_over_implicit_tls(address):
    send(address, "smtp_ssl")
    assert len(inbox(address)) == 1


def test_a_message_is_sent_asynchronously(address):
    async def send_async():
        async with SmtpHook("smtp_ssl") as hook:
            await hook.asend_email_smtp(to=address, subject="Later", html_content="<p>Done</p>")

    asyncio.run(send_async())
    assert [message["Subject"] for message in inbox(address)] == ["Later"]


def test_the_connection_type_resolves_to_a_hook_that_logs_in():
    with Connection.get("smtp_default").get_hook() as hook:
        assert type(hook) is SmtpHook
        assert hook.test_connection() == (True, "Connection successfully tested")


def test_a_wrong_password_is_refused(address, derive_connection):
    with pytest.raises(smtplib.SMTPAuthenticationError):
        send(address, derive_connection("smtp_default", password="wrong"))
    assert inbox(address) == []


FAILING_DAG = """
from airflow.providers.smtp.notifications.smtp import SmtpNotifier
from airflow.sdk import DAG, task

notifier = SmtpNotifier(to="ADDRESS", subject="{{ ti.task_id }}: {{ exception }}", html_content="-")

with DAG("load", default_args={"on_failure_callback": notifier}):

    @task
    def load():
        raise ValueError("no rows")

    load()
"""


@pytest.mark.departure("Airflow's notifiers need a whole DAG, and Leoflow gives only its id")
def test_a_failure_callback_in_default_args_sends_mail(address, tmp_path):
    file = tmp_path / "failing_dag.py"
    file.write_text(FAILING_DAG.replace("ADDRESS", address), encoding="utf-8")
    with pytest.raises(ValueError, match="no rows"):
        run_function(file, "load")
    assert [message["Subject"] for message in inbox(address)] == ["load: no rows"]
