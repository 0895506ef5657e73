import random
from datetime import datetime, timezone

import pytest
import tomli
from sandbox import REPOSITORY

from leoflow_compat.config.matrix import Airflow
from leoflow_compat.upkeep.matrix_entry import with_release


def release(version):
    return Airflow(version=version, released=datetime(2027, 3, 1, 9, 5, tzinfo=timezone.utc))


ENTRY = '[[airflow]]\nversion = "3.9.0"\nreleased = 2027-03-01T09:05:00Z\n'
FIRST = (
    '# Minors\n[[airflow]]\nversion = "3.2.2"  # patch\nreleased = 2026-05-29T05:21:00Z\n# Ours\n'
)
REST = '\n# Tiers\n[tiers]\nofficial = [ "all" ]\n'


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_new_entry_goes_before_the_next_tables_comment_and_nothing_else_changes(saved):
    assert with_release(saved(FIRST + REST), release("3.9.0")) == saved(f"{FIRST}\n{ENTRY}{REST}")


def test_a_new_patch_keeps_its_entrys_comments():
    expected = FIRST.replace("3.2.2", "3.2.3").replace("2026-05-29T05:21", "2027-03-01T09:05")
    assert with_release(FIRST + REST, release("3.2.3")) == expected + REST


@pytest.mark.parametrize(
    "text",
    [
        (REPOSITORY / "matrix.toml").read_text(),
        FIRST.rstrip(),
        'airflow = [{ version = "3.2.2", released = 2026-05-29T05:21:00Z }]\n' + REST,
    ],
    ids=["ours", "last in the file", "inline"],
)
def test_minors_added_in_any_order_end_up_sorted_and_lose_no_comment(text):
    before, edited = tomli.loads(text), text
    added = [f"3.{minor}.0" for minor in range(90, 104)] + ["2.9.0"]
    for version in random.Random(1).sample(added, len(added)):
        edited = with_release(edited, release(version))
    after = tomli.loads(edited)
    known = [each["version"] for each in before.pop("airflow")]
    assert [each["version"] for each in after.pop("airflow")] == ["2.9.0", *known, *added[:-1]]
    assert after == before
    assert edited.count("#") == text.count("#")
