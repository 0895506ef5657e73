"""Renews a Kerberos ticket from a keytab, with kinit."""

import logging
import subprocess
import sys

from airflow.sdk.configuration import conf
from airflow.utils.net import get_hostname


def get_kerberos_principal(principal: str | None) -> str:
    if principal:
        return principal
    return str(conf.get_mandatory_value("kerberos", "principal")).replace("_HOST", get_hostname())


def renew_from_kt(principal: str | None, keytab: str, exit_on_fail: bool = True) -> int:
    command = [
        conf.get("kerberos", "kinit_path"),
        "-f" if conf.getboolean("kerberos", "forwardable") else "-F",
        "-a" if conf.getboolean("kerberos", "include_ip") else "-A",
        *("-r", f"{conf.getint('kerberos', 'reinit_frequency')}m"),
        *("-k", "-t", keytab, "-c", conf.get("kerberos", "ccache")),
        get_kerberos_principal(principal),
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        failure = "kinit ended with status %s: %s%s"
        logging.getLogger(__name__).error(failure, done.returncode, done.stdout, done.stderr)
        if exit_on_fail:
            sys.exit(done.returncode)
    return done.returncode
