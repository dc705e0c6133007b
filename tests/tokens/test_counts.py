import base64
import hashlib
import subprocess
import sys
import time

import pytest
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from kitoken import Kitoken
from tiktoken_ext import openai_public

from token_budget.document.document import Document
from token_budget.tokens import o200k
from token_budget.tokens.chunks import ChunkCache
from token_budget.tokens.native import native_count
from token_budget.tokens.tokenizer import VOCABULARY, tokenizer

PIECES = ["\n", "\n\n", "# ", "## Title", "/plan", "Run:", " ", "  ", "\t", "word", "It's", "- ", "```", "é", "漢字"]
PIECES += ["🙂", "123", "---\n", "a: b\n", "\u2028", "\x0c", "\x1c", "\x85", "\u00a0", "<|endoftext|>", "'ſ", "."]
texts = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


@pytest.fixture(scope="module")
def reference():
    """tiktoken's own definition of the encoding, with its download replaced by the vocabulary that we ship."""
    shipped = Kitoken.from_file(VOCABULARY).definition()
    ranks = {bytes(token["bytes"]): token["id"] for token in shipped["model"]["BytePair"]["vocab"]}

    def load(_, expected_hash):
        original = b"".join(b"%b %d\n" % (base64.b64encode(token), rank) for token, rank in ranks.items())
        assert hashlib.sha256(original).hexdigest() == expected_hash
        return ranks

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(openai_public, "load_tiktoken_bpe", load)
        definition = openai_public.o200k_base()
    assert shipped["config"]["split"][0]["Pattern"]["pattern"]["Regex"] == definition["pat_str"]
    encoding = tiktoken.Encoding(**definition)
    return lambda text: len(encoding.encode_ordinary(text))


def test_every_character_counts_as_in_tiktoken(reference):
    characters = [chr(code) for code in (*range(0xD800), *range(0xE000, 0x20000))]
    for start in range(0, len(characters), 64):
        text = "".join(f"a{one}B {one}'s 1{one}\n" for one in characters[start : start + 64])
        assert o200k.count(text) == reference(text), hex(ord(characters[start]))


@given(runs=st.lists(st.tuples(st.sampled_from("ab-= \n漢─"), st.integers(1, 300)), max_size=6))
def test_long_runs_count_as_in_tiktoken(reference, runs):
    text = "".join(character * times for character, times in runs)
    assert o200k.count(text) == reference(text)


def test_a_count_is_the_same_when_it_was_made_ahead(reference):
    parts, counts = [f"Part {number}: {'word ' * number}" for number in range(250)], {}
    tokenizer().count_later(parts, counts)
    for _ in range(6000):
        time.sleep(0.01 * (len(counts) < len(parts)))
    assert counts == {part: reference(part) for part in parts}


def test_threads_that_come_and_go_can_count():
    program = """
from threading import Thread
from token_budget.tokens.o200k import count
for number in range(60):
    threads = [Thread(target=count, args=(f"Text {number} of thread {one}. " * 30,)) for one in range(1 + number % 3)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@settings(max_examples=400)
@given(text=texts, times=st.sampled_from([1, 200]))
def test_counts_equal_tiktokens(reference, text, times):
    assert o200k.count(text * times) == reference(text * times)


@settings(max_examples=400)
@given(text=texts)
def test_a_documents_parts_add_up(reference, text):
    document = Document("a.md", text)
    assert (document.tokens, document.body_tokens) == (reference(text), reference(document.body))
    assert all(document.tokens_in(span) == reference(document.slice(span)) for _, span in document.sections)


def test_a_special_token_is_plain_text():
    assert o200k.count("<|endoftext|>") == 7


def test_the_cache_counts_a_chunk_once_and_stays_bounded():
    asked = []
    cache = ChunkCache(lambda chunk: asked.append(chunk) or len(chunk), capacity=1000)
    assert [cache("one"), cache("one")] == [3, 3]
    assert asked == ["one"]
    for number in range(100):
        cache(str(number))
    cache("one")
    assert asked.count("one") == 2


@pytest.mark.skipif(sys.version_info < (3, 12), reason="ctok needs Python 3.12")
def test_claudes_count_equals_ctok_on_the_whole_text():
    from ctok import token_count

    text = "# Plan\n\nRead `a.md`:\n\n- one\n  - two\n\n/review\n\n```sh\nls -l\n```\n\n漢字 and more."
    assert native_count("claude", [text]) == ("Claude", token_count(text, "4.8") - 6, False)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="ctok is installed")
def test_without_its_tokenizer_an_agent_gets_a_marked_estimate():
    assert str(native_count("claude", [" word" * 100])) == "≈162 Claude"


def test_geminis_count_is_exact_with_the_extra():
    splintr = pytest.importorskip("splintr", reason="needs the extra `gemini`")
    text = "Tests come first.\n\n漢字 12345"
    expected = len(splintr.Tokenizer.from_pretrained("gemma3").encode_raw(text))
    assert native_count("gemini", [text]) == ("Gemini", expected, False)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="ctok needs Python 3.12")
def test_a_count_that_is_wanted_at_once_is_an_estimate_only_for_long_text():
    line = "Tests come first.\n"
    assert [native_count("claude", [line * times], at_once=True).estimate for times in (100, 10_000)] == [False, True]
