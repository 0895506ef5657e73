import re

from sandbox import HOOK

BROKEN = HOOK.replace("42", "41")
USES_LIBRARY = "import NAME_lib\n" + HOOK.replace("42", "NAME_lib.ANSWER")


def library(sandbox, name, version, answer=42):
    sandbox.wheel(f"{name}-lib", version, {f"{name}_lib.py": f"ANSWER = {answer}\n"})


def test_bisect_names_a_planted_release_among_twenty(sandbox):
    name = sandbox.provider()
    for number in range(1, 21):
        requires = [f"{name}-provider<1"] if number == 10 else []
        sandbox.release(name, f"1.{number}", BROKEN if number >= 13 else HOOK, requires)
    lock = sandbox.read(f"locks/3.2/{name}.txt")

    output = sandbox.run("bisect", f"{name}-3.2", status=0)

    assert f"First bad release: {name}-provider 1.13. The last good one is 1.12." in output
    assert re.search(r"Skipped .*1\.10.*: it cannot be resolved", output)
    runs = int(re.search(r"Runs: (\d+)", output)[1])
    assert runs == len(re.findall(r"^Run \d+:", output, re.M)) <= 2 + 5 + 5 + 1
    assert sandbox.read(f"locks/3.2/{name}.txt") == lock
    assert not (sandbox.root / "reports").exists()


def test_bisect_blames_a_dragged_library_and_stays_between_the_given_ends(sandbox):
    name = sandbox.provider()
    hook = USES_LIBRARY.replace("NAME", name)
    for version in range(1, 7):
        library(sandbox, name, f"{version}.0", 41 if version in (3, 4, 5) else 42)
    sandbox.release(name, "1.1", hook, [f"{name}-lib"])
    sandbox.release(name, "1.2", hook, [f"{name}-lib>=4"])
    sandbox.write("good.txt", f"\ufeff{name}-provider==1.1\r\n{name.upper()}_lib == 1.0\r\n")
    sandbox.write("bad.txt", f"{name}-provider==1.2\n{name}-lib==5.0\n")

    output = sandbox.run("bisect", f"{name}-3.2", "--good=good.txt", "--bad=bad.txt", status=0)

    assert f"First bad release: {name}-lib 3.0. The last good one is 2.0." in output
    assert "6.0" not in output


def test_bisect_blames_a_package_that_nothing_declares_and_the_bad_end_lacks(sandbox):
    name = sandbox.provider()
    library(sandbox, name, "1.0")
    sandbox.release(name, "1.1", USES_LIBRARY.replace("NAME", name))
    sandbox.write("good.txt", f"{name}-provider==1.1\n{name}-lib==1.0\n")
    sandbox.write("bad.txt", f"{name}-provider==1.1\n")

    output = sandbox.run("bisect", f"{name}-3.2", "--good=good.txt", "--bad=bad.txt", status=0)

    assert f"The change that breaks the cell: {name}-lib 1.0 (removed)." in output


def test_bisect_says_so_when_its_ends_are_not_green_and_red(sandbox):
    name = sandbox.provider()
    cell = f"{name}-3.2"
    sandbox.run("run", cell, status=0)
    stored = f"reports/results/{cell}.json"
    assert "the same releases" in sandbox.run("bisect", cell, "--bad", stored, status=2)

    sandbox.release(name, "1.1", BROKEN)
    sandbox.write("new.txt", f"{name}-provider==1.1")
    output = sandbox.run("bisect", cell, "--good", "new.txt", "--bad", stored, status=2)
    assert "The good end is red and the bad end is green." in output


def test_bisect_refuses_ends_that_it_cannot_use(sandbox):
    name = sandbox.provider()
    for file, text, status, message in [
        ("empty.txt", "# nothing\n", 2, "names no packages"),
        ("loose.txt", "six>=1\n", 2, "loose.txt:1: expected name==version"),
        ("cut.json", '{"schema": 1, "cell"', 2, "truncated"),
        ("absent.txt", f"{name}-provider==9\n", 1, "Could not resolve"),
    ]:
        sandbox.write(file, text)
        assert message in sandbox.run("bisect", f"{name}-3.2", "--bad", file, status=status)
    assert "is not one cell" in sandbox.run("bisect", name, status=2)
