import os
import shutil
import subprocess
from pathlib import Path
from textwrap import dedent

import pytest

from editors.programs import INSTALLED, REPOSITORY, program
from gitrepo import repository
from sandbox import BEGIN, Sandbox, words
from sessions import ClaudeSession

SKILL = ".claude/skills/release/SKILL.md"
PRELUDE = """
vim.opt.runtimepath:append(vim.env.PLUGIN)
vim.cmd('runtime plugin/token_budget.lua')
local said = {}
vim.notify = function(message) table.insert(said, message) end
local function wait(what, condition) assert(vim.wait(60000, condition, 20), 'waited in vain for ' .. what) end
local function line_says(text)
  wait(text, function() return require('token_budget').statusline():find(text) ~= nil end)
end
local function request(method, params)
  return vim.lsp.get_clients({ bufnr = 0 })[1]:request_sync(method, params, 60000).result
end
local function act(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, title) end })
end
local function buffer() return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, false), '\\n') end
vim.lsp.enable('token_budget')
"""


@pytest.fixture
def neovim(box, tmp_path):
    nvim = program("nvim")

    def run(script, path=INSTALLED, cwd=box.root):
        (tmp_path / "test.lua").write_text(PRELUDE + dedent(script) + "vim.cmd('qall!')", "utf-8")
        environment = {"PATH": str(path), "HOME": str(tmp_path), "PLUGIN": str(REPOSITORY / "client-neovim")}
        command = [nvim, "--clean", "--headless", "-l", tmp_path / "test.lua"]
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr

    return run


def test_the_warning_the_hover_and_the_guard(neovim, box):
    neovim("""
        vim.cmd('edit .claude/commands/work.md')
        wait('the warning', function() return #vim.diagnostic.get(0) == 1 end)
        local found = vim.diagnostic.get(0)[1]
        assert(found.code == 'duplicate-constitution' and found.lnum == 6)
        vim.api.nvim_win_set_cursor(0, { 7, 8 })
        local hover = request('textDocument/hover', vim.lsp.util.make_position_params(0, 'utf-8'))
        assert(hover.contents.value:find('222 tokens'), hover.contents.value)
        act('Guard')
        wait('the fix', function() return #vim.diagnostic.get(0) == 0 end)
        vim.cmd('write')
    """)
    assert "already in context" in box.read(".claude/commands/work.md")


def test_the_toggle_saves_the_file_unless_it_holds_unsaved_work(neovim, box):
    before = box.read("CLAUDE.md")
    neovim("""
        vim.cmd('edit CLAUDE.md')
        line_says('^concise off · 104 tokens$')
        act('Enable concise mode')
        line_says('^concise on · %d+ tokens$')
        vim.api.nvim_buf_set_lines(0, 0, 0, false, { 'Unsaved' })
        vim.cmd('TokenBudget toggle')
        line_says('^concise off %(unsaved%)')
    """)
    assert BEGIN in box.read("CLAUDE.md")
    neovim("""
        vim.cmd('TokenBudget status')
        assert(said[1]:find('Concise mode: on\\nMemory file: CLAUDE.md\\nLast toggled'), said[1])
        vim.cmd('TokenBudget off')
        line_says('^concise off')
    """)
    assert box.read("CLAUDE.md") == before


def test_one_command_makes_the_block_reach_gemini(neovim, gemini_only):
    before = gemini_only.snapshot()
    script = """
        vim.cmd('TokenBudget on')
        assert(said[1]:find(':TokenBudget reach') and not said[1]:find('token%-budget concise'), said[1])
        line_says('^concise on %(unreachable%)')
        vim.cmd('TokenBudget reach')
        line_says('^concise on · %d%d%d tokens')
    """
    neovim(script, cwd=gemini_only.root)
    assert BEGIN in gemini_only.ok("context", "--agent", "gemini", "--text")
    neovim("vim.cmd('TokenBudget off')", cwd=gemini_only.root)
    assert gemini_only.snapshot() == before


def test_off_takes_back_the_import_that_a_fix_added(neovim, gemini_only):
    before = gemini_only.snapshot()
    script = """
        vim.cmd('TokenBudget on')
        vim.cmd('edit AGENTS.md')
        wait('the warning', function() return #vim.diagnostic.get(0) > 0 end)
        act('Import AGENTS.md in GEMINI.md')
        line_says('^concise on ·')
        vim.cmd('edit GEMINI.md')
        wait('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
        assert(buffer():find('^@AGENTS.md'), buffer())
        vim.cmd('TokenBudget off')
    """
    neovim(script, cwd=gemini_only.root)
    assert gemini_only.snapshot() == before


def test_the_line_names_another_project_and_the_toggle_acts_on_that(neovim, box, gemini_only):
    before = box.snapshot()
    gemini_only.write({"GEMINI.md": "Mine\n", "logo.svg": "<svg/>"})
    neovim(f"""
        vim.cmd('edit CLAUDE.md')
        line_says('^concise off')
        vim.cmd('edit {gemini_only.root}/logo.svg')
        vim.cmd('TokenBudget on')
        line_says('^rocket: concise on')
    """)
    assert (box.snapshot(), BEGIN in gemini_only.read("GEMINI.md")) == (before, True)


def test_a_source_file_of_a_nested_repository_belongs_to_that(neovim, box):
    memory = box.write({"tools/.git/HEAD": "", "tools/AGENTS.md": "Mine\n", "tools/main.py": ""}).read("CLAUDE.md")
    neovim("""
        vim.cmd('edit CLAUDE.md')
        line_says('^concise off')
        vim.cmd('edit tools/main.py | TokenBudget on')
    """)
    assert (box.read("CLAUDE.md"), BEGIN in box.read("tools/AGENTS.md")) == (memory, True)


def test_an_open_destination_follows_the_disk_and_one_command_takes_the_move_back(neovim, box):
    before = box.write({"api/CLAUDE.md": "# API\n", "api/main.py": ""}).snapshot()
    neovim("""
        vim.cmd('edit api/CLAUDE.md')
        line_says('^concise off')
        local function nested() return table.concat(vim.api.nvim_buf_get_lines(1, 0, -1, false)) end
        vim.cmd('split CLAUDE.md')
        wait('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
        vim.cmd('9TokenBudget extract --to nested --paths api')
        assert(said[1]:find('→ %d+ tokens on every turn of Claude Code%. Still to be saved: CLAUDE.md'), said[1])
        wait('the destination', function() return nested():find('Python 3.11') ~= nil end)
        assert(not vim.bo[1].modified)
        vim.cmd('TokenBudget undo')
        wait('the undo', function() return buffer():find('Python 3.11') ~= nil and nested() == '# API' end)
        vim.cmd('write')
    """)
    assert box.snapshot() == before


def test_a_project_that_the_server_no_longer_follows_has_no_status(neovim, tmp_path):
    loose = Sandbox(tmp_path / "loose").write({".clinerules": "A\n", "notes.txt": "N\n"})
    script = """
        vim.cmd('edit .clinerules')
        line_says('^concise off')
        vim.cmd('TokenBudget on')
        line_says('^concise on')
        vim.cmd('edit notes.txt | bdelete #')
        line_says('^$')
    """
    neovim(script, cwd=loose.root)


@pytest.mark.parametrize("attached", [True, False])
def test_no_memory_file_appears_beside_a_stray_file(neovim, tmp_path, attached):
    stray = Sandbox(tmp_path / "downloads").write({"notes.md": "Milk\n"})
    before = stray.snapshot()
    script = f"""
        vim.cmd('edit notes.md')
        wait('the server', function() return #vim.lsp.get_clients({{ bufnr = 0 }}) >= {int(attached)} end)
        vim.cmd('TokenBudget on')
        assert(said[1]:find('is not a project'), vim.inspect(said))
    """
    neovim(script, cwd=stray.root)
    assert stray.snapshot() == before


def test_the_lens_follows_a_limit_that_changes_on_disk(neovim):
    neovim("""
        local function lens_says(text)
          wait(text, function() return vim.inspect(vim.lsp.codelens.get({ bufnr = 0 })):find(text) ~= nil end)
        end
        vim.cmd('edit .claude/commands/plan.md')
        line_says('^concise off')
        vim.lsp.codelens.enable()
        lens_says('limit 3,000')
        vim.fn.writefile({ 'limits: {body_tokens: 77}' }, 'token-budget-config.yml')
        lens_says('limit 77')
    """)


def test_the_server_asks_to_be_told_of_changed_settings(neovim):
    neovim("""
        local workspace = { didChangeConfiguration = { dynamicRegistration = true } }
        vim.lsp.config('token_budget', { capabilities = { workspace = workspace } })
        vim.cmd('edit CLAUDE.md')
        line_says('^concise off')
        local client = vim.lsp.get_clients({ bufnr = 0 })[1]
        assert(vim.inspect(client.registrations):find('workspace/didChangeConfiguration'))
    """)


def test_quitting_without_saving_after_an_extract_loses_no_text(neovim, box):
    before = box.read(SKILL)
    neovim(f"""
        vim.cmd('edit {SKILL}')
        wait('the warning', function() return #vim.diagnostic.get(0) == 1 end)
        vim.fn.search('## Rollback')
        act('Extract')
        wait('the edit', function() return buffer():find('references/rollback.md') ~= nil end)
    """)
    assert box.read(SKILL) == before
    assert box.read(".claude/skills/release/references/rollback.md") in before


def test_undoing_an_inline_loses_no_text(neovim, box):
    neovim(f"""
        vim.cmd('edit {SKILL}')
        wait('the warning', function() return #vim.diagnostic.get(0) == 1 end)
        vim.fn.search('## Rollback')
        act('Extract')
        wait('the pointer', function() return buffer():find('references/rollback.md') ~= nil end)
        vim.cmd('write')
        vim.o.undolevels = vim.o.undolevels -- ends the undo step, as a key press would
        act('Inline')
        wait('the text', function() return buffer():find('Do not deploy again') ~= nil end)
        vim.cmd('write')
        vim.cmd('TokenBudget status')
        vim.cmd('undo | write')
    """)
    assert "references/rollback.md" in box.read(SKILL)
    assert "Do not deploy again" in box.read(".claude/skills/release/references/rollback.md")


def test_the_toggle_keeps_every_byte_whatever_happens_on_save(neovim, box):
    before = box.write({"CLAUDE.md": "# Mine  \r\n\nTrailing  \nNo final line end"}).snapshot()
    neovim("""
        vim.api.nvim_create_autocmd('BufWritePre', { command = [[%s/\\s\\+$//e]] })
        vim.cmd('edit CLAUDE.md')
        line_says('^concise off')
        vim.cmd('TokenBudget on')
        assert(buffer():find('BEGIN token%-budget') and not vim.bo.modified, buffer())
        line_says('^concise on ·')
        vim.cmd('TokenBudget off')
        assert(not buffer():find('BEGIN token%-budget'), buffer())
        line_says('^concise off ·')
    """)
    assert box.snapshot() == before


def test_optimize_fills_the_quickfix_list_and_an_item_is_a_code_action(neovim, box):
    box.write({"CLAUDE.md": f"# Ours\n\nTabs. {words(200)}\n\n## Pages\n\n{words(150, 'page')}\n"})
    neovim("""
        vim.cmd('edit CLAUDE.md')
        line_says('^concise off')
        vim.cmd('TokenBudget optimize')
        local list = vim.fn.getqflist()
        assert(list[1].text:find('Automatic'), vim.inspect(list))
        assert(list[2].text:find('^%d+ a turn: Load “Pages”.*For you to judge'), vim.inspect(list))
        vim.cmd('cc 2')
        vim.ui.input = function(_, answer) answer('When styling a page') end
        act('Optimize')
        wait('the pointer', function() return buffer():find('When styling a page, read') ~= nil end)
        vim.cmd('write')
    """)
    assert ("page0" in box.read("references/pages.md"), "page0" in box.read("CLAUDE.md")) == (True, False)


def test_an_item_moves_a_standing_rule_only_after_the_user_has_seen_it(neovim, box):
    box.write({"CLAUDE.md": f"# Ours\n\nTabs. {words(200)}\n\n## Pages\n\nNever nest.\n\n{words(150, 'page')}\n"})
    neovim("""
        vim.cmd('edit +5 CLAUDE.md')
        line_says('^concise off')
        local asked, go_on
        vim.ui.input = function(_, answer) answer('When styling a page') end
        vim.ui.select = function(_, options, answer) asked, go_on = options.prompt, answer end
        act('Optimize')
        wait('the question', function() return asked ~= nil end)
        assert(asked:find('Line 7: Never nest'), asked)
        go_on('Cancel', 2)
        assert(buffer():find('Never nest'))
        go_on('Move it anyway', 1)
        wait('the pointer', function() return buffer():find('When styling a page, read') ~= nil end)
    """)
    assert "Never nest" in box.read("references/pages.md")


def test_trim_shows_and_copies_the_work_order_for_the_project_or_a_skill(neovim, box):
    neovim(f"""
        vim.cmd('edit CLAUDE.md')
        line_says('^concise off')
        vim.cmd('TokenBudget trim')
        assert(vim.bo.buftype == 'nofile' and vim.fn.getreg('"') == buffer() .. '\\n', buffer())
        assert(said[1]:find('unnamed register'), said[1])
        vim.cmd('write project.txt | close | edit {SKILL}')
        vim.ui.select = function(entries, _, answer) answer(entries[1], 1) end
        vim.cmd('TokenBudget trim')
        vim.cmd('write skill.txt | close | TokenBudget trim .claude/commands/plan.md')
        assert(buffer():find('Every run of .claude/commands/plan.md'), buffer())
    """)
    assert (box.read("project.txt"), box.read("skill.txt")) == (box.ok("brief"), box.ok("brief", SKILL))


def test_trim_uses_the_clipboard_where_there_is_one(neovim):
    neovim("""
        local copied
        local function copy(lines) copied = lines end
        vim.g.clipboard = { copy = { ['+'] = copy, ['*'] = copy }, paste = { ['+'] = copy, ['*'] = copy } }
        vim.cmd('TokenBudget trim')
        assert(copied[1]:find('^# Trim') and said[1]:find('on the clipboard'), vim.inspect(said))
    """)


def test_extract_takes_a_range_and_a_scope(neovim, box):
    box.write({"probe.py": ""})
    neovim("""
        vim.cmd('edit CLAUDE.md')
        line_says('^concise off')
        vim.cmd('9TokenBudget extract --to rule --paths **/*.py')
        wait('the edit', function() return not buffer():find('Python 3.11') end)
        assert(buffer():find('A probe never raises'), buffer())
    """)
    assert "**/*.py" in box.read(next(path for path in box.snapshot() if path.startswith(".claude/rules/")))


def test_context_timeline_health_and_one_server(neovim, box):
    box.write({"api/AGENTS.md": "A", ".cursor/rules/a.mdc": "B", ".clinerules": "C"})
    neovim("""
        for _, path in ipairs({ 'api/AGENTS.md', '.cursor/rules/a.mdc', '.clinerules' }) do
          vim.cmd.edit(path)
          wait(path, function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
        end
        assert(#vim.lsp.get_clients() == 1)
        vim.cmd('TokenBudget context claude')
        assert(buffer():find('75  memory   CLAUDE.md'), buffer())
        vim.cmd('TokenBudget timeline plan')
        assert(buffer():find('constitution.md.*repeat'), buffer())
        vim.cmd('checkhealth token_budget')
        wait('the report', function() return buffer():find('OK token%-budget %d.*Running for') ~= nil end)
    """)


def test_usage_and_diff(neovim, box, tmp_path):
    ClaudeSession(box.root).invoke("plan").reply().save(Sandbox(tmp_path))
    repository(box).write({"CLAUDE.md": box.read("CLAUDE.md") + "\nKeep it short.\n"})
    neovim(
        """
        vim.cmd('edit CLAUDE.md')
        line_says('concise off')
        vim.cmd('TokenBudget usage')
        assert(buffer():find('1 session'), buffer())
        vim.cmd('TokenBudget diff HEAD')
        assert(buffer():find('%+4.*CLAUDE.md'), buffer())
        """,
        path=f"{INSTALLED}{os.pathsep}{Path(shutil.which('git')).parent}",
    )


def test_the_lens_lists_what_is_lost_and_restores_it(neovim, box):
    before = repository(box).snapshot()
    neovim(
        """
        local function lens() return vim.inspect(vim.lsp.codelens.get({ bufnr = 1 })) end
        local function choose(text)
          vim.ui.select = function(entries, options, answer)
            answer(vim.iter(entries):find(function(entry) return options.format_item(entry):find(text) end))
          end
        end
        vim.cmd('edit CLAUDE.md')
        line_says('^concise off')
        vim.lsp.codelens.enable()
        vim.cmd('10,11delete | %s/Python 3.11/Python/')
        wait('the lens', function() return lens():find('2 gone, 1 weakened since HEAD') ~= nil end)
        vim.cmd('TokenBudget verify')
        assert(buffer():find('gone +A probe never raises'), buffer())
        vim.cmd('close')

        choose('A probe never.*Gone')
        local click = { command = 'tokenBudget.sinceHead', arguments = { { uri = vim.uri_from_bufnr(0) } } }
        vim.lsp.get_clients({ bufnr = 0 })[1]:exec_cmd(click)
        assert(vim.wo.diff and vim.fn.getline('.'):find('A probe never'), vim.fn.getline('.'))
        vim.cmd('normal r')
        wait('the statement', function() return buffer():find('A probe never') ~= nil end)
        assert(not vim.wo.diff and #vim.api.nvim_list_wins() == 1 and not buffer():find('UTC'))

        choose('Restore all')
        vim.cmd('TokenBudget lost')
        wait('no lens', function() return buffer():find('UTC') and not lens():find('weakened') end)
        vim.cmd('write')
        """,
        path=f"{INSTALLED}{os.pathsep}{Path(shutil.which('git')).parent}",
    )
    assert box.snapshot() == before


def test_a_crashed_server_gives_one_message_and_restarts(neovim):
    neovim("""
        vim.cmd('edit CLAUDE.md')
        line_says('concise off')
        vim.uv.kill(vim.api.nvim_get_proc_children(vim.fn.getpid())[1], 'sigkill')
        line_says('^$')
        vim.wait(200)
        assert(#said == 1 and said[1]:find(':TokenBudget restart'), vim.inspect(said))
        vim.cmd('TokenBudget restart')
        line_says('concise off')
    """)


def test_a_missing_server_gives_one_message(neovim):
    script = """
        vim.cmd('edit CLAUDE.md | edit constitution.md')
        assert(#said == 1 and said[1]:find('token%-budget was not found'), vim.inspect(said))
    """
    neovim(script, path=os.devnull)
