import itertools

from leoflow_compat.results.status import totals


def test_totals_do_not_depend_on_the_order_of_the_cells():
    orders = itertools.permutations(["not-run", "fail", "pass", "error", "error"])
    assert set(map(totals, orders)) == {"1 pass, 1 fail, 2 error, 1 not run"}
