import pytest
from playwright.sync_api import expect

HOSTILE = "<img src=x onerror=alert(1)>&amp;"


@pytest.mark.parametrize(("scheme", "background"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(22, 25, 29)")])
def test_the_report_in_a_browser(box, page, save_picture, scheme, background):
    box.write({f".claude/agents/{HOSTILE}.md": f"---\nname: '{HOSTILE}'\ndescription: A\n---\n"})
    box.write({"report.html": box.ok("timeline", "--format", "html")})
    requests, problems = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: problems.append(message.text))
    page.emulate_media(color_scheme=scheme)
    page.goto(box.uri("report.html"))
    expect(page.locator("body")).to_have_css("background-color", background)
    expect(page.locator("section.agent tr", has_text="CLAUDE.md")).to_contain_text("75")

    first, again = page.locator("section.run").first.locator("tr", has_text="constitution.md").all()
    expect(again).to_contain_text("repeat")
    one, two = (row.locator("rect").bounding_box() for row in (first, again))
    assert two["x"] > one["x"] + one["width"]
    assert two["width"] == pytest.approx(one["width"], abs=1)
    assert again.get_by_role("link").evaluate("link => link.href") == box.uri(".claude/commands/work.md")

    page.locator("summary").click()
    expect(page.get_by_role("link", name=HOSTILE, exact=True)).to_be_visible()
    save_picture()
    assert (requests, problems) == ([box.uri("report.html")], [])
