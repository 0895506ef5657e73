"""Helpers that run programs, ask for the host's name or set a timer."""

import logging
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest
from airflow.exceptions import AirflowTaskTimeout
from airflow.security import kerberos
from airflow.security.utils import replace_hostname_pattern
from airflow.utils import net
from airflow.utils.process_utils import execute_in_subprocess
from airflow.utils.timeout import timeout


@pytest.fixture
def _host(monkeypatch):
    monkeypatch.setattr(socket, "getfqdn", lambda name="": name or "Own.Test")
    monkeypatch.setattr(socket, "gethostbyname", {"Own.Test": "192.0.2.1"}.get)


@pytest.fixture
def kinit(monkeypatch):
    run = mock.Mock(return_value=mock.Mock(returncode=0))
    monkeypatch.setattr(subprocess, "run", run)
    return run


@pytest.mark.usefixtures("_host")
def test_the_hosts_name_fills_a_principal(monkeypatch):
    monkeypatch.setenv("AIRFLOW__KERBEROS__PRINCIPAL", "s/_HOST@R")
    assert kerberos.get_kerberos_principal(None) == "s/Own.Test@R"
    assert (net.getfqdn("other"), net.get_host_ip_address()) == ("other", "192.0.2.1")
    for host in (None, "", "0.0.0.0"):
        assert replace_hostname_pattern(["s", "_HOST", "R"], host) == "s/own.test@R"


@pytest.mark.parametrize(("setting", "flags"), [("True", "-f -a"), ("False", "-F -A")])
def test_kinit_is_given_the_settings(kinit, monkeypatch, setting, flags):
    monkeypatch.setenv("AIRFLOW__KERBEROS__FORWARDABLE", setting)
    monkeypatch.setenv("AIRFLOW__KERBEROS__INCLUDE_IP", setting)
    assert kerberos.renew_from_kt("ada", "k.tab") == 0
    command = f"kinit {flags} -r 3600m -k -t k.tab -c /tmp/airflow_krb5_ccache ada"
    kinit.assert_called_once_with(command.split(), capture_output=True, text=True)


def test_a_failed_kinit_ends_the_process_unless_told_not_to(kinit):
    kinit.return_value.returncode = 3
    assert kerberos.renew_from_kt("ada", "k.tab", exit_on_fail=False) == 3
    with pytest.raises(SystemExit, match="3"):
        kerberos.renew_from_kt("ada", "k.tab")


def test_a_commands_output_is_logged_whatever_its_bytes(caplog):
    caplog.set_level(logging.INFO)
    execute_in_subprocess([sys.executable, "-S", "-c", r"import os; os.write(2, b'a\xff\nb')"])
    assert caplog.messages == ["a\ufffd", "b"]


def test_a_timeout_sets_a_timer_and_puts_things_back():
    def timer():
        with timeout(500):
            return signal.getitimer(signal.ITIMER_REAL)[0]

    signal.setitimer(signal.ITIMER_REAL, 0)
    before = signal.getsignal(signal.SIGALRM)
    with ThreadPoolExecutor() as thread:
        assert thread.submit(timer).result() == 0
    assert timer() > 0
    with pytest.raises(AirflowTaskTimeout, match="late"), timeout(500, "late"):
        signal.raise_signal(signal.SIGALRM)
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)
    assert signal.getsignal(signal.SIGALRM) is before
