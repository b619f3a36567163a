"""Help, generated from the registry."""

import difflib
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.deeds import Verb
from miniworld.commands.engine.registry import Command, command
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.world.fields import PLAYER

_FIRST_CATEGORIES = ("social", "movement", "items", "memory", "self", "building", "admin", "query")
_MOST_OWN_VERBS = 12
_SYNTAX = """\
A line is `command args | reason`. The reason is optional and private: only you remember it.
Start a line with ' to speak or : to act. An exit's name walks through it."""


def by_category(commands: Iterable[Command]) -> dict[str, list[Command]]:
    grouped = defaultdict(list)
    for entry in commands:
        grouped[entry.category].append(entry)
    order = [*_FIRST_CATEGORIES, *sorted(grouped)]
    return {
        name: sorted(grouped[name], key=lambda entry: (entry.name[0] == "@", entry.name))
        for name in order
        if name in grouped
    }


def _overview(categories: dict[str, list[Command]]) -> str:
    names = {name: dict.fromkeys(entry.name for entry in entries) for name, entries in categories.items()}
    return "\n".join(f"{category}: {', '.join(words)}" for category, words in names.items())


def _own_verbs(available: Iterable[Command]) -> str:
    """List the verbs that the world's author wrote and that work here, as they are typed."""
    verbs = {verb.synopsis: verb for verb in available if isinstance(verb, Verb) and not verb.synonym}
    rows = [
        f"  `{usage}`  {verb.summary}" if verb.explained else f"  `{usage}`"
        for usage, verb in islice(verbs.items(), _MOST_OWN_VERBS)
    ]
    if rest := list(verbs.values())[_MOST_OWN_VERBS:]:
        rows.append(f"  and {len(rest):,} more: `help {rest[0].category}`")
    return "\n".join(["This world's own verbs, here and now:", *rows]) if rows else ""


def _page(entry: Command) -> str:
    notes = [f"Also: {', '.join(entry.aliases)}."] if entry.aliases else []
    if entry.role != PLAYER:
        notes.append(f"Needs the {entry.role} role.")
    # Docstrings are wrapped for the source, and each screen has its own width.
    paragraphs = [
        part if part.startswith(" ") else part.replace("\n", " ") for part in entry.help.split("\n\n")
    ]
    return "\n".join(filter(None, [entry.synopsis, *paragraphs, " ".join(notes)]))


@command("help", "[<topic>]", category="query", rights=Right.WATCHING | Right.LOOKUP, aliases=["?"])
def show_help(call: Call) -> None:
    """Explain a command or a category, or list them all."""
    available = call.registry.available_to(call.actor)
    categories = by_category(available)
    topic = call.args.casefold()
    if not topic:
        closing = "`help <command>` and `help <category>` say more."
        call.reply(
            "\n\n".join(filter(None, [_own_verbs(available), _SYNTAX, _overview(categories), closing]))
        )
        return
    known = dict.fromkeys([*call.registry.commands.values(), *available])
    spellings = [topic] if topic in categories else [topic, f"@{topic}", topic.split()[0]]
    for word in spellings:
        pages = [_page(entry) for entry in known if word in (entry.name, *entry.aliases)]
        if word in categories:
            pages.append("\n".join(f"{entry.synopsis}\n    {entry.summary}" for entry in categories[word]))
        if pages:
            call.reply("\n\n".join(pages))
            return
    close = difflib.get_close_matches(topic[:40], [*categories, *(entry.name for entry in available)], 1)
    hint = f"Did you mean `help {close[0]}`?" if close else f"The categories are {', '.join(categories)}."
    raise Refusal(f'There is no help on "{call.args}". {hint}')


@command("commands", category="query", rights=Right.WATCHING | Right.LOOKUP)
def list_commands(call: Call) -> None:
    """List every command that you can use here."""
    call.reply(_overview(by_category(call.registry.available_to(call.actor))))
