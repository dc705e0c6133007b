"""What each agent loads. An agent is one file in `profiles/`; `profile.py` explains the keys."""

import tomllib
from functools import cache
from pathlib import Path

from token_budget.agents.profile import Profile
from token_budget.errors import unknown


@cache
def profiles() -> dict[str, Profile]:
    files = sorted((Path(__file__).parent / "profiles").glob("*.toml"), key=lambda path: path.stem)
    return {path.stem: Profile.from_table(path.stem, tomllib.loads(path.read_text("utf-8"))) for path in files}


def profile(agent: str) -> Profile:
    if agent not in profiles():
        raise unknown("agent", agent, profiles())
    return profiles()[agent]


@cache
def agent_folders() -> frozenset[str]:
    """`.claude`, `.agents` and the like."""
    signs = (sign for profile in profiles().values() for sign in profile.signs)
    return frozenset({".specify"} | {sign.partition("/")[0] for sign in signs if "/" in sign})
