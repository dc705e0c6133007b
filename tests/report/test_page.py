import re
from html import unescape

import pytest

from sandbox import words
from sessions import ClaudeSession
from token_budget.api.projects import open_project
from token_budget.api.requests import WHOLE_USAGE, ReportRequest
from token_budget.api.usage import usage
from token_budget.report.page import report_page

GO = ".claude/commands/go.md"


def text_of(page, section=None):
    part = re.search(rf'<section id="{section}".*?</section>' if section else "<body>.*<script>", page, re.DOTALL)
    return unescape(re.sub(r"<[^>]*>", "", part[0]))


def report(box):
    return box.ok("context", "--format", "html")


@pytest.mark.parametrize("carried", [0, 12])
def test_a_file_keeps_every_fact_of_its_usage(box, home, carried):
    ClaudeSession(box.write({GO: "Go.\n"}).root).invoke("go").reply().save(home)
    project = open_project(box.root)
    recorded = usage(project, WHOLE_USAGE)
    recorded["items"][0]["carried"] = carried
    text = text_of(report_page(project, ReportRequest(), recorded), "usage")
    assert f"{GO} {carried} invoked 1 time in 30 days" in text
    assert "carried" not in text


def test_a_memory_file_has_the_figure_that_its_finding_has(box):
    box.write({"CLAUDE.md": "@guide.md\n", "guide.md": words(3000)})
    [finding] = box.findings("oversized-memory")
    tokens = re.search(r"has ([\d,]+) tokens", finding["message"])[1]
    assert re.search(rf"CLAUDE.md {tokens} .* imported · over the limit of 5,000", text_of(report(box), "files"))


def test_a_body_that_is_over_in_words_alone_says_so(box):
    assert "over the limit of 1,500 words" in text_of(report(box.write({GO: "word " * 1600})), "files")


def test_an_edit_that_adds_to_each_turn_shows_what_it_saves(box):
    read = "Read `.specify/memory/constitution.md`.\n"
    commands = {
        f".claude/commands/speckit.{name}.md": f"<!-- Generated. Do not edit. -->\n{read}" for name in ("plan", "tasks")
    }
    box.write({**commands, ".specify/memory/constitution.md": words(400)})
    [item] = [item for item in box.json("optimize")["items"] if item["per_turn"] < 0]
    expected = f"{item['per_run']:,} a run a new CLAUDE.md · adds {-item['per_turn']} a turn"
    assert expected in text_of(report(box), "savings")


def test_a_sign_in_a_finding_is_explained_and_an_unused_one_is_not(box):
    box.write({"CLAUDE.md": words(6000)})
    assert "≥" not in text_of(report(box))
    page = report(box.write({".claude/settings.json": '{"hooks": {"SessionStart": [{}]}}'}))
    assert ("≥" in text_of(page, "findings"), "≥At least" in text_of(page, "terms")) == (True, True)


def test_runs_get_a_scale_of_their_own_only_if_they_dwarf_the_files(box):
    def scales(size):
        box.write(
            {GO: "1. Read `guide.md`.\n2. Run /next\n", ".claude/commands/next.md": words(200), "guide.md": words(size)}
        )
        text = text_of(report(box.write({"CLAUDE.md": words(100)})))
        return len(set(re.findall(r"A full bar is ([\d,]+)", text))), "a scale of their own" in text

    assert (scales(200), scales(9000)) == ((1, False), (2, True))


def test_a_project_with_nothing_in_it(box):
    assert "No agent was detected" in text_of(report(box))
