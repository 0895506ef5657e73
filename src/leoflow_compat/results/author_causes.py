"""Words a result's causes for the author of the package, who has no matrix.toml to edit."""

from leoflow_compat.config.author import AuthorPackage
from leoflow_compat.results.result import Cause, Missing, Result

KINDS = {"upstream": "your code", "infrastructure": "set-up"}
"""The kinds of cause that have another name for an author."""
_PHRASES = {
    "<scratch>/project/": "",
    "(limits.cell)": "(--timeout)",
    "No test was found or selected.": (
        "pytest found no test. Add tests/test_*.py, or check testpaths and the arguments after --."
    ),
}


def reworded(result: Result, package: AuthorPackage) -> Result:
    lacking = {case.cause: case.missing for case in result.cases if case.cause}

    def worded(cause: Cause | None, missing: Missing | None) -> Cause | None:
        if cause and missing and cause.kind != "flaky":
            cause = _of_missing(cause, missing, package)
        return cause and cause.model_copy(update={"message": _text(cause.message)})

    cases = [
        case.model_copy(
            update={"cause": worded(case.cause, case.missing), "message": _text(case.message)}
        )
        for case in result.cases
    ]
    cause = result.cause and worded(result.cause, lacking.get(result.cause))
    return result.model_copy(update={"cases": cases, "cause": cause})


def _of_missing(cause: Cause, missing: Missing, package: AuthorPackage) -> Cause:
    wanted = f"{missing.wanted_by or 'A module'} wants {missing.name}"
    if missing.shim_file:
        if cause.kind != "shim":
            return cause
        return Cause(kind="shim", message=f"{wanted}, which the shim lacks.", missing=missing)
    if package.is_own(missing.name):
        message = f"{wanted}, which your wheel does not hold."
        return Cause(kind="upstream", message=message, missing=missing)
    fix = (
        "Add its package to your dependencies; if an extra has it, give --extra."
        if missing.asker == "provider"
        else "If only the tests need its package, add it to a test extra, or give --with."
    )
    message = f"{wanted}, which is not installed. {fix}"
    return Cause(kind="dependency", message=message, missing=missing)


def _text(text: str) -> str:
    for phrase, instead in _PHRASES.items():
        text = text.replace(phrase, instead)
    return text
