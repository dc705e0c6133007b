"""Nested memory and scoped rules in an editor."""

import asyncio
import os
import shutil
import sys

import pytest

from api.test_work import RULE, SHOP, WEB, with_commits
from gitrepo import commit, needs_git
from lsp.editor import span
from lsp.test_history import lenses
from token_budget.tokens import o200k

TOKENS = o200k.count(WEB)


@pytest.fixture
def shop(box):
    return with_commits(box.write(SHOP), *[["web/a.ts"]] * 15, *[["db/a.sql"]] * 4)


@needs_git
async def test_the_lens_and_the_hover_say_for_which_work_and_how_often(shop, editor):
    document = (await editor.start()).open("web/CLAUDE.md")
    await lenses(editor, document, showing=f"{TOKENS} tokens for work on web/ · 80% of commits")
    hover = await editor.hover(document, 0)
    assert f"**Scoped**, Claude Code: {TOKENS}" in hover
    assert f"80% of the last 20 commits touch these files, so {round(0.8 * TOKENS)} tokens on average" in hover
    assert "on every turn of work on \\*\\*/\\*.sql" in await editor.hover(editor.open(RULE), 0)
    commit(shop.write({"db/a.sql": "more"}))
    await lenses(editor, document, showing="76% of commits")


async def test_the_hover_names_the_agents_that_do_not_get_a_nested_file(box, editor):
    box.write(
        {"AGENTS.md": "Root.\n", "CLAUDE.md": "@AGENTS.md\n", "pkg/AGENTS.md": "Mine.\n", ".codex/config.toml": ""}
    )
    hover = await editor.hover((await editor.start()).open("pkg/AGENTS.md"), 0)
    assert "Codex: 2 only when it is started in pkg/" in hover
    assert "**Not sent**: Claude Code skips it" in hover


@needs_git
async def test_the_commands_answer_as_the_command_line(shop, editor):
    await editor.start()
    assert await editor.command("context", history=20) == shop.json("context", "--history", "20")
    assert await editor.command("context", **{"for": [shop.uri("web")]}) == shop.json("context", "--for", "web")
    assert (await editor.command("optimize", paths=["web"]))["items"] == shop.json("optimize", "web")["items"]
    preview = await editor.command("extract", file="CLAUDE.md", section="Releasing", paths=["web/**"])
    assert any(note.startswith("A typical task of Claude Code") for note in preview["notes"])


async def test_the_cost_of_work_on_a_source_file(box, editor):
    box.write(SHOP)
    always = (await (await editor.start()).status()).alwaysOnTokens
    ask = editor.client.protocol.send_request_async
    work = await ask("tokenBudget/work", {"uri": box.uri("web/a.ts")})
    assert (work.file, work.agents[0].tokens, work.scopedFiles) == ("web/a.ts", always + TOKENS, ["web/CLAUDE.md"])
    assert await ask("tokenBudget/work", {"uri": box.uri("README.md")}) is None


@needs_git
@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script in place of git")
async def test_typing_goes_on_while_git_reads_the_commits(shop, editor, monkeypatch):
    held, release, wrapper = (shop.root.parent / name for name in ("held", "release", "bin/git"))
    wait = f"touch '{held}'; until [ -e '{release}' ]; do sleep 0.05; done"
    shop.write(
        {"../bin/git": f'#!/bin/sh\ncase "$*" in *--name-only*) {wait};; esac\nexec {shutil.which("git")} "$@"\n'}
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")
    document = (await editor.start()).open("web/CLAUDE.md")
    try:
        await lenses(editor, document, showing="for work on web/", without="of commits")
        while not held.exists():
            await asyncio.sleep(0.01)
        editor.type("web/CLAUDE.md", span(1), "\n@missing.md\n")
        await editor.sees("web/CLAUDE.md", "broken-import")
    finally:
        release.touch()
    await lenses(editor, document, showing="80% of commits")
