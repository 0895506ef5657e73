"""Puts one fault to the tests that reach it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from mutation import reach
from mutation.faults import Fault
from mutation.suites import Outcome, Suite
from mutation.survey import Test

# A fault gets this much of each suite. Leaving tests out can only make the figure worse.
_SECONDS = 20
# The seconds that pytest spends on a test, beside those that it reports.
_OVERHEAD = 0.005
# This test compares signatures, bases and constants without running a statement.
_READS_DEFINITIONS = "::test_airflows_kinds_"


def judge(
    fault: Fault, sources: Mapping[str, str], suites: Sequence[Suite], tests: Sequence[Test]
) -> Outcome:
    source = sources[fault.file]
    outcome: Outcome = "survived"
    # Leoflow's own modules have no counterpart in Airflow, so the core cell seldom catches them.
    for suite in reversed(suites) if "/_leoflow/" in fault.file else suites:
        own = [test for test in tests if test.name.startswith(suite.folder)]
        if chosen := _choose(fault, source, own):
            names, seconds = [test.name for test in chosen], sum(test.seconds for test in chosen)
            suite.hold({**sources, fault.file: fault.planted_in(source)})
            found, count = suite.run(names, seconds)
            if found == "caught":
                # The same tests must pass without the fault, or it was not what failed them.
                suite.hold(sources)
                if suite.run(names[:count], seconds)[0] == "survived":
                    return found
            outcome = outcome if found == "survived" else "undecided"
    return outcome


def _choose(fault: Fault, source: str, tests: Sequence[Test]) -> list[Test]:
    """Those come first that run, in the least time, the lines of the file that few others do."""
    probe, scope = reach.statement_at(source, fault.line)
    wanted, functions = {probe} if scope is None else set(scope), reach.function_lines(source)
    reachers = Counter(line for test in tests for line in test.lines.get(fault.file, ()))

    def price(test: Test) -> float:
        rarity = sum(1 / reachers[line] for line in functions.intersection(test.lines[fault.file]))
        return (test.seconds + _OVERHEAD) / (rarity + 0.001)

    chosen = [test for test in tests if scope is not None and _READS_DEFINITIONS in test.name]
    reaching = [test for test in tests if wanted.intersection(test.lines.get(fault.file, ()))]
    reaching.sort(key=price)
    if chosen and scope == reach.whole(source):  # Any module may read a constant.
        reaching += sorted(tests, key=lambda test: test.seconds)
    elif scope is not None:  # Only a file's first test is seen to import a module or fill a cache.
        files = {test.file for test in reaching}
        reaching += sorted((t for t in tests if t.file in files), key=lambda test: test.seconds)
    spent = 0.0
    for test in reaching:
        if spent < _SECONDS and test not in chosen:
            chosen.append(test)
            spent += test.seconds + _OVERHEAD
    return chosen
