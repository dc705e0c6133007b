import re

import pytest
from playwright.sync_api import expect

from sandbox import Sandbox, words

HOSTILE = "<img src=x onerror=alert(1)>&amp;"
DEEP = ".claude/skills/release/references/infrastructure/provisioning/checklist.md"
# For each word of a name, whether it stands on more than one line.
BROKEN_WORDS = """names => names.flatMap(name => {
  const walker = document.createTreeWalker(name, NodeFilter.SHOW_TEXT), broken = [];
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\w+/g)) {
    const range = new Range();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (range.getClientRects().length > 1) broken.push(word[0]);
  }
  return broken;
})"""


@pytest.fixture
def show(page, tmp_path):
    def show(box, *arguments):
        box.write({"report.html": box.ok(*arguments or ["context"], "--format", "html")})
        page.goto(box.uri("report.html"))

    return show


@pytest.fixture
def empty(tmp_path):
    (tmp_path / "empty/.git").mkdir(parents=True)
    return Sandbox(tmp_path / "empty")


def figure(row):
    return int(re.sub(r"\D", "", row.locator(".number").inner_text()))


@pytest.mark.parametrize(("scheme", "background"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(22, 25, 29)")])
def test_the_report_in_a_browser(box, page, show, save_picture, scheme, background):
    box.write({f".claude/agents/{HOSTILE}.md": f"---\nname: '{HOSTILE}'\ndescription: A\n---\n{words(2000)}"})
    requests, problems = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: problems.append(message.text))
    page.emulate_media(color_scheme=scheme)
    show(box, "timeline")
    expect(page.locator("body")).to_have_css("background-color", background)
    expect(page.locator(".turns .row", has_text="CLAUDE.md")).to_contain_text("75")

    chain = page.locator(".runs details").nth(1)  # after the subagent, which is larger
    chain.locator("summary").first.click()
    first, again = chain.locator(".step", has_text="constitution.md").all()
    expect(again).to_contain_text("loaded again")
    one, two = (row.locator("rect").last.bounding_box() for row in (first, again))
    assert two["x"] > one["x"] + one["width"]
    assert two["width"] == pytest.approx(one["width"], abs=1)
    targets = again.get_by_role("link").evaluate_all("links => links.map(link => link.href)")
    assert targets == [box.uri("constitution.md"), box.uri(".claude/commands/work.md")]

    page.locator("summary", has_text="Names and descriptions").last.click()
    expect(page.locator("#turns").get_by_role("link", name=HOSTILE, exact=True)).to_be_visible()
    save_picture()
    assert (requests, problems, page.locator("img").count()) == ([box.uri("report.html")], [], 0)


def test_with_no_pipeline_the_costliest_command_is_on_the_first_screen(empty, page, show):
    sizes = {"small": 40, "huge": 4000, "middling": 900}
    empty.write({f".gemini/commands/{name}.toml": f'prompt = "{words(size)}"' for name, size in sizes.items()})
    page.set_viewport_size({"width": 380, "height": 400})
    show(empty)
    expect(page.get_by_role("link", name="huge.toml").first).to_be_in_viewport()
    assert "No command here leads" not in page.inner_text("body")
    rows = page.locator(".files .row")
    expect(rows).to_contain_text(["huge.toml", "middling.toml", "small.toml"])
    assert figure(rows.first) == empty.json("show", ".gemini/commands/huge.toml")["body_tokens"]


def test_a_project_over_its_limit_has_one_scale_its_limits_and_equal_agents_as_one(empty, page, show):
    memory = f"# Ours\n\n{words(3000)}\n\n## Pages\n\n{words(2000, 'page')}\n"
    settings = "agents: [claude, cursor, copilot, gemini]\n"
    empty.write({"AGENTS.md": memory, "GEMINI.md": words(700), "token-budget-config.yml": settings})
    show(empty)
    agents = page.locator(".row.agent")
    expect(agents.locator(".name")).to_have_text([re.compile("Claude Code, Cursor, .*Copilot"), "Gemini CLI"])

    rows = [*agents.all(), *page.locator(".files .row").all()]
    per_token = [row.locator("rect.memory").bounding_box()["width"] / figure(row) for row in rows]
    assert per_token == pytest.approx([per_token[0]] * 4, rel=0.01)
    for row, limit in zip(rows, (10_000, 10_000, 5000, 5000), strict=True):
        line, start = row.locator(".limit").bounding_box(), row.locator(".track").bounding_box()["x"]
        assert line["x"] + line["width"] / 2 - start == pytest.approx(limit * per_token[0], abs=1)

    expect(agents.first).to_contain_text("over the limit of 10,000")
    expect(page.locator(".next")).to_contain_text("token-budget optimize")
    expect(page.locator(".next")).to_be_in_viewport()
    found = empty.findings()
    assert found
    assert all(finding["message"].replace("`", "") in page.locator(".findings").text_content() for finding in found)


def test_the_report_is_legible_at_380_pixels(box, page, show, save_picture):
    box.write({DEEP: words(300), ".claude/settings.json": '{"hooks": {"SessionStart": [{}]}}'})
    box.write({".claude/commands/go.md": f"1. Read `{DEEP}`.\n2. Run /plan\n3. Run /clear\n4. Run /work\n"})
    page.set_viewport_size({"width": 380, "height": 760})
    show(box, "timeline", "go")
    save_picture()
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    assert min(bar.bounding_box()["width"] for bar in page.locator("svg:visible").all()) > 300
    assert page.locator("a").evaluate_all(BROKEN_WORDS) == []
    text = page.inner_text("body")
    assert re.findall(r"≥|Listing|Context \d", text) == []
    assert re.search(r"at least \d+.*a start-up hook may add more", text, re.DOTALL)
    assert "Conversation 2: a subagent, or a new start after /clear" in text
