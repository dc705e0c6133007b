"""The server's commands that change files, or show how they would."""

from token_budget.agents import profile
from token_budget.api.actions import offers
from token_budget.api.effects import Effect, effects, scoped_effects
from token_budget.api.optimize import by_usage, change_for, options, savings
from token_budget.api.phrasing import phrased_for
from token_budget.api.refactor import on_generated, plan_extract, plan_slim
from token_budget.api.requests import ExtractRequest, OptimizeRequest, SlimRequest, parse
from token_budget.document.text import Place
from token_budget.edits.gate import checked
from token_budget.edits.optimize.plan_file import choices_in
from token_budget.edits.slim.figures import summary
from token_budget.errors import Refusal, UserError
from token_budget.files.change import Change
from token_budget.lsp.call import Call
from token_budget.lsp.editing import make, refuse_unsaved_destination
from token_budget.lsp.made import Made
from token_budget.lsp.positions import Json
from token_budget.report import text as render
from token_budget.wording import counted


async def conclude(call: Call, change: Change, label: str, *, write: bool, found: list[Effect] | None = None) -> Json:
    """Make a change, or only show it. `found` has the effects that are to be shown, if they are known."""
    change = checked(call.project, change)
    refuse_unsaved_destination(call.folder, change)
    change.notes[:] = [*(phrased_for("editor", note) for note in change.notes), *on_generated(call.project, change)]
    texts = [(old.path, change.result(old), False) for old in change.edits]
    texts += [(new.path, new.text, True) for new in change.new_files]
    files = [
        {"path": path, "uri": call.folder.uri_of(path), "text": text, "isNew": is_new} for path, text, is_new in texts
    ]
    said: Json = {}
    if write:
        change.notes += _name_closed_files(call, change)
        saving = _saving(call, change, found) if len(files) > 1 or found else []
        said = _say_what_changed(call, await make(call.workspace, call.folder, change, label), saving)
    elif found is None:
        found = scoped_effects(call.project, change, call.history)
    totals = list(dict.fromkeys(line for effect in found or () for line in render.effects([effect])))  # uncapped
    notes = [*change.notes, *totals]
    return {"preview": files, "warnings": change.warnings, "notes": notes, "totals": totals, "written": write, **said}


def _saving(call: Call, change: Change, found: list[Effect] | None) -> list[str]:
    """The largest one: on every turn, or else in a run, or else in a file."""
    found = effects(call.project, change, call.history) if found is None else found
    turns = [(one, f"on every turn of {profile(one['name']).name}") for one in found if one["kind"] == "always_on"]
    runs = [(one, f"in the run {one['name']}") for one in found if one["kind"] == "run"]
    figures = [[(one["before"], one["after"], where) for one, where in kind] for kind in (turns, runs)]
    figures.append([(old.tokens, change.after(old).tokens, f"in {old.path}") for old in change.edits])
    largest = (max(kind, key=lambda figure: figure[0] - figure[1]) for kind in figures if kind)
    return [f"{before:,} → {after:,} tokens {where}." for before, after, where in largest if after < before][:1]


def _say_what_changed(call: Call, made: Made, saving: list[str]) -> Json:
    """One file's edit needs few words: the editor shows it, and its own undo takes it back."""
    change, unsaved = made.change, list(made.in_editor)
    remarks = [*(f"Warning: {warning}" for warning in change.warnings), *change.notes]
    if len(made.paths) < 2:
        return call.say(" ".join([*saving, *remarks]))
    call.folder.last_edit = None if change.removals else made
    to_save = [f"Still to be saved: {', '.join(unsaved)}."] if unsaved else []
    sentences = [f"Changed {counted(len(made.paths), 'file')}.", *saving, *to_save, *remarks]
    return call.say(" ".join(sentences), unsaved, call.folder.last_edit)


def _name_closed_files(call: Call, change: Change) -> list[str]:
    closed = [document.path for document in change.edits if not call.folder.buffer(document.path)]
    return [f"Changed, though not open: {', '.join(closed)}."] if closed else []


async def run_optimize(call: Call) -> object:
    """The list. With `preview` or `write`, also the change for `items`, for `only`, or the automatic one."""
    async with call.workspace.writing:
        with call.on_disk():
            return await _optimize(call)


async def _optimize(call: Call) -> object:
    request, entries = parse(OptimizeRequest, call.values | {"paths": call.paths("paths")}), call.values.get("items")
    choices = choices_in("items", entries) if isinstance(entries, list) else None
    named = request._replace(generated=request.generated or bool(choices or request.only))
    found = options(call.project, named, history=call.history)
    found = by_usage(call.project, found, call.folder.usage) if call.folder.usage else found
    answer = savings(found, request)
    if not (call.options.write or call.options.preview):
        return call.answer({**answer, "rootUri": call.folder.uri}, render.savings(answer))
    change = change_for(found, request, choices)
    changed = effects(call.project, change, call.history)
    done = await conclude(call, change, "Optimize", write=call.options.write, found=changed)
    return {**answer, "effects": changed, **done}


async def run_extract(call: Call) -> Json:
    async with call.workspace.writing:
        change = plan_extract(call.project, parse(ExtractRequest, call.values | {"file": call.file_to_edit().path}))
        return await conclude(call, change, "Extract", write=call.options.write)


async def run_slim(call: Call) -> Json:
    """The figures and the new text of one file. With `write`, the change is made."""
    async with call.workspace.writing:
        document = call.project.require(call.file_to_edit().path)
        request = parse(SlimRequest, call.values | {"files": [document.path]})
        change, answer = plan_slim(call.project, request, lambda paths, _: paths)
        done = await conclude(call, change, "Slim", write=call.options.write)
    for file in answer["files"]:
        file["reason"] = file["reason"] and phrased_for("editor", file["reason"])
    references = [{"path": new.path, "text": new.text} for new in change.new_files]
    own = {"summary": summary(answer["total"]), "text": change.result(document), "references": references}
    return {**answer, **done, **own}


async def run_apply(call: Call) -> Json:
    """Carry out a code action. It is worked out anew, from the text as it is now."""
    async with call.workspace.writing:
        if len(call.options.at) != 4:
            raise UserError("Bad value for at: expected four whole numbers.")
        offered = offers(call.project, Place(call.file_to_edit().path, *call.options.at))
        action = next((offer.action for offer in offered if offer.action.id == call.options.action), None)
        if action is None:
            raise Refusal("This action no longer applies. Nothing was changed.")
        change = action.make()
        done = await conclude(call, change, action.title, write=not call.options.preview)
    return {**done, "title": action.title}
