"""What a result of `usage` says about one file, in a few words."""

from typing import TYPE_CHECKING

from token_budget.wording import counted

if TYPE_CHECKING:
    from token_budget.api.usage import Usage, UsageItem


def item_of(usage: "Usage", path: str) -> "UsageItem | None":
    return next((item for item in usage["items"] if item["path"] == path), None)


def phrases(usage: "Usage", path: str) -> list[str]:
    if path in usage["never_invoked"] or path in usage["never_read"]:
        return [f"never {'invoked' if path in usage['never_invoked'] else 'read'} {usage['period']}"]
    if (item := item_of(usage, path)) is None:
        return []
    facts = {
        f"invoked {counted(item['invocations'], 'time')} {usage['period']}": item["invocations"],
        f"read {counted(item['reads'], 'time')} {usage['period']}": item["reads"],
        f"read again in {item['sessions_with_repeats']:,} of {counted(item['sessions'], 'session')}": item[
            "repeated_reads"
        ],
        f"{counted(item['carried'], 'token')} carried": item["carried"],
    }
    return [fact for fact, figure in facts.items() if figure]
