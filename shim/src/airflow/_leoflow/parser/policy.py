"""What each range of Leoflow's releases will not compile. The shim itself loads all of it.

Only a DAG's structure is here. Leoflow also refuses many options, and its own `validate` knows
which.
"""

import re
from enum import Enum
from typing import NamedTuple

TRIGGER_RULES = ("all_success", "all_failed", "all_done", "one_success", "one_failed")


class Feature(Enum):
    """Something that a release may refuse, with what to do instead."""

    ASSETS = "Give the schedule as a cron expression, and leave out inlets and outlets."
    BRANCHING = "Decide inside the task instead."
    DEFERRING = "Set deferrable=False."
    GROUPS = "Give the tasks a common prefix instead."
    MAPPING = "Loop in the DAG file, or inside one task."
    METADATA_OPERATORS = "It needs Airflow's metadata database."
    OLD_OPERATOR_PATHS = "Import it from its provider, such as airflow.providers.standard."
    OWN_OPERATORS = "Only providers' operators are compiled; do the work in a @task instead."
    POD_OPERATORS = "Each task already runs in a container of its own; use a @task."
    PROVIDER_OPERATORS = "Call the provider's hook from a @task instead."
    SENSORS = "Poll inside a @task instead."
    SETUP_AND_TEARDOWN = 'Join plain tasks with >>, and give the last trigger_rule="all_done".'
    TIMETABLES = "Give the schedule as a cron expression."
    TOP_LEVEL_HOOKS = "Import it inside the task that uses it."
    TRIGGER_RULES = f"Use one of {', '.join(TRIGGER_RULES)}."


class Policy(NamedTuple):
    since: tuple[int, ...]
    refused: frozenset[Feature]
    # Leoflow's control plane sends an HttpOperator's request, so the task needs no provider.
    sends_http: bool = False


_ALL = frozenset(Feature)
# Oldest first. Each row holds until the next.
POLICIES = (
    Policy((0, 0), _ALL - {Feature.OWN_OPERATORS}, sends_http=True),
    Policy((0, 1), _ALL - {Feature.PROVIDER_OPERATORS, Feature.SENSORS}),
)


def policy_for(release: str | None) -> Policy:
    """Return the policy of a release such as "0.4.2", or of the newest."""
    if release is None:
        return POLICIES[-1]
    if not re.fullmatch(r"v?[0-9]{1,9}(\.[0-9]{1,9}){1,2}", release):
        raise ValueError(f"{release!r} is not a Leoflow release, such as 0.5 or 0.4.2.")
    number = tuple(map(int, release.removeprefix("v").split(".")))
    return next(policy for policy in reversed(POLICIES) if number >= policy.since)
