from leoflow_compat.run.suite import unit_suite

KEPT = ["hooks/test_a.py", "hooks/test_log.py", "logs/test_c.py", "operators/test_d.py"]
LEFT_OUT = ["executors/ecs/test_a.py", "auth_manager/test_b.py", "log/test_c.py"]


def collected(tests, *share):
    suite = unit_suite(tests, *share)
    ignored = [each.removeprefix("--ignore=") for each in suite.options if "--ignore" in each]
    files = (file for folder in suite.paths for file in folder.rglob("test_*.py"))
    kept = (file for file in files if not any(map(file.is_relative_to, ignored)))
    return sorted(str(file.relative_to(tests / "unit/demo")) for file in kept)


def test_the_parts_hold_each_file_once_but_for_what_leoflow_never_loads(tmp_path):
    # The folder above the tests has a name that is left out below them.
    tests = tmp_path / "log" / "tests"
    for name in (*KEPT, *LEFT_OUT):
        (tests / "unit/demo" / name).parent.mkdir(parents=True, exist_ok=True)
        (tests / "unit/demo" / name).write_text(name)
    assert collected(tests) == KEPT
    parts = [collected(tests, part, 3) for part in (1, 2, 3)]
    assert all(parts)
    assert sorted(name for part in parts for name in part) == KEPT
