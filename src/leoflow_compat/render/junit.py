"""JUnit XML for CI viewers: a suite a cell. It is red wherever the cell is."""

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from leoflow_compat.results.result import Result, TestOutcome
from leoflow_compat.results.status import ShownStatus
from leoflow_compat.results.store import ResultStore
from leoflow_compat.results.support import Entry
from leoflow_compat.text import printable

_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_TAGS: dict[ShownStatus, str] = {
    "fail": "failure",
    "error": "error",
    "not-run": "error",
    "stale": "skipped",
}


def write(path: Path, entries: Iterable[Entry], results: ResultStore) -> None:
    totals = Counter(dict.fromkeys(["tests", *_COUNTS], 0))
    # The totals come first in the file, and the suites of a bad night are too big for memory.
    with tempfile.TemporaryFile() as suites:
        for entry in entries:
            found = None if entry.status == "stale" else entry.details_in(results.get(entry.cell))
            suite = _suite(entry, found)
            counts = {name: len(suite.findall(f"testcase/{tag}")) for name, tag in _COUNTS.items()}
            counts["tests"] = len(suite)
            suite.attrib |= {name: str(count) for name, count in counts.items()}
            totals.update(counts)
            indent(suite)
            suites.write(f"{printable(tostring(suite, encoding='unicode'))}\n".encode())
        suites.write(b"</testsuites>\n")
        suites.seek(0)
        attributes = " ".join(f'{name}="{count}"' for name, count in totals.items())
        with path.open("wb") as file:
            file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
            file.write(f"<testsuites {attributes}>\n".encode())
            shutil.copyfileobj(suites, file)


def _suite(entry: Entry, found: Result | None) -> Element:
    suite = Element("testsuite", name=entry.cell, time=f"{found.seconds if found else 0:.3f}")
    for case in found.cases if found else []:
        test = SubElement(suite, "testcase", classname=entry.cell, name=case.name)
        test.set("time", f"{case.seconds:.3f}")
        _describe(test, case)
    tag = _TAGS.get(entry.status)
    # A cell can be red with no failed test: it did not install, or too few of its tests pass.
    if len(suite) == 0 or (tag and suite.find(f"testcase/{tag}") is None):
        test = SubElement(suite, "testcase", classname=entry.cell, name="(cell)")
        if tag:
            is_current = entry.status != "stale"
            SubElement(
                test,
                tag,
                message=entry.cause.message if entry.cause and is_current else entry.label,
            )
    return suite


def _describe(test: Element, case: TestOutcome) -> None:
    if case.outcome == "skipped":
        SubElement(test, "skipped", message=case.message)
    elif case.outcome == "failed" and case.gap:
        SubElement(test, "skipped", message=f"Known gap: {case.gap}").text = case.message
    elif case.outcome == "failed":
        message = case.cause.message if case.cause else case.message.partition("\n")[0]
        kind = case.cause.kind if case.cause else "unknown"
        SubElement(test, "failure", message=message, type=kind).text = case.message
