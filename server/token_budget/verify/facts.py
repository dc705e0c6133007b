"""The facts of a statement, which a rewording must keep: code, paths, flags, numbers and negations."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from token_budget.document.outline import SHELLS
from token_budget.document.paths import find_paths
from token_budget.document.statements import CODE_SPAN, LINK, Form, Statement, key_of
from token_budget.verify.texts import Said

_NEGATION = re.compile(
    r"(?<![\w-])(?:not?|never|none|nothing|nobody|neither|nor|cannot|\w+n['’]t|without|avoid\w*|forbid\w*|prohibit\w*"
    r"|nunca|jamás|não|nicht|kein\w*|nie(?:mals)?|jamais|pas|не|нет|нельзя|никогда|без)(?![\w-])"
    r"|不[要得能可应應允准用]?|禁止|[严嚴]禁|勿|无需|無需|ません|ない|禁じ|금지|않|말\s?것|마세요|마십시오|❌|🚫",
    re.IGNORECASE,
)
_MILD = re.compile(r"without|avoid\w*|no(?:ne|thing)?", re.IGNORECASE)  # a shorter wording often does without these
_NEW_CLAUSE = re.compile(r"[;(—–]| -+ ")
_CONTRAST = re.compile(r"\b(?:instead|rather than|only|over|unless|banned|skip\w*|ignor\w+|refus\w+)\b", re.IGNORECASE)
_PLAIN_FACT = re.compile(
    r"https?://[^\s<>()]*[\w/]"
    r"|(?<![\w-])--?[A-Za-z][\w-]*"  # "--force", "-n"
    # "src/", "a/b/c"
    r"|(?<![\w/<.*-])(?:[~.]{0,2}/[\w.*-]+/|[\w.*-]+/(?![\w.*-])|[\w.*-]+/[\w.*-]+/)(?:[\w./*-]*[\w/*])?"
    r"|(?<![\d.,])(?<![A-Za-z](?=\d(?![\d.])))\d+(?:[.,]\d+)*",
    re.ASCII,
)
# "a_b", "fooBar", "app.ts"
_NAME_IN_CODE = re.compile(r"(?<![\w-])[\w-]*[A-Za-z]{2}(?:[._]\w{2}|(?<=[a-z])[A-Z])[\w.-]*(?<=\w)")
_SECTION_NUMBER = re.compile(r"§ ?[\d.]+")  # which any move changes
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_GOES_ON = re.compile(r"[./-]?\w", re.ASCII)
_IN_A_NAME = re.compile(r"[\w-]\w", re.ASCII)
_SHELL_COMMENT = re.compile(r"(?:^|\s)#(?:\s|$)")
_UP_OR_HERE = re.compile(r"^(?:\.{0,2}/)+")


class Facts(NamedTuple):
    literal: tuple[str, ...]
    links: tuple[str, ...]  # their targets, less the way up from the file
    negations: tuple[str, ...]
    prose: str  # the text outside its code


@lru_cache(maxsize=4096)
def facts_of(statement: Statement) -> Facts:
    fence = statement.paragraph.fence
    code, prose = _command(statement.text) if fence and fence.language in SHELLS else _code_spans(statement.text)
    targets = ("".join(link).strip("<>") for link in LINK.findall(prose))
    links = (one if "://" in one else _UP_OR_HERE.sub("", one.partition("#")[0]) for one in targets)
    plain = _SECTION_NUMBER.sub(" ", LINK.sub(" ", prose)).replace("**", "")
    names = _NAME_IN_CODE.findall(_PLAIN_FACT.sub(" ", plain)) if fence else ()
    literal = (*code, *dict.fromkeys(names), *_plain_facts(plain))
    return Facts(literal, tuple(filter(None, links)), tuple(_NEGATION.findall(plain)), plain)


def _command(line: str) -> tuple[list[str], str]:
    command, *comment = _SHELL_COMMENT.split(line.removeprefix("$ "), 1)
    return list(filter(None, [command.rstrip("\\ ")])), "".join(comment)


def _code_spans(text: str) -> tuple[list[str], str]:
    parts = CODE_SPAN.split(text)
    return [code.strip() for code in parts[2::3] if code.strip()], " ".join(parts[::3])


def _plain_facts(text: str) -> Iterator[str]:
    for start, end in reversed(list(find_paths(text))):
        yield text[start:end]
        text = f"{text[:start]} {text[end:]}"
    yield from (_THOUSANDS.sub("", fact) for fact in _PLAIN_FACT.findall(text))


def is_negative(text: str) -> bool:
    return bool(_NEGATION.search(text))


def stands_in(fact: str, text: str) -> bool:
    """As a whole: `src/api` is not in `src/api/v2`, nor 20 in 200. A unit or a folder before it does no harm."""
    if _NUMBER.fullmatch(fact):
        return fact in _NUMBER.findall(_THOUSANDS.sub("", text))
    at, fact = -1, fact.removeprefix("./").removesuffix("()").removesuffix("/") or fact
    while (at := text.find(fact, at + 1)) >= 0:
        if not _GOES_ON.match(text, at + len(fact)) and not (at and _IN_A_NAME.match(text, at - 1)):
            return True
    return False


def lacking(old: Said, new: Sequence[Said]) -> list[str]:
    """The facts of `old` that stand in none of some statements, which may say much else."""
    facts, text = facts_of(old.statement), " ".join(said.statement.text for said in new)
    missing = [fact for fact in (*facts.literal, *facts.links) if not stands_in(fact, f"{text} {new[0].context}")]
    missing = [fact for fact in missing if fact not in facts.links or not _has_link(fact, new)]
    is_negated = is_negative(text) or _CONTRAST.search(text) or _is_newly_negative(new[0], old)
    negations = () if is_negated else (word for word in facts.negations if not _MILD.fullmatch(word))
    return list(dict.fromkeys([*missing, *negations]))


def changed(old: Said, new: Sequence[Said]) -> list[str]:
    """The same for a statement that was edited where it stood. Here each fact counts as often as it stands."""
    was, now = facts_of(old.statement), [facts_of(said.statement) for said in new]
    prose = " ".join(facts.prose for facts in now)
    fewer = Counter(was.literal) - Counter(fact for facts in now for fact in facts.literal)
    if (old.statement.form is Form.CODE) != (new[0].statement.form is Form.CODE):  # their facts are of other kinds
        return lacking(old, new)
    missing = [fact for fact in fewer if stands_in(fact, was.prose) or not stands_in(fact, prose)]
    negations = [word for facts in now for word in facts.negations]
    if len(negations) > len(was.negations):
        negations = max(list(was.negations), _NEGATION.findall(_without_added_clauses(prose, old)), key=len)
    missing += (*changed_links(old, new), *_flipped(old, new[0], was.negations, negations))
    return list(dict.fromkeys(missing))


def _without_added_clauses(prose: str, old: Said) -> str:
    """A negation in a clause that was added denies nothing of the old."""
    own = set(old.key.split())
    clauses = ((clause, key_of(clause).split()) for clause in _NEW_CLAUSE.split(prose))
    return " ".join(clause for clause, words in clauses if 2 * len(own.intersection(words)) >= len(words) - 1)


def changed_links(old: Said, new: Sequence[Said]) -> list[str]:
    return [target for target in facts_of(old.statement).links if not _has_link(target, new)]


def _has_link(target: str, new: Sequence[Said]) -> bool:
    """A link is adjusted, and not changed, if one spelling ends in the other or it now lies within its own file."""
    facts = [facts_of(said.statement) for said in new]
    others = [*(one for own in facts for one in (*own.links, *own.literal)), new[0].path]
    return any(f"/{target}".endswith(f"/{one}") or f"/{one}".endswith(f"/{target}") for one in others)


def _flipped(old: Said, new: Said, was: Sequence[str], now: Sequence[str]) -> list[str]:
    """A negation may move into a lead-in, such as "Never:", or out of one."""
    if len(now) < len(was) and not _is_newly_negative(new, old):
        return list(Counter(was) - Counter(now))[: len(was) - len(now)]
    if len(now) > len(was) and not _is_newly_negative(old, new):
        return [f"(now negated: {word})" for word in Counter(now) - Counter(was)][:1]
    return []


def _is_newly_negative(said: Said, other: Said) -> bool:
    return is_negative(said.context) and said.context != other.context
