from hypothesis import given, settings
from hypothesis import strategies as st

from reliability.parsers import PIECES, parse_everything


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_mix_of_syntax(text):
    parse_everything(text.encode())
