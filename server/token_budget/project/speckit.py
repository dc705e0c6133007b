"""What Spec Kit adds to a project: an order of commands, and files that it generates."""

import re

from token_budget.files.paths import join
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.tables import read_table
from token_budget.project.walk import tree

ORDER = ("specify", "clarify", "plan", "checklist", "tasks", "analyze", "implement")
CONSTITUTION = ".specify/memory/constitution.md"

# `.specify/integrations/claude.manifest.json`, with the folder that holds it.
_MANIFEST = re.compile(r"(.*?)\.specify/integrations/[^/]+\.manifest\.json")


@query
def uses_speckit(project: Project) -> bool:
    found = tree(project)
    return ".specify" in found.folders or any("/speckit" in path for path in found.files if path[0] == ".")


@query
def _manifest_hashes(project: Project) -> dict[str, object]:
    hashes = {}
    for path in tree(project).files:
        if path.endswith(".manifest.json") and (manifest := _MANIFEST.fullmatch(path)):
            files = read_table(project, path).get("files")
            for name, digest in files.items() if isinstance(files, dict) else ():
                hashes[join(manifest[1], name.replace("\\", "/"))] = digest
    return hashes


def is_generated(project: Project, path: str) -> bool:
    """Whether a file still matches its hash in a manifest. Git's conversion of line ends is no edit."""
    digest = _manifest_hashes(project).get(path)
    document = project.document(path) if digest else None
    if document is None:
        return False
    from hashlib import sha256

    return any(sha256(data).hexdigest() == digest for data in (document.text.encode(), document.data))
