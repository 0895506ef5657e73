"""Providers' executors can be imported, as their tests and some of their helpers do."""

from airflow._leoflow.refusal import NO_SCHEDULER, Refused


class BaseExecutor(Refused):
    advice = NO_SCHEDULER
