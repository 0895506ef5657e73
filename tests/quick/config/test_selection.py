import pytest
from sandbox import REPOSITORY

from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select
from leoflow_compat.errors import CompatError

REAL = Project(REPOSITORY)


def names(*words):
    return [cell.name for cell in select(REAL, words)]


def test_the_default_is_the_official_tier_on_every_minor():
    assert names() == names("official")
    assert len(names()) == 5 * len(REAL.matrix.minors)


def test_rows_columns_and_lanes_cross():
    assert names("postgres", "redis", "3.2") == ["postgres-3.2", "redis-3.2"]
    assert names("postgres", "3.2", "floor", "latest") == [
        "postgres-3.2-latest",
        "postgres-3.2-floor",
    ]
    assert names("http-3.0", "http-3.0") == ["http-3.0"]
    assert names("3.2") == [f"{provider}-3.2" for provider in REAL.matrix.providers]
    assert len(names("sweep", "3.2")) == len(REAL.official_providers) > 100


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["postgress-3.2"], "Did you mean postgres-3.2"),
        (["Postgres"], "Did you mean postgres"),
        (["postgres", "airbyte"], "No cell of airbyte matches"),
        (["sweep", "3.0"], "No cell matches"),
    ],
)
def test_words_that_select_nothing_are_refused(words, said):
    with pytest.raises(CompatError, match=said):
        names(*words)
