"""Coverage-guided fuzzing of the parsers: `tests/run fuzz -max_total_time=600`. It takes libFuzzer's arguments."""

import sys
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))
with atheris.instrument_imports(include=["token_budget"]):
    from reliability.parsers import PIECES, parse_everything


def try_input(data):
    """After an even first byte, each high byte stands for a piece of syntax, which mutation alone would seldom find."""
    if data and data[0] % 2 == 0:
        data = b"".join(PIECES[byte % len(PIECES)].encode() if byte > 127 else bytes([byte]) for byte in data[1:])
    try:
        parse_everything(data)
    except Exception:
        print(f"Make this input a test: {data!r}")
        raise


atheris.Setup([sys.argv[0], "-max_len=600", "-timeout=5", *sys.argv[1:]], try_input)
atheris.Fuzz()
