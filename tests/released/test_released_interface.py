"""Scripts and editors that were written for a release go on working. The interface may only grow."""

import json
from pathlib import Path

import pytest

from gitrepo import needs_git
from released.interface import AREAS, PERSONAL, facts
from sandbox import COMMAND

RECORDED = [json.loads(path.read_bytes()) for path in sorted(Path(__file__).parent.glob("*/interface.json"))]


@pytest.mark.parametrize("area", [pytest.param(area, marks=[needs_git] * ("history" in area)) for area in AREAS])
def test_all_that_a_release_offered_is_still_offered(box, home, area):
    home.write(PERSONAL)
    promised, offered = [fact for release in RECORDED for fact in release.get(area, ())], facts(area, box, COMMAND)
    assert promised
    assert [fact for fact in promised if fact not in offered] == []
