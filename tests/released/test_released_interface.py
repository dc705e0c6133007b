"""Scripts and editors that were written for a release go on working. The interface may only grow."""

import json
from pathlib import Path

import pytest

from released.interface import PERSONAL, facts
from sandbox import COMMAND, Sandbox

RECORDED = [
    pytest.param(area, promised, id=f"{path.parent.name}-{area}")
    for path in sorted(Path(__file__).parent.glob("*/interface.json"))
    for area, promised in json.loads(path.read_bytes()).items()
]


@pytest.mark.parametrize(("area", "promised"), RECORDED)
def test_all_that_a_release_offered_is_still_offered(box, tmp_path, monkeypatch, area, promised):
    monkeypatch.setenv("HOME", str(Sandbox(tmp_path / "home").write(PERSONAL).root))
    offered = facts(area, box, COMMAND)
    assert promised
    assert [fact for fact in promised if fact not in offered] == []
