"""Bytes to text and back, without changing a byte that no edit touched."""

import codecs
import re
from contextlib import suppress
from typing import NamedTuple

from token_budget.errors import Unreadable

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_NOT_ASCII_NOR_ESCAPE = re.compile("[^\x00-\x7f\udc80-\udcff]")
_CONTROL = re.compile(b"[\x01-\x08\x0e-\x1a\x1c-\x1f]")


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: bytes = b""

    @property
    def errors(self) -> str:
        return "surrogateescape" if self.codec in ("utf-8", "cp1252") else "surrogatepass"

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.codec, self.errors)


def decode(data: bytes) -> tuple[str, Encoding]:
    """The text without its BOM, and the encoding that gives `data` back."""
    if b"\0" not in data and not data.startswith(codecs.BOM_UTF8):
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8"), Encoding()
    encoding = _detect(data)
    try:
        text = data[len(encoding.bom) :].decode(encoding.codec, encoding.errors)
    except UnicodeDecodeError as error:
        raise Unreadable(f"it is not valid {encoding.codec.upper()} (byte {error.start})") from None
    if "\0" in text:
        raise Unreadable("it holds binary data")
    return text, encoding


def _detect(data: bytes) -> Encoding:
    """For what is not plain UTF-8."""
    for bom, codec in _BOMS:
        if data.startswith(bom):
            return Encoding(codec, bom)
    if b"\0" in data:
        even, odd = data[0::2].count(0), data[1::2].count(0)
        if len(data) % 2 or max(even, odd) < len(data) / 8 or min(even, odd) > max(even, odd) / 4:
            raise Unreadable("it holds binary data")
        return Encoding("utf-16-le" if odd > even else "utf-16-be")
    if len(_CONTROL.findall(data, 0, 4096)) > min(len(data), 4096) / 20:
        raise Unreadable("it holds binary data")
    text = data.decode("utf-8", "surrogateescape")
    mostly_invalid = len(_NOT_ASCII_NOR_ESCAPE.findall(text)) < len(_SURROGATE.findall(text))
    return Encoding("cp1252") if mostly_invalid else Encoding()


def normalise(raw: str) -> str:
    """The text as it is counted and parsed: LF line ends, and U+FFFD for what could not be decoded."""
    if "\r" in raw:
        raw = raw.replace("\r\n", "\n").replace("\r", "\n")
    if not raw.isascii():
        try:
            raw.encode("utf-16")  # far quicker than a search, and fails only on a surrogate
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", raw)
    return raw


def dominant_newline(raw: str) -> str:
    if "\r" not in raw:
        return "\n"
    crlf = raw.count("\r\n")
    counts = {"\r\n": crlf, "\n": raw.count("\n") - crlf, "\r": raw.count("\r") - crlf}
    return max(counts, key=counts.__getitem__)
