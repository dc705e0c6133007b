"""Bytes to text and back, without changing a byte that no edit touched."""

import codecs
import json
import re
from typing import NamedTuple

from token_budget.errors import Refusal, Unreadable

# The codec that writes the text after each byte order mark.
_AFTER_MARK = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
}
_UNDECODED = re.compile("[\ud800-\udfff]")  # a lone surrogate, which stands for a byte that was no text
_PLAIN_PUNCTUATION = str.maketrans({"—": "-", "“": '"', "”": '"'})


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: bytes = b""
    is_legacy: bool = False  # it has bytes that are not UTF-8, so it is in some code page

    @property
    def errors(self) -> str:
        return "surrogateescape" if self.codec == "utf-8" else "strict"

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.codec, self.errors)


def decode(data: bytes) -> tuple[str, Encoding]:
    """The text without its BOM, and the encoding that gives `data` back."""
    detected = json.detect_encoding(data)
    bom = data[: len("".encode(detected))]
    encoding = Encoding(_AFTER_MARK.get(bom, detected), bom)
    try:
        text = data[len(bom) :].decode(encoding.codec, encoding.errors)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Unreadable("it holds binary data, or text that is neither UTF-8 nor what its byte order mark says")
    return text, Encoding(encoding.codec, bom, is_legacy=not text.isascii() and first_undecoded(text) is not None)


def first_undecoded(text: str) -> int | None:
    try:
        text.encode("utf-32")  # the quickest codec that refuses a lone surrogate
    except UnicodeEncodeError as error:
        return error.start
    return None


def normalise(raw: str) -> str:
    """The text as it is counted and parsed: LF line ends, and U+FFFD for what could not be decoded."""
    if "\r" in raw:
        raw = raw.replace("\r\n", "\n").replace("\r", "\n")
    return without_undecoded(raw)


def without_undecoded(text: str) -> str:
    return text if text.isascii() or first_undecoded(text) is None else _UNDECODED.sub("\ufffd", text)


def in_ascii(path: str, text: str) -> str:
    """Our own words for a file whose code page is unknown. ASCII is the same in all of them."""
    plain = text.translate(_PLAIN_PUNCTUATION)
    if not plain.isascii():
        raise Refusal(f"{path} is not UTF-8, so only ASCII can be added to it. Convert it first. Nothing was changed.")
    return plain


def dominant_newline(raw: str) -> str:
    if "\r" not in raw:
        return "\n"
    crlf = raw.count("\r\n")
    counts = {"\r\n": crlf, "\n": raw.count("\n") - crlf, "\r": raw.count("\r") - crlf}
    return max(counts, key=counts.__getitem__)
