"""What has become of the costs and the instructions since the last commit."""

from token_budget.api.diff import Changed, uncommitted
from token_budget.api.verify import Item, Verified
from token_budget.project.project import Project
from token_budget.report.history import KINDS, remark
from token_budget.report.markup import breakable, escape, folded, link, link_to_line, paragraphs, section, sentence, tag
from token_budget.report.review import CAVEAT, Group, Part, parts, readable
from token_budget.report.verify import counts_line
from token_budget.verify.account import Fate
from token_budget.wording import cap, shorten

_WIDTH, _COSTS = 300, 8


def changes_section(project: Project) -> str:
    if (found := uncommitted(project)) is None:
        return ""
    costs, answer = found
    shown = cap(costs, _COSTS, noun="figures", rest="`token-budget diff` lists the others.")
    inside = "".join(map(_cost, shown.items)) + paragraphs(shown.hint, kind="quiet") + _statements(answer)
    return inside and section("changes", "Since the last commit", inside)


def _cost(item: Changed) -> str:
    name = link(item["name"], item["path"] or "")
    figures = f"{item['before']:,} → {item['after']:,} tokens (<b>{item['change']:+,}</b>)"
    return f'<p>{tag(KINDS[item["kind"]])} {name}: {figures} <span class="quiet">{breakable(remark(item))}</span></p>'


def _statements(answer: Verified) -> str:
    if not (answer["items"] or answer["dead_pointers"]):
        return ""
    dead = (
        f"<p>{tag('dead pointer', 'warning')} {link_to_line(one['path'], one['path'], one['line'])}:"
        f" {escape(one['target'])} does not exist.</p>"
        for one in answer["dead_pointers"]
    )
    found = map(_part, parts(answer, None, "standard"))
    caveat = paragraphs(CAVEAT if answer["counts"]["reworded"] else None, kind="quiet")
    return "".join([paragraphs(counts_line(answer["counts"])), *dead, *found, caveat])


def _part(part: Part) -> str:
    hint = part.hint and part.hint.replace("Use --", "Use `token-budget verify --").replace(" for all", "` for all")
    inside = "".join(map(_group, part.groups)) + paragraphs(hint, kind="quiet")
    return folded(part.title, escape(part.title), inside, is_open=part.is_loss)


def _group(group: Group) -> str:
    title = " › ".join(filter(None, [group.path, shorten(group.title, 60)]))
    return f"<h3>{escape(title)}</h3>{paragraphs(group.note, kind='quiet')}{''.join(map(_item, group.shown))}"


def _item(item: Item) -> str:
    lines = [f"{tag(item['fate'], 'warning' if item['missing'] or not item['to'] else '')} {_words(item['text'])}"]
    if (to := item["to"]) and item["fate"] is not Fate.KEPT:
        lines.append(f"{link_to_line('Now ' + to['path'], to['path'], to['line'])}: {_words(to['text'])}")
    lines += [f'<span class="quiet">Lacks: {_words(" · ".join(item["missing"]))}</span>'] if item["missing"] else []
    return f'<p class="finding">{"<br>".join(lines)}</p>'


def _words(text: str) -> str:
    return sentence(readable(text, _WIDTH))
