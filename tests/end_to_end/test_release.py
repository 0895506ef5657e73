"""The step that makes a release of the shim."""

import shutil


def test_a_release_waits_for_every_cell_and_resumes(sandbox):
    assert "no shim/ here" in sandbox.run("release", status=2)
    sandbox.copy("shim/src", "shim/pyproject.toml", "shim/README.md")
    releases = sandbox.write("shim/releases.toml", '[[release]]\nnumber = 7\nsource = "a"\n')
    name = sandbox.provider()
    sandbox.append("matrix.toml", '[sweep]\nminors = ["3.2"]')
    sandbox.replace(f"smoke/{name}/test_demo.py", "def test_answer", "def answer")
    sandbox.write("locks/providers.txt", f"{name}\n")
    assert "No release: 2 cells" in sandbox.run("release", status=1)
    assert "number = 8" not in releases.read_text()
    assert "+leoflow.7.src" in sandbox.result(f"{name}-3.2")["packages"]["apache-airflow"]

    sandbox.replace(f"smoke/{name}/test_demo.py", "def answer", "def test_answer")
    shutil.rmtree(sandbox.root / "reports/results")
    output = sandbox.run("release", status=0)
    assert "Running 2 cells" in output, "the sweep's published verdict holds"
    assert (sandbox.root / "dist/apache_airflow-3.2.2+leoflow.8-py3-none-any.whl").exists()
    assert "for shim leoflow.8 (1 cell" in sandbox.read("reports/README.md")
    assert "holds for leoflow.8" in sandbox.run("report", "--current", status=0)

    output = sandbox.run("release", status=0)
    assert "Running" not in output
    assert "release leoflow.8" in output
