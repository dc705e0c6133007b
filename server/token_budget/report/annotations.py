"""The lines by which a job marks a place in a pull request on GitHub."""

from token_budget.wording import visible_line


def annotation(level: str, path: str, line: int, title: str, message: str, column: int | None = None) -> str:
    file = _data(path).replace(":", "%3A").replace(",", "%2C")
    where = f"file={file},line={line}" + (f",col={column}" if column else "")
    return visible_line(f"::{level} {where},title={title}::{_data(message)}")


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
