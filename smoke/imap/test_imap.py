"""ImapHook and its sensor on pymap, over TLS."""

import imaplib
import ssl
from email.message import EmailMessage

import pytest
from airflow.exceptions import AirflowException, AirflowSensorTimeout
from airflow.providers.imap.hooks.imap import ImapHook
from airflow.providers.imap.sensors.imap_attachment import ImapAttachmentSensor
from airflow.sdk import Connection
from leoflow_runner import run_operator

MAIL = [
    ("sales", "sales-2024-02-28.csv", b"total\n10\n"),
    ("sales", "sales-2024-02-29.csv", b"total\n20\n"),
    ("scans", "scan.bin", bytes(range(256))),
]


@pytest.fixture(scope="module")
def imap():
    with ImapHook() as hook:
        yield hook


@pytest.fixture
def folder(imap, unique_name):
    imap.mail_client.create(unique_name)
    for sender, name, data in MAIL:
        message = EmailMessage()
        message["From"] = f"{sender}@example.org"
        message.set_content("Attached.")
        message.add_attachment(data, "application", "octet-stream", filename=name)
        imap.mail_client.append(unique_name, None, None, message.as_bytes())
    return unique_name


def test_an_attachment_is_found_by_name(imap, folder):
    assert imap.has_mail_attachment("scan.bin", mail_folder=folder)
    assert not imap.has_mail_attachment("scan", mail_folder=folder)


def test_a_pattern_gives_the_newest_attachment_first(imap, folder):
    options = {"check_regex": True, "mail_folder": folder}
    sales = [MAIL[1][1:], MAIL[0][1:]]
    assert imap.retrieve_mail_attachments("sales-.*", **options) == sales
    assert imap.retrieve_mail_attachments("sales-.*", latest_only=True, **options) == sales[:1]


def test_a_filter_downloads_only_one_senders_files(imap, folder, tmp_path):
    options = {"check_regex": True, "mail_folder": folder, "mail_filter": 'FROM "scans"'}
    imap.download_mail_attachments(".*", str(tmp_path), **options)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [MAIL[2][1:]]


def test_a_missing_attachment_is_an_error_unless_it_is_ignored(imap, folder):
    with pytest.raises(AirflowException, match="No mail attachments found"):
        imap.retrieve_mail_attachments("none", mail_folder=folder)
    assert imap.retrieve_mail_attachments("none", mail_folder=folder, not_found_mode="ignore") == []


def test_the_sensor_waits_for_the_days_file(folder):
    options = {"mail_folder": folder, "timeout": 0}
    run_operator(ImapAttachmentSensor, attachment_name="sales-{{ ds }}.csv", **options)
    with pytest.raises(AirflowSensorTimeout):
        run_operator(ImapAttachmentSensor, attachment_name="costs-{{ ds }}.csv", **options)


def test_the_connection_type_resolves_to_a_hook_that_works_without_tls(folder):
    with Connection.get("imap_plain").get_hook() as hook:
        assert hook.has_mail_attachment("scan.bin", mail_folder=folder)


def test_a_wrong_password_is_refused(derive_connection):
    with pytest.raises(imaplib.IMAP4.error, match="AUTHENTICATIONFAILED"):
        ImapHook(derive_connection("imap_default", password="wrong")).get_conn()


def test_an_unknown_authority_is_refused(monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(ssl.SSLCertVerificationError):
        ImapHook().get_conn()
