import jsonschema
import pytest
import yaml

from token_budget.api.projects import open_project
from token_budget.project.settings import json_schema
from token_budget.project.settings_layers import from_text
from token_budget.rules import RULE_IDS

ROOT, EXTENSION = "token-budget-config.yml", ".specify/extensions/token-budget/"
SAMPLE = """\
limits: {body_words: 10}
agents: [claude, codex]
agent_limits: {codex: {memory_bytes: 65536}}
rules: {duplicate-load: "off"}
overrides: [{paths: [a.md], limits: {body_words: 99}}]
pipelines: {release: [plan, ship]}
compact: {level: 2}
concise: {enabled_by_default: false, scope: commands}
"""


def test_each_layer_wins_over_the_one_below(box, monkeypatch):
    def limit(*overrides):
        return open_project(box.root, overrides).settings().limits_body_words

    assert limit() == 1500
    for number, path in enumerate([ROOT, EXTENSION + ROOT, EXTENSION + "local-config.yml"], 1):
        box.write({path: f"limits:\n  body_words: {number}\n"})
        assert limit() == number
    monkeypatch.setenv("SPECKIT_TOKEN_BUDGET_LIMITS_BODY_WORDS", "4")
    assert limit() == 4
    assert limit(from_text("limits.body_words", "5", "--set")) == 5


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("agents: [codex]\nlimts: {}\n", ":2: unknown"),
        ("limits:\n  body_words: many\n", ":2: "),
        ("agents: [clod]\n", "claude"),
        ("limits: [\n", ROOT),
    ],
)
def test_a_bad_setting_is_named_with_its_line(box, text, complaint):
    assert complaint in box.write({ROOT: text}).refused("check")


def test_the_last_good_settings_stay_in_use(box):
    project = open_project(box.write({ROOT: "limits: {body_words: 7}"}).root)
    assert project.settings().limits_body_words == 7
    project.set_unsaved(ROOT, "limits: {body_words: x}")
    assert (project.settings().limits_body_words, len(project.layered_settings().problems)) == (7, 1)


def test_the_schema_agrees_with_the_loader(box):
    assert box.write({ROOT: SAMPLE}).run("check").code == 0
    jsonschema.validate(yaml.safe_load(SAMPLE), json_schema(RULE_IDS))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"limits": {"body_wrods": 1}}, json_schema(RULE_IDS))
