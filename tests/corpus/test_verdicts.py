"""Every read, write and call in the corpus, so that a change to the reader shows each verdict that it changes.

After such a change, run this with RECORD=1, and judge the difference in `verdicts.txt` line by line.
"""

import os
from pathlib import Path

from token_budget.api.projects import open_project
from token_budget.model.instruction_files import instruction_files
from token_budget.model.steps import located_steps

RECORDED = Path(__file__).with_name("verdicts.txt")
FLAGS = ("guarded", "deliberate", "handoff", "subagent")


def projects(corpus):
    for name in ("field", "reads", "speckit"):
        yield from sorted(path for path in corpus(name).root.iterdir() if path.is_dir())
    yield from (corpus(f"soleur-{name}").root for name in ("before", "after", "commands"))


def verdicts(root, seen):
    """A file's name, then a line for each of its steps. A copy of an earlier file is left out."""
    project = open_project(root)
    for path in instruction_files(project):
        document = project.document(path)
        if document and document.body not in seen and (located := located_steps(project, path)):
            seen.add(document.body)
            yield f"{root.name}/{path}"
            for span, step in dict.fromkeys((span, step._replace(target="")) for span, step in located):
                flags = [flag for flag in FLAGS if getattr(step, flag)]
                yield " ".join(["", str(document.line_of(span.start)), step.verb, step.written, step.certainty, *flags])


def test_each_verdict_is_as_recorded(corpus):
    seen = set()
    found = [line for root in projects(corpus) for line in verdicts(root, seen)]
    if os.environ.get("RECORD"):
        RECORDED.write_text("\n".join(found) + "\n", "utf-8")
    assert found == RECORDED.read_text("utf-8").splitlines()
