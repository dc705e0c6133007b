"""The server's commands that change files, or show how they would."""

from token_budget.api.actions import offers
from token_budget.api.optimize import by_usage, change_for, effects, options, savings
from token_budget.api.refactor import on_generated, plan_extract, plan_slim
from token_budget.api.requests import ExtractRequest, OptimizeRequest, SlimRequest, parse
from token_budget.document.text import Place
from token_budget.edits.gate import checked
from token_budget.edits.optimize.plan_file import choices_in
from token_budget.edits.slim.figures import summary
from token_budget.errors import Refusal, UserError
from token_budget.files.change import Change
from token_budget.lsp.call import Call
from token_budget.lsp.editing import make
from token_budget.lsp.positions import Json
from token_budget.report import text as render


async def _conclude(call: Call, change: Change, label: str, *, write: bool) -> Json:
    """Make a change, or only show it."""
    change = checked(call.project, change)
    change.notes += on_generated(call.project, change)
    texts = [(old.path, change.result(old), False) for old in change.edits]
    texts += [(new.path, new.text, True) for new in change.new_files]
    files = [
        {"path": path, "uri": call.folder.uri_of(path), "text": text, "isNew": is_new} for path, text, is_new in texts
    ]
    if write:
        change.notes += _name_closed_files(call, change)
        await make(call.workspace, call.folder, change, label)
    return {"preview": files, "warnings": change.warnings, "notes": change.notes, "written": write}


def _name_closed_files(call: Call, change: Change) -> list[str]:
    closed = [document.path for document in change.edits if not call.folder.buffer(document.path)]
    return [f"Changed, though not open: {', '.join(closed)}."] if closed else []


async def run_optimize(call: Call) -> object:
    """The list. With `preview` or `write`, also the change for `items`, for `only`, or the automatic one."""
    async with call.workspace.writing:
        request, entries = parse(OptimizeRequest, call.values), call.values.get("items")
        choices = choices_in("items", entries) if isinstance(entries, list) else None
        found = options(call.project, request._replace(generated=request.generated or bool(choices or request.only)))
        found = by_usage(call.project, found, call.folder.usage) if call.folder.usage else found
        answer = savings(found, request)
        if not (call.options.write or call.options.preview):
            return call.answer({**answer, "rootUri": call.folder.uri}, render.savings(answer))
        change = change_for(found, request, choices)
        changed = effects(call.project, change)
        change.notes += render.effects(changed)
        return {**answer, "effects": changed, **await _conclude(call, change, "Optimize", write=call.options.write)}


async def run_extract(call: Call) -> Json:
    async with call.workspace.writing:
        change = plan_extract(call.project, parse(ExtractRequest, call.values | {"file": call.file().path}))
        return await _conclude(call, change, "Extract", write=call.options.write)


async def run_slim(call: Call) -> Json:
    """The figures and the new text of one file. With `write`, the change is made."""
    async with call.workspace.writing:
        document = call.project.require(call.file().path)
        request = parse(SlimRequest, call.values | {"files": [document.path]})
        change, answer = plan_slim(call.project, request, lambda paths, _: paths)
        done = await _conclude(call, change, "Slim", write=call.options.write)
    references = [{"path": new.path, "text": new.text} for new in change.new_files]
    own = {"summary": summary(answer["total"]), "text": change.result(document), "references": references}
    return {**answer, **done, **own}


async def run_apply(call: Call) -> Json | None:
    """Carry out a code action. It is worked out anew, from the text as it is now."""
    async with call.workspace.writing:
        if len(call.options.at) != 4:
            raise UserError("Bad value for at: expected four whole numbers.")
        offered = offers(call.project, Place(call.file().path, *call.options.at))
        action = next((offer.action for offer in offered if offer.action.id == call.options.action), None)
        if action is None:
            raise Refusal("This action no longer applies. Nothing was changed.")
        change = action.make()
        done = await _conclude(call, change, action.title, write=not call.options.preview)
    if call.options.preview:
        return {**done, "title": action.title}
    if remarks := [*(f"Warning: {warning}" for warning in change.warnings), *change.notes]:
        call.workspace.tell(" ".join(remarks))
    return None
