"""Keeps the one tracking issue."""

import re
from typing import Any

from leoflow_compat.nightly.folder import NightlyOutcome
from leoflow_compat.nightly.github import GitHub

LABEL = "nightly"
TITLE = "Nightly: regressions and drift"
_MARK = re.compile(r"<!-- leoflow-compat nightly (\d+) -->")


def update_issue(github: GitHub, outcome: NightlyOutcome) -> str:
    """Bring the one tracking issue in line with the outcome, and say what that took."""
    started = int(outcome.started.timestamp())
    body = f"<!-- leoflow-compat nightly {started} -->\n{outcome.issue}"
    # Anyone can write the mark in an issue, but only the repository's own people can label one.
    for issue in github.each("/issues", labels=LABEL, state="all"):
        if "pull_request" not in issue and (mark := _MARK.match(issue["body"] or "")):
            if int(mark[1]) > started:
                return f"Issue {issue['number']} already describes a later run."
            return _update(github, issue, body, outcome)
    if outcome.state != "trouble":
        return "Nothing is wrong, and there is no issue."
    issue = github.ask("POST", "/issues", {"title": TITLE, "body": body, "labels": [LABEL]})
    return f"Opened issue {issue['number']}."


def _update(github: GitHub, issue: dict[str, Any], body: str, outcome: NightlyOutcome) -> str:
    number, was = issue["number"], issue["state"]
    state = {"trouble": "open", "clear": "closed", "unknown": was}[outcome.state]
    if state == was and (state == "closed" or issue["body"].strip() == body.strip()):
        return f"Issue {number} needs no change."
    comment = outcome.news if state == "open" else "Every cell is green, and there is no drift."
    # The comment goes first: if the edit fails, a second try repeats it instead of losing it.
    if comment:
        github.ask("POST", f"/issues/{number}/comments", {"body": comment})
    github.ask("PATCH", f"/issues/{number}", {"body": body, "state": state})
    verb = "Updated" if state == was else "Reopened" if state == "open" else "Closed"
    return f"{verb} issue {number}."
