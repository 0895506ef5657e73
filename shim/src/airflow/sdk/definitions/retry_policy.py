"""Policies that say whether a failed task is tried again. Acting on one is a runner's job."""

import abc
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum
from typing import Any

from airflow.sdk.module_loading import import_string


class RetryAction(Enum):
    RETRY = "retry"
    FAIL = "fail"
    DEFAULT = "default"
    RESCHEDULE = "reschedule"


@dataclass(frozen=True)
class RetryDecision:
    action: RetryAction = RetryAction.DEFAULT
    retry_delay: timedelta | None = None
    reason: str | None = None
    max_reschedules: int | None = None
    reschedule_timeout: timedelta | None = None

    @classmethod
    def fail(cls, reason: str | None = None) -> "RetryDecision":
        return cls(RetryAction.FAIL, reason=reason)

    @classmethod
    def retry(cls, delay: timedelta | None = None, reason: str | None = None) -> "RetryDecision":
        return cls(RetryAction.RETRY, delay, reason)

    @classmethod
    def reschedule(
        cls,
        delay: timedelta | None = None,
        *,
        reason: str | None = None,
        max_reschedules: int | None = None,
        reschedule_timeout: timedelta | None = None,
    ) -> "RetryDecision":
        return cls(RetryAction.RESCHEDULE, delay, reason, max_reschedules, reschedule_timeout)

    @classmethod
    def default(cls) -> "RetryDecision":
        return cls()


class RetryPolicy(abc.ABC):
    @abc.abstractmethod
    def evaluate(
        self, exception: BaseException, try_number: int, max_tries: int, context: Any = None
    ) -> RetryDecision: ...


@dataclass
class RetryRule:
    exception: Any
    action: RetryAction = RetryAction.RETRY
    retry_delay: timedelta | None = None
    reason: str | None = None
    match_subclasses: bool = True
    max_reschedules: int | None = None
    reschedule_timeout: timedelta | None = None

    def matches(self, exc: BaseException) -> bool:
        given = self.exception if isinstance(self.exception, list) else [self.exception]
        kinds = tuple(import_string(kind) if isinstance(kind, str) else kind for kind in given)
        return isinstance(exc, kinds) if self.match_subclasses else type(exc) in kinds


@dataclass(eq=False)
class ExceptionRetryPolicy(RetryPolicy):
    rules: list[RetryRule]
    default: RetryAction = RetryAction.DEFAULT

    def evaluate(
        self, exception: BaseException, try_number: int, max_tries: int, context: Any = None
    ) -> RetryDecision:
        if not (rule := next((rule for rule in self.rules if rule.matches(exception)), None)):
            return RetryDecision(self.default)
        bounds = (rule.max_reschedules, rule.reschedule_timeout)
        return RetryDecision(rule.action, rule.retry_delay, rule.reason, *bounds)


@dataclass(eq=False)
class ChainRetryPolicy(RetryPolicy):
    policies: Sequence[RetryPolicy]

    def evaluate(
        self, exception: BaseException, try_number: int, max_tries: int, context: Any = None
    ) -> RetryDecision:
        decisions = (p.evaluate(exception, try_number, max_tries, context) for p in self.policies)
        return next((d for d in decisions if d.action is not RetryAction.DEFAULT), RetryDecision())
