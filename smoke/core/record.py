"""The two halves of `nox -s record`: `ask FILE` runs on the shim, and `answer FILE` on Airflow."""

import json
import os
import sys
import warnings
from collections import defaultdict
from pathlib import Path

import airflow
import evaluation
import facts


def ask():
    import calls
    import surface

    return json.dumps([surface.subjects(), calls.generated()], indent=0)


def names(subjects):
    """A member is recorded once, and again only for a class where Airflow's is different."""
    found, members = {}, defaultdict(dict)
    for subject in sorted(subjects, key=lambda name: (subjects[name] != name, name)):
        home = subjects[subject]
        if "." in subject.partition(":")[2]:
            about = facts.about(subject)
            members[home].setdefault(str(about), (subject, about))
        else:
            found[subject] = facts.about(
                subject, home if home in subjects.keys() - {subject} else None
            )
    for answers in members.values():
        present = [pair for pair in answers.values() if pair[1]["kind"] != facts.ABSENT]
        found.update(present or answers.values())
    return sorted(found.items())


def answer(subjects, calls):
    """One JSON array a line, so that a diff shows the answers that changed."""
    rows = [["version", airflow.__version__], *(["name", *pair] for pair in names(subjects))]
    for module, own in calls.items():
        rows += (["call", module, call, evaluation.answer(module, call)] for call in own)
    return "".join(f"{json.dumps(row)}\n" for row in rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    os.chdir(Path.home())  # Some calls write files.
    step, file = sys.argv[1], Path(sys.argv[2])
    file.write_text(ask() if step == "ask" else answer(*json.loads(file.read_text())))
