"""The keys of an agent's profile. Paths are globs below a project folder, or below the user's home with `~/`."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from token_budget.document.frontmatter import Parser
from token_budget.document.imports import Syntax


class Kind(StrEnum):
    """What a file is to an agent."""

    MEMORY = "memory"
    RULE = "rule"
    COMMAND = "command"
    SKILL = "skill"
    SUBAGENT = "subagent"
    STYLE = "output style"
    CONSTITUTION = "constitution"
    STATE = "state"
    REFERENCE = "reference"  # it is only imported or read


INVOKED = (Kind.COMMAND, Kind.SKILL, Kind.SUBAGENT)
MEMORY_OR_RULE = (Kind.MEMORY, Kind.RULE)

Evidence = Literal["recordings", "source", "documentation", "unverified"]
# How a rule's globs are matched. lenient: a glob also names all that is below it. gitignore: as the lines of such a
# file, in any letter case. glob: the file's whole path from the root, or without a slash its name.
Matching = Literal["lenient", "gitignore", "glob"]


class Memory(NamedTuple):
    groups: Sequence[Sequence[str]] = ()  # file names, in the order in which they load
    besides: Sequence[str] = ()  # names that load whichever of those does
    on_the_way: Sequence[str] = ()  # the same on demand, and in place of the rules between root and working folder
    # all: every file. first-file: the first that exists in each folder.
    # first-group: the first group with a file anywhere on the way to the working folder.
    pick: Literal["all", "first-file", "first-group"] = "all"
    # root: that folder alone. repository, filesystem: from there down to the working folder.
    walk: Literal["root", "repository", "filesystem"] = "root"
    root_only: Sequence[str] = ()  # names that are too common to be memory in any other folder
    deepest_first: bool = False
    after_rules: Sequence[str] = ()
    empty_counts: bool = True  # whether an empty file hides its fallback
    personal: Sequence[str] = ()
    personal_pick: Literal["all", "first-file"] = "all"
    copies_once: Sequence[
        str
    ] = ()  # "memory", "rule": of several such files with the same bytes, one is sent at the start
    imports: Syntax = ""
    literal_in: Sequence[str] = ()  # files in which an import is only text
    hops: int = 0
    imports_per_file: bool = False  # each memory file gets its own copy of what it imports
    inline_imports: bool = False  # each import is pasted in where it stands, as often as it stands there
    imports_within: Literal["root", "cwd"] = "root"
    strip_front_matter: bool = False
    strip_comments: bool = False
    nested_on_demand: bool = False  # files below the working folder load when the agent works there
    nested_by_setting: bool = False  # only if the user turns that on, so they are neither billed nor called unloaded
    nested_picks_afresh: bool = False  # the group that is picked at the start does not bind them
    nested_survives_compaction: bool = True  # they load again afterwards


class Rules(NamedTuple):
    files: Sequence[str]
    ignored: Sequence[str] = ()  # files that look like rules and are not read
    front_matter: Parser | None = None  # where it is not the profile's
    key: str = ""  # front matter that scopes a rule; with none, every rule is always on
    other_key: str = ""  # one that does the same
    matching: Matching = "lenient"
    splits_lists: bool = True  # commas part globs inside the items of a list too
    always_if: Sequence[str] = ()
    always_without_key: bool = True
    scoped_by: Sequence[str] = ()  # further keys that make a rule conditional or manual on purpose
    scoped_elsewhere_by: Sequence[str] = ()  # keys that another of the agent's programs honours
    off_if: Mapping[str, str] = {}
    header: str = ""  # front matter that makes a rule always on
    scope_header: str = ""  # front matter that scopes a rule to some globs: a {list}, with {commas}, or that {quoted}
    takes_braces: bool = False  # its globs are known to allow `*.{js,ts}`
    entry: str = ""  # how a rule that is not always on is listed; {path}, {description}, {globs}
    listed_with: str = ""  # a key that it needs for that
    unlisted_with: str = ""
    fallback: bool = False  # read only if no earlier set has a file


class Listed(NamedTuple):
    """Skills, commands or subagents."""

    files: Sequence[str] = ()  # the first of two with one name wins
    cwd_only: Sequence[str] = ()  # folders that are not inherited from above the working folder
    entry: str = ""  # the always-on text of one; {name}, {description}, {path}, {tools}
    full_entry: str = ""  # the same, where the setting `omit_descriptions` is off
    needs: Sequence[str] = ()  # front matter without which it is dropped
    needs_front_matter: Literal["", "valid", "always"] = ""  # valid: it may have none, but no invalid YAML
    needs_text: Sequence[str] = ()  # keys whose value YAML must not take for a number, a list or the like
    name_pattern: str = ""  # a name that does not match drops it
    longest_description: int = 0  # a longer one drops it
    ends_search: bool = False  # no skill is looked for inside another
    name_is_folder: bool = False  # a skill with another name is dropped
    describe_from_body: Literal["", "first-line", "first-lines"] = ""
    describe_with: Sequence[str] = ("description",)
    hidden_by: str = ""  # a front matter flag
    hidden_if: Mapping[str, str] = {}  # or a key with a value
    scoped_by: str = ""  # front matter that keeps it out of the listing until a file matches
    nested_on_demand: bool = False  # one below the working folder is listed when the agent works there
    hidden_by_file: Sequence[str] = ()  # a file beside the skill, and a pattern in it
    named_by_folder: bool = False
    keeps_namesakes: bool = False
    sends_front_matter: bool = False
    attachments: Syntax = ""
    attaches_folders: bool = False
    attaches_repeats: bool = False  # a file that is named twice is sent twice
    starts_agent: str = ""  # front matter that names a subagent, whose body joins the same context
    forks_agent: str = ""  # the same, but only with `context: fork`
    preloads: str = ""  # front matter that names skills, whose bodies do so
    inherits_context: bool = False  # a subagent starts with all that its parent holds
    without_memory: Sequence[str] = ()  # built-in subagents that get no memory file
    own_memory: Mapping[str, str] = {}  # for each value of a subagent's `memory`, the file that it gets, by {name}


class Limits(NamedTuple):
    """Each can be overridden in the setting `agent_limits`. 0 means none."""

    memory_bytes: int = 0  # shared by the project's memory files; the rest is cut
    file_bytes: int = 0  # a larger memory file is skipped
    file_chars: int = 0  # documented for a rule or a command, with no word on what happens past it
    description_chars: int = 0
    listing_chars: int = 0
    names_chars: int = (
        0  # if set, the listing ends at the first entry that does not fit, and this is the room for names
    )
    hook_chars: int = 0  # of a longer text from a hook, only a preview is sent
    read_bytes: int = 0  # the most that its read tool returns at once
    read_lines: int = 0


class Plugins(NamedTuple):
    manifest: str = ""
    marketplace: str = ""  # a list of plugins, each of which may stand in for a manifest
    root_variable: str = ""  # by which a plugin's text names its own folder
    keeps_skills_folder: bool = False  # a manifest's places for skills add to the usual one
    prefixed: bool = True  # its commands are called `plugin:name`
    memory_key: str = ""  # the manifest's key for files that are always on
    register: str = ""  # the file that lists the installed ones, which `enabled_plugins` switches on
    installed_in: str = ""  # or the folder that holds them, all switched on


class Profile(NamedTuple):
    id: str
    name: str
    checked: str
    evidence: Evidence
    own_file: str  # for the concise block
    references: str  # where extracted text goes: a folder from which the agent loads nothing by itself
    layout: Sequence[str]  # files that detect the agent when the concise file is chosen
    signs: Sequence[str]  # what also detects it for the rules; a folder ends in /
    memory: Memory
    rules: Sequence[Rules]
    skills: Listed
    commands: Listed
    subagents: Listed
    limits: Limits
    plugins: Plugins
    twin_of: str = ""  # an agent of which this is another program, with the same folders
    not_signs: Sequence[str] = ()  # files of another product, in a folder that is a sign
    tokenizer: str = ""  # of tokens/native.py
    front_matter: Parser = "lenient"
    built_in_commands: Sequence[str] = ()  # names that a project's skill would take over
    mode_rules: Sequence[str] = ()  # rules that load only in some of the agent's modes
    styles: Sequence[str] = ()  # output styles, of which the setting `style` picks one
    listing_share: float = 0  # the part of the context window that gives `listing_chars`
    built_in_listing_chars: int = 0  # what the agent's own skills take of that part
    hook_files: Sequence[str] = ()
    config_files: Sequence[str] = ()  # the agent's own project settings
    config_format: Literal["json", "json5", "toml"] = "json"
    personal_config_files: Sequence[str] = ()  # those in the home folder lie under the project's, the others over them
    # Dotted keys in those, under our names for them. `model/agent_settings.py` explains the names.
    config_keys: Mapping[str, str] = {}

    @staticmethod
    def from_table(agent: str, table: dict[str, Any]) -> "Profile":
        parts: dict[str, Any] = {
            "memory": Memory(**table["memory"]),
            "rules": [Rules(**rules) for rules in table.get("rules", ())],
            "plugins": Plugins(**table.get("plugins", {})),
            "limits": Limits(**table.get("limits", {})),
            **{kind: Listed(**table.get(kind, {})) for kind in ("skills", "commands", "subagents")},
        }
        return Profile(agent, **{**table, **parts})

    def listed(self, kind: Kind) -> Listed:
        return {Kind.SKILL: self.skills, Kind.COMMAND: self.commands, Kind.SUBAGENT: self.subagents}[kind]
