"""A project at a commit gives the answers that its checkout gave."""

import shutil

from gitrepo import git
from sandbox import all_findings
from token_budget.api.projects import open_project
from token_budget.files.disk import Disk
from token_budget.files.git import Revision, commit_of
from token_budget.project.project import Project
from token_budget.rules import RULE_IDS


def test_findings_at_a_commit_of_a_project_in_a_subfolder(box):
    box.write({"pkg/AGENTS.md": "@constitution.md\n@gone.md\n", "pkg/constitution.md": "Be exact."})
    box.write({"pkg/.claude/commands/a plan.md": "Read `constitution.md`.", "pkg/empty.md": ""})
    (box.root / "pkg/CLAUDE.md").symlink_to("AGENTS.md")
    for command in (["init"], ["add", "."], ["commit", "-m", "One"]):
        git(box, *command)
    root = box.root / "pkg"
    before = all_findings(open_project(root))
    shutil.rmtree(root / ".claude")
    (root / "AGENTS.md").write_text("Changed")
    at_head = Project(Revision(Disk(root).location, commit_of(root, "HEAD")), RULE_IDS)
    assert all_findings(at_head) == before
    assert {finding.rule for finding in before} == {"broken-import", "duplicate-constitution"}
    assert commit_of(root, "no-such-branch") == ""
