import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from token_budget.reading.cues import _languages, cues_for

ENGLISH = _languages()["en"]
LOOK_AROUND = re.compile(r"\(\?<?[=!](?:\\.|\[[^\]]*\]|\([^()]*\)|[^()])*\)")


@pytest.mark.parametrize("key", ENGLISH["stems"])
@settings(max_examples=60)
@given(data=st.data())
def test_every_match_of_a_rare_cue_holds_one_of_its_stems(key, data):
    for cue in ENGLISH[key]:
        text = data.draw(st.from_regex(LOOK_AROUND.sub("", cue), fullmatch=True))
        assert getattr(cues_for(""), key).may_be_in(text), cue
