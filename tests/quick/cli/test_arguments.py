import argparse

import pytest
from sandbox import REPOSITORY

from leoflow_compat.cli.arguments import add_selection
from leoflow_compat.cli.running import selected
from leoflow_compat.config.project import Project


def cells(*words):
    parser = argparse.ArgumentParser(exit_on_error=False)
    add_selection(parser)
    return [cell.name for cell in selected(Project(REPOSITORY), parser.parse_args(words))]


def test_the_shards_of_a_selection_add_up_to_it():
    assert sorted(cells("--shard=1/2") + cells("--shard=2/2")) == sorted(cells())


@pytest.mark.parametrize("word", ["--shard=3/2", "--shard=2", "--shard=0/2", "--jobs=x"])
def test_a_bad_number_is_refused(word):
    with pytest.raises(argparse.ArgumentError, match=r"must look like 2/4|not a whole number"):
        cells(word)
