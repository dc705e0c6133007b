"""The short cuts give what a look at everything gives."""

from hypothesis import given
from hypothesis import strategies as st

from token_budget.document.document import Document
from token_budget.document.spans import Cover, SpanIndex
from token_budget.document.text import Edit, Span, apply_edits

spans = st.builds(lambda start, size: Span(start, start + size), st.integers(0, 30), st.integers(1, 9))
texts = st.lists(st.sampled_from(["\n", "\n", "\r\n", "\r", " ", "# ", "word", "s", ".", "/", "12", "---\n"])).map(
    "".join
)


@given(st.lists(spans), spans)
def test_an_index_and_a_cover_find_what_overlaps(known, asked):
    cover, overlapping = Cover(), sorted(span for span in known if span.overlaps(asked))
    for span in known:
        cover.add(span)
    assert sorted(SpanIndex(known, lambda span: span).overlapping(asked)) == overlapping
    assert cover.overlaps(asked) == bool(overlapping)
    assert cover.holds(asked.start) == any(span.holds(asked.start) for span in known)


@given(texts, texts, texts, texts)
def test_the_tokens_that_an_edit_saves_are_those_of_a_recount(before, old, new, after):
    document, edits = Document("a.md", before + old + after), [Edit(len(before), len(before + old), new)]
    assert (
        document.tokens_saved_by(edits) == document.tokens - Document("a.md", apply_edits(document.raw, edits)).tokens
    )
