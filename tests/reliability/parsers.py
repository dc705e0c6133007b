"""What must hold for any bytes in any file. The fuzzer and a property test both try to break it."""

from token_budget.document.document import Document
from token_budget.document.encoding import decode
from token_budget.document.ignores import find_ignores
from token_budget.document.imports import SYNTAXES, without_block_comments
from token_budget.document.markers import Markers, find_concise_blocks, marked_blocks
from token_budget.document.text import Span, count_words
from token_budget.edits.extract.parts import find_units
from token_budget.errors import Unreadable
from token_budget.reading.uses import Uses

MARKERS = Markers("<!-- BEGIN c -->", "<!-- END c -->")
PIECES = [
    "---\n",
    "\n",
    "\r\n",
    "\n\n",
    "# ",
    "```",
    "~~~",
    "- ",
    "1. ",
    "> ",
    "| ",
    "<!--",
    "-->",
    "`",
    "**",
    "(",
    ")",
    " ",
]
PIECES += [
    "a: ",
    "[",
    "]",
    "{",
    "}",
    "&a ",
    "*a",
    "!!binary ",
    "? ",
    "@",
    "@{",
    "a.md",
    "/go",
    "Read ",
    "Run ",
    "cat ",
    "\\",
]
PIECES += [
    'prompt = """\n',
    '"""',
    "'''",
    "prompt = ",
    '"',
    "\\u00e9",
    "the constitution",
    " already in context",
    "If ",
]
PIECES += [
    *MARKERS,
    "<!-- token-budget: ignore a -->",
    "<subagent-steps>",
    "读取",
    "を",
    "Прочитай ",
    "🙂",
    "\t",
    "\u2028",
]


def parse_everything(data):
    for name in ("a.md", "a.toml"):
        try:
            text, encoding = decode(data)
            assert encoding.encode(text) == data
            document = Document(name, text, encoding)
        except Unreadable:
            continue
        for parser in ("lenient", "strict", "special", "colon"):
            document.front_matter.as_parsed_by(parser)
        uses = [*Uses(document).of_paths(), *Uses(document).of_names(bool)]
        found = [*uses, *find_ignores(document), *find_units(document)]
        found += [one for syntax in SYNTAXES for one in document.imports(syntax)]
        spans = [one.span for one in found] + marked_blocks(document) + find_concise_blocks(document, MARKERS).blocks
        for span in spans:
            assert Span(0, len(document.body)).covers(span)
            assert document.place(span).line <= document.place(span).end_line <= len(document.lines)
            assert document.to_raw(span.start) <= document.to_raw(span.end) <= len(text)
        assert all(document.slice(span) == step.written for span, step in uses)
        assert len(without_block_comments(document.text)) <= len(document.text)
        assert count_words(document.text) == len(document.text.split())
