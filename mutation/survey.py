"""Which tests pass on the unchanged shim, how long each takes, and which lines it reaches."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from leoflow_compat.system.storage import digest, digest_files, write_atomically
from mutation import reach
from mutation.suites import Suite


@dataclass(frozen=True)
class Test:
    name: str
    seconds: float
    lines: dict[str, list[int]]

    @property
    def file(self) -> str:
        return self.name.partition("::")[0]


def of_file(suite: Suite, file: Path, sources: Mapping[str, str], cache: Path) -> list[Test]:
    """It is measured again only if the shim, the file or what the suite shares has changed."""
    shared = [path for path in file.parent.glob("[!_]*") if not path.name.startswith("test_")]
    kept = cache / f"{digest(dict(sources), digest_files(suite.root, [file, *shared]))}.json"
    if not kept.exists():
        log, running = suite.venv / "reached", suite.venv / "running"
        log.write_text("")
        running.write_text("")
        suite.hold(
            {name: reach.with_probes(text, name, log, running) for name, text in sources.items()}
        )
        seconds = suite.passing(file)
        lines = reach.read(log)
        write_atomically(kept, json.dumps([[test, s, lines[test]] for test, s in seconds.items()]))
    return [Test(*row) for row in json.loads(kept.read_text())]
