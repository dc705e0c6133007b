import pytest

from lsp.editor import Editor


@pytest.fixture
async def editor(box):
    """Not started yet, so that a test can write its files and choose its capabilities."""
    editor = Editor(box)
    yield editor
    await editor.stop()
