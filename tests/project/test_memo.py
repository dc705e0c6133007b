import pytest

from token_budget.api.projects import open_project
from token_budget.files.change import Change, NewFile, Removal
from token_budget.project.file_lists import all_files
from token_budget.project.memo import query
from token_budget.project.walk import tree


def test_a_query_takes_no_keyword_argument(box):
    @query
    def double(project, number=1):
        return 2 * number

    assert double(open_project(box.root), 4) == 8
    with pytest.raises(TypeError, match="number"):
        double(open_project(box.root), number=4)


def test_a_query_runs_again_only_if_what_it_read_has_changed(box):
    runs = []

    @query
    def length(project):
        runs.append(len(project.text("a.md")))
        return runs[-1]

    project = open_project(box.write({"a.md": "One", "b.md": "B"}).root)
    for files in ({}, {"b.md": "Other"}, {"a.md": "One"}, {"a.md": "Three"}):
        box.write(files)
        project.refresh()
        length(project)
    assert runs == [3, 5]


def test_a_change_can_be_tried_and_leaves_no_trace(box):
    project = open_project(box.write({"a.md": "A", "b.md": "B"}).root)
    project.set_unsaved("a.md", "Unsaved")
    before = tree(project), all_files(project)
    with project.trying(Change(new_files=[NewFile("x/y/c.md", "C")], removals=[Removal(project.require("a.md"))])):
        assert (all_files(project), project.real("a.md"), project.text("x/y/c.md")) == (
            ["b.md", "x/y/c.md"],
            None,
            "C",
        )
    assert (tree(project), all_files(project), project.text("a.md"), project.is_folder("x")) == (
        *before,
        "Unsaved",
        False,
    )


def test_a_frozen_project_keeps_what_is_current_and_works_out_the_rest_once(box):
    runs = []

    @query
    def length(project, path):
        runs.append(path)
        return len(project.text(path))

    project = open_project(box.write({"a.md": "A", "b.md": "B", "c.md": "C"}).root)
    assert [length(project, "a.md"), length(project, "b.md")] == [1, 1]
    project.set_unsaved("b.md", "Changed")
    project.freeze()
    assert [length(project, path) for path in ("a.md", "b.md", "c.md") * 2] == [1, 7, 1] * 2
    assert runs == ["a.md", "b.md", "b.md", "c.md"]
