"""Sending mail, against a stand-in for smtplib."""

import email
import smtplib
import ssl
from pathlib import Path
from unittest import mock

import pytest
from airflow.utils.email import build_mime_message, send_email


@pytest.fixture
def smtp(monkeypatch):
    servers = mock.MagicMock()
    monkeypatch.setattr(smtplib, "SMTP", servers.plain)
    monkeypatch.setattr(smtplib, "SMTP_SSL", servers.encrypted)
    return servers


def test_mail_goes_to_the_configured_server_after_starttls_and_a_login(smtp, monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_SMTP_DEFAULT", "smtp://ada:pw@ignored")
    Path("a.txt").write_text("attached")

    send_email("a@x.test;b@x.test", "Hi", "<p>", ["a.txt"], cc="c@x.test", bcc="d@x.test")

    smtp.plain.assert_called_once_with("localhost", 25, timeout=30)
    starttls, login, sendmail = smtp.plain.return_value.__enter__.return_value.method_calls
    assert starttls.kwargs["context"].verify_mode == ssl.CERT_REQUIRED
    assert login == mock.call.login("ada", "pw")
    sender, recipients, text = sendmail.args
    assert (sender, recipients) == ("airflow@example.com", [f"{n}@x.test" for n in "abcd"])
    message = email.message_from_string(text)
    assert (message["To"], message.get_content_type()) == ("a@x.test, b@x.test", "multipart/mixed")
    body, attachment = message.get_payload()
    assert (body.get_content_charset(), body["Content-Transfer-Encoding"]) == ("utf-8", "base64")
    assert attachment.get_payload(decode=True) == b"attached"


def test_settings_choose_ssl_and_a_login_needs_a_password(smtp, monkeypatch):
    monkeypatch.setenv("AIRFLOW__SMTP__SMTP_SSL", "True")
    monkeypatch.setenv("AIRFLOW__SMTP__SMTP_STARTTLS", "False")
    monkeypatch.setenv("AIRFLOW__EMAIL__SSL_CONTEXT", "none")
    monkeypatch.setenv("AIRFLOW_CONN_OWN", "smtp://ada@ignored")

    send_email("a@x.test", "Hi", "<p>", conn_id="own")

    smtp.encrypted.assert_called_once_with("localhost", 25, timeout=30, context=None)
    calls = smtp.encrypted.return_value.__enter__.return_value.method_calls
    assert [name for name, *_ in calls] == ["sendmail"]


def test_a_dry_run_reaches_no_server(smtp):
    send_email("a@x.test", "Hi", "<p>", dryrun=True)
    assert smtp.mock_calls == []


def test_the_backend_is_a_setting_and_gets_every_argument(monkeypatch):
    monkeypatch.setenv("AIRFLOW__EMAIL__EMAIL_BACKEND", "unittest.mock.call")
    monkeypatch.setenv("AIRFLOW__EMAIL__FROM_EMAIL", "me@x.test")
    assert send_email(["a@x.test"], "Hi", "<p>", ["f"], True, "c", "b", own=1) == mock.call(
        *("a@x.test", "Hi", "<p>"),
        files=["f"],
        dryrun=True,
        cc="c",
        bcc="b",
        own=1,
        mime_subtype="mixed",
        mime_charset="utf-8",
        custom_headers=None,
        conn_id="smtp_default",
        from_email="me@x.test",
    )


def test_a_header_with_no_value_is_left_out():
    message, _ = build_mime_message(None, "a@x.test", "Hi", "<p>")
    assert ("From" in message, "CC" in message) == (False, False)
