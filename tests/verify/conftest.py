import pytest

from gitrepo import repository


@pytest.fixture
def trim(box):
    """Commits some files, lays others over them (None deletes one), and returns the items of `verify`."""

    def items(before, after):
        repository(box.write(before))
        for path in (path for path, text in after.items() if text is None):
            (box.root / path).unlink()
        return box.write({path: text for path, text in after.items() if text is not None}).json("verify")["items"]

    return items
