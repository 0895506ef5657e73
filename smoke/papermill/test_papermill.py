"""PapermillOperator, running notebooks on a real Python kernel."""

import nbformat
import pytest
import scrapbook
from airflow.providers.papermill.operators.papermill import PapermillOperator
from leoflow_runner import run_operator
from nbformat.v4 import new_code_cell, new_notebook
from papermill import PapermillExecutionError

KERNEL = {"name": "python3", "language": "python", "display_name": "Python"}
CELLS = [
    "print(day, city)",
    "share = 100 / sum(totals)\nshare",
    "print('done')",
]


def run(folder, parameters, **arguments):
    defaults = new_code_cell(
        "day, city, totals = None, 'Oslo', []", metadata={"tags": ["parameters"]}
    )
    cells = [defaults, *map(new_code_cell, CELLS)]
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), folder / "in.ipynb")
    paths = {"input_nb": f"{folder}/in.ipynb", "output_nb": f"{folder}/{{{{ ds }}}}.ipynb"}
    return run_operator(PapermillOperator, parameters=parameters, **paths, **arguments).result


def outputs(path):
    cells = nbformat.read(path, as_version=4).cells
    return [output for cell in cells for output in cell.get("outputs", [])]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("notebooks")


@pytest.fixture(scope="module")
def report(folder):
    """One run for several tests, as a kernel is slow to start."""
    return run(folder, {"day": "{{ ds }}", "totals": [10, 30]})


def test_the_result_names_the_templated_output(report, folder):
    assert report.url == f"{folder}/2024-02-29.ipynb"
    assert outputs(report.url)[-1].text == "done\n"


def test_a_templated_parameter_replaces_only_its_own_default(report):
    assert outputs(report.url)[0].text == "2024-02-29 Oslo\n"


def test_a_list_reaches_the_kernel_as_a_list(report):
    assert outputs(report.url)[1].data["text/plain"] == "2.5"


def test_a_later_task_reads_the_parameters_with_scrapbook(report):
    assert scrapbook.read_notebook(report.url).parameters == {
        "day": "2024-02-29",
        "totals": [10, 30],
    }


def test_a_failing_cell_fails_the_task_and_keeps_the_output_so_far(tmp_path):
    with pytest.raises(PapermillExecutionError, match="ZeroDivisionError"):
        run(tmp_path, {"day": "today"})
    printed, error = outputs(tmp_path / "2024-02-29.ipynb")
    assert (printed.text, error.ename) == ("today Oslo\n", "ZeroDivisionError")


def test_an_unknown_kernel_is_named_in_the_error(tmp_path):
    with pytest.raises(KeyError, match="No such kernel named julia"):
        run(tmp_path, {}, kernel_name="julia")
