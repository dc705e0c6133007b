"""What Spec Kit adds to a project: an order of commands, and a place for the constitution."""

from token_budget.project.file_lists import telling_files
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.walk import tree

ORDER = ("specify", "clarify", "plan", "checklist", "tasks", "analyze", "implement", "converge")
# The template that each of these commands fills in. A script hands it over, so no line says to read it.
TEMPLATES = {
    name: f"templates/{stem}-template.md"
    for name, stem in {"specify": "spec", "plan": "plan", "checklist": "checklist", "tasks": "tasks"}.items()
}
CONSTITUTION = ".specify/memory/constitution.md"


@query
def uses_speckit(project: Project) -> bool:
    has_commands = any("/speckit" in path for path in telling_files(project) if path[0] == ".")
    return has_commands or ".specify" in tree(project).real
