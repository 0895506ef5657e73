"""Reports for 2,000 cells against 200, and the site's front page with 2,530 classes.

The results are copies of one real result.
"""

import gzip
import random
import re
import shutil
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from bench import timing
from bench.timing import BIN
from leoflow_compat.config.project import Project
from leoflow_compat.config.selection import select
from leoflow_compat.errors import CompatError
from leoflow_compat.results.classes import ClassEvidence
from leoflow_compat.results.inputs import Inputs
from leoflow_compat.results.result import Identity, Result
from leoflow_compat.results.store import ResultStore
from leoflow_compat.system.storage import write_atomically

# From a key's input until the frame that shows it has been drawn.
_TYPE = """async (text) => {
  const field = document.querySelector("[type=search]");
  const started = performance.now();
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""


def measure(folder: Path, rounds: int) -> Iterator[str]:
    timing.run([BIN / "leoflow-compat", "run", "sqlite-3.2"], folder)
    real = Result.load(Project(folder).results / "sqlite-3.2.json")
    roots = [_project(folder / str(cells), cells, real) for cells in (200, 2000)]
    for command in ("report", "site"):
        sides = [partial(timing.run, [BIN / "leoflow-compat", command], root) for root in roots]
        few, many = timing.medians(sides, rounds)
        name = f"`{command}`, 2,000 cells / 200"
        yield timing.within(name, few.seconds, many.seconds, "s", 10)
        met = many.megabytes < 300
        yield timing.row(name, few.megabytes, many.megabytes, "MB", "-", "under 300 MB", met)
    yield from front_page(_project(folder / "classes", 550, real, classes=23), rounds)


def front_page(root: Path, rounds: int) -> Iterator[str]:
    timing.run([BIN / "leoflow-compat", "site"], root)
    site = root / "site"
    files = [site / "index.html", *site.glob("*.js"), *site.glob("*.css"), *site.glob("*.svg")]
    size = sum(len(gzip.compress(file.read_bytes(), 6)) for file in files) / 1000
    name = "The site's front page and all that it loads, compressed"
    yield timing.row(name, 300, size, "kB", "-", "under 300 kB", size < 300)
    slowest = max(_milliseconds_a_key(site / "index.html", rounds))
    name = "The slowest key of a search in 110 providers and 2,530 classes"
    yield timing.row(name, 100, slowest, "ms", "-", "under 100 ms", slowest < 100)


def _milliseconds_a_key(index: Path, rounds: int) -> list[float]:
    """For each key of typing a name that matches every class, and of deleting it again."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        raise CompatError("Install Chromium, to time the site's search.")
    texts = ["hooks"[:size] for size in (1, 2, 3, 4, 5, 0)] + ["p1", "p17", "p1", "p", ""]
    with sync_playwright() as playwright:
        no_network = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"]
        page = playwright.chromium.launch(executable_path=chromium, args=no_network).new_page()
        page.goto(index.as_uri())
        page.focus("[type=search]")
        times = [[page.evaluate(_TYPE, text) for text in texts] for _ in range(rounds)]
    return [statistics.median(own) for own in zip(*times, strict=True)]


def _classes(provider: str, count: int, real: Result) -> list[ClassEvidence]:
    """Their names are made of the words in the real tests' names, so they compress as words do."""
    words = sorted(set(re.findall("[a-z]{3,}", " ".join(case.name for case in real.cases))))
    chance, found = random.Random(provider), []
    for parts in (chance.sample(words, 4) for _ in range(count)):
        module = f"airflow.providers.{provider}.hooks.{parts[0]}_{parts[1]}"
        name = "".join(map(str.title, [*parts, "hook"]))
        found.append(ClassEvidence(module, name, "hook", (parts[0],), "real server"))
    return found


def _project(root: Path, cells: int, real: Result, classes: int = 0) -> Path:
    lines = ['python = "3.11"', 'tiers = { official = ["all"] }']
    for minor in range(5):
        lines += ["[[airflow]]", f'version = "3.{minor}.0"', "released = 2026-01-01T00:00:00Z"]
    pins = "".join(f"{name}=={version}\n" for name, version in real.packages.items())
    for name in (f"p{number}" for number in range(cells // 5)):
        lines += [f"[providers.{name}]", 'tier = "official"']
        write_atomically(root / "smoke" / name / "test_it.py", "")
        for minor in range(5):
            write_atomically(root / "locks" / f"3.{minor}" / f"{name}.txt", pins)
    write_atomically(root / "matrix.toml", "\n".join(lines))
    project = Project(root)
    inputs = Inputs(project)
    for cell in select(project, []):
        own = dict(Identity.for_cell(cell, project.matrix)) | {"inputs": inputs.from_sources(cell)}
        own["classes"] = _classes(cell.provider, classes, real)
        ResultStore(project.results).save(real.model_copy(update=own))
    return root
