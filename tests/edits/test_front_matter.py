"""The edits that add a key to front matter."""

import pytest
import yaml

from sandbox import words

SKILL, RULE = ".claude/skills/a/SKILL.md", ".windsurf/rules/a.md"


def hiding(box, header):
    box.write({SKILL: f"---\n{header}\n---\nDo it.\n"})
    return "optimize", "--only", box.json("optimize")["items"][0]["id"], "--write"


@pytest.mark.parametrize("header", ["name: a\ndescription: {}", "# Ours\n  name: a\n  description: >\n    {}"])
def test_hiding_a_skill_leaves_valid_yaml(box, header):
    box.ok(*hiding(box, header.format(words(40))))
    fields = yaml.safe_load(box.read(SKILL).split("---")[1])
    assert (fields["description"].strip(), fields["disable-model-invocation"]) == (words(40), True)


def test_front_matter_that_takes_no_further_line_is_left_alone(box):
    assert "by hand" in box.refused(*hiding(box, f"{{\n name: a,\n description: {words(40)}\n}}"))


def test_a_key_that_is_there_gets_the_new_value(box):
    box.write({RULE: "---\r\ntrigger:\r\n---\r\nUse tabs.\r\n"}).fix("never-loaded", "front matter")
    assert box.read(RULE) == "---\r\ntrigger: always_on\r\n---\r\nUse tabs.\r\n"
