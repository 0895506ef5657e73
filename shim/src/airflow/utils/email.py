import os
import re
from collections.abc import Iterable
from email.message import EmailMessage
from email.utils import formatdate
from pathlib import Path
from typing import Any

from airflow.sdk.configuration import conf
from airflow.sdk.definitions.connection import Connection
from airflow.sdk.exceptions import AirflowNotFoundException


def send_email(
    to: str | Iterable[str],
    subject: str,
    html_content: str,
    files: list[str] | None = None,
    dryrun: bool = False,
    cc: str | Iterable[str] | None = None,
    bcc: str | Iterable[str] | None = None,
    mime_subtype: str = "mixed",
    mime_charset: str = "utf-8",
    conn_id: str | None = None,
    custom_headers: dict[str, Any] | None = None,
    **kwargs: Any,
) -> Any:
    """Send a message through the function that `[email] email_backend` names."""
    return conf.getimport("email", "email_backend")(
        ", ".join(get_email_address_list(to)),
        subject,
        html_content,
        **{"files": files, "dryrun": dryrun, "cc": cc, "bcc": bcc, **kwargs},
        mime_subtype=mime_subtype,
        mime_charset=mime_charset,
        conn_id=conn_id or conf.get("email", "email_conn_id"),
        from_email=conf.get("email", "from_email", fallback=None),
        custom_headers=custom_headers,
    )


def send_email_smtp(
    to: str | Iterable[str],
    subject: str,
    html_content: str,
    files: list[str] | None = None,
    dryrun: bool = False,
    cc: str | Iterable[str] | None = None,
    bcc: str | Iterable[str] | None = None,
    mime_subtype: str = "mixed",
    mime_charset: str = "utf-8",
    conn_id: str = "smtp_default",
    from_email: str | None = None,
    custom_headers: dict[str, Any] | None = None,
    **kwargs: Any,
) -> None:
    sender = conf.get("smtp", "smtp_mail_from")
    parts = (files, cc, bcc, mime_subtype, mime_charset, custom_headers)
    message, recipients = build_mime_message(sender, to, subject, html_content, *parts)
    send_mime_email(sender, recipients, message, conn_id, dryrun)


def send_mime_email(
    e_from: str,
    e_to: str | list[str],
    mime_msg: Any,
    conn_id: str = "smtp_default",
    dryrun: bool = False,
) -> None:
    """The server comes from the `[smtp]` settings, and only the login from the connection."""
    import smtplib
    import ssl

    try:
        account = Connection.get(conn_id)
    except AirflowNotFoundException:
        account = Connection(conn_id=conn_id)
    if dryrun:
        return
    tls = None if conf.get("email", "ssl_context") == "none" else ssl.create_default_context()
    address = (conf.get("smtp", "smtp_host"), conf.getint("smtp", "smtp_port"))
    timeout = conf.getint("smtp", "smtp_timeout")
    with (
        smtplib.SMTP_SSL(*address, timeout=timeout, context=tls)
        if conf.getboolean("smtp", "smtp_ssl")
        else smtplib.SMTP(*address, timeout=timeout)
    ) as server:
        if conf.getboolean("smtp", "smtp_starttls"):
            server.starttls(context=tls)
        if account.login and account.password:
            server.login(account.login, account.password)
        server.sendmail(e_from, e_to, mime_msg.as_string())


def get_email_address_list(addresses: str | Iterable[str]) -> list[str]:
    if isinstance(addresses, str):
        return [address.strip() for address in re.split("[,;]", addresses)]
    return list(addresses)


def build_mime_message(
    mail_from: str | None,
    to: str | Iterable[str],
    subject: str,
    html_content: str,
    files: list[str] | None = None,
    cc: str | Iterable[str] | None = None,
    bcc: str | Iterable[str] | None = None,
    mime_subtype: str = "mixed",
    mime_charset: str = "utf-8",
    custom_headers: dict[str, Any] | None = None,
) -> tuple[EmailMessage, list[str]]:
    """Return an HTML message and all its recipients. Those in `bcc` appear in no header."""
    direct, copied, hidden = (get_email_address_list(group or ()) for group in (to, cc, bcc))
    message = EmailMessage()
    message.set_content(html_content, subtype="html", charset=mime_charset, cte="base64")
    message.make_mixed()
    for file in files or ():
        content, name = Path(file).read_bytes(), os.path.basename(file)
        message.add_attachment(content, "application", "octet-stream", filename=name)
    message.set_type(f"multipart/{mime_subtype}")
    headers = {
        "Subject": subject,
        "From": mail_from,
        "To": ", ".join(direct),
        "CC": ", ".join(copied),
        "Date": formatdate(localtime=True),
        **(custom_headers or {}),
    }
    for header, value in headers.items():
        if value:
            message[header] = value
    return message, direct + copied + hidden
