"""Cards and lorebooks, from JSON to the files that would be saved.

What is accepted must read back the same, hold no macro for a prompt, and lose nothing in silence: each marked
word of the source is in a file, or the report names it or a key above it.
"""

import json
import re

from miniworld.bundled import bundled_worlds
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.daemons.text_manager import TextManager
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.errors import UserError
from miniworld.importers.detect import Cast, read_card_or_lorebook
from miniworld.importers.rehearsal import rehearse
from miniworld.importers.report import report
from miniworld.storage.markdown.codec import Reading
from miniworld.storage.markdown.document import Document
from miniworld.world.lore import read_lore
from tests.importers.samples import AGNAI, NOVELAI, RISU, TAVERN, V2, V3_BOOK

SEEDS = [json.dumps(sample).encode() for sample in (V2, V2["data"], TAVERN, V3_BOOK, NOVELAI, AGNAI, RISU)]
PIECES = [
    "{{char}}", "{{user}}", "{{random:a,b}}", "{{roll:d6}}", "{{//", "{{", "}}", "<START>",
    "@@activate\n", "@@exclude_keys a,b\n", "/a|b/i", "${x}", " & ", "*", "\n## GM\n", "\n# ", "%%", "<!--",
    "[[", "]]", "---\n", "\n", "\r", "\\", "，", "\0",
    "\x1b[0m", "\ud800", "\ufeff", "\ufdd0", "\xa0", "\x85", "#3", "../", ": ", "null",
]  # fmt: skip
WORDS = [json.dumps(piece)[1:-1].encode() for piece in PIECES]
ODD_VALUES = [None, True, False, 0, -1, 3, 0.5, 1e-7, 1e308, 10**400, float("nan"), "", "no", [], {}, [[]]]
TEXTS, REGISTRY = TextManager(), standard_registry()
MARK = re.compile(r"zq\d{6}")
MACRO = re.compile(r"\{\{[^{}]*\}\}")
PROMPTED = ("name", "description", "profile", "greeting", "examples")
# A writer's own bookkeeping, and labels that are not the world's, may go unmentioned.
UNTOLD = {
    "spec", "spec_version", "lorebookVersion", "kind", "type", "ver", "id", "uid", "displayIndex", "addMemo",
    "lastUpdatedAt", "assets", "tags", "name",
}  # fmt: skip
# An entry with no text is reported by its number and title, which stands for these too.
SETTINGS = {"keys", "key", "keywords", "comment", "displayName"}


def holders(value):
    if isinstance(value, dict | list):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from holders(inner)


KEYS = sorted(
    {key for seed in SEEDS for each in holders(json.loads(seed)) if isinstance(each, dict) for key in each}
)


def mutate(data, chance):
    try:
        value = json.loads(data)
        holder = chance.choice(list(holders(value)))
    except (ValueError, IndexError, RecursionError):
        return chance.choice(SEEDS)
    mark = f"zq{chance.randrange(10**6):06}"
    text = "".join(chance.choices([*PIECES, "word"], k=chance.randint(1, 6)))
    new = chance.choice([mark, [mark], {"x": mark}, text, text, [text], chance.choice(ODD_VALUES)])
    if isinstance(holder, list):
        holder.append(chance.choice([new, *holder]))
    else:
        holder[chance.choice([*holder, *holder, *chance.sample(KEYS, 8), "unheard_of"])] = new
    return json.dumps(value).encode()


def marked(value, path=()):
    """Yield each text that is a mark and no more, with the keys above it."""
    if isinstance(value, str) and MARK.fullmatch(value):
        yield value, path
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from marked(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from marked(inner, path)


def check_read_back(vault, draft, rehearsal):
    for id in rehearsal.outcome.tx.data["added"]:
        path, fields = vault.catalog.objects[id].path, vault.world.objects[id].fields
        reading = Reading(Document(rehearsal.files[path]), path, vault.catalog.links)
        assert reading.fields("character", None) == fields and not reading.faults
        assert not any(MACRO.search(fields.get(key, "")) for key in PROMPTED)
    for entry, (path, text) in zip(draft.lore, rehearsal.lore_notes.items(), strict=True):
        faults = []
        (stated,) = TEXTS.read(path, Document(text.encode()), faults).values()
        lore = read_lore(path[:-3], stated)
        assert (lore.text, lore.name, faults) == (entry.text, entry.title, [])
        assert not MACRO.search(lore.text)
        for key, value in entry.settings.items():
            if value not in (None, []) and not (key == "characters" and entry.holder):
                assert getattr(lore, key) == (tuple(value) if isinstance(value, list) else value), key


def check(data):
    try:
        draft = read_card_or_lorebook(data, "sample", lambda: Cast("Wren"))
        vault = read_vault(bundled_worlds()["empty"])
        rehearsal = rehearse(draft, vault, REGISTRY, None, vault.folder)
    except UserError:
        return
    check_read_back(vault, draft, rehearsal)
    said = report(draft, rehearsal.outcome, list(rehearsal.lore_notes), dry_run=True)
    kept = said + str(rehearsal.files) + str(rehearsal.lore_notes)
    for mark, path in marked(json.loads(data, strict=False)):
        named = any(re.search(rf"[`.]{re.escape(' '.join(key.split()))}[`:]", said) for key in path)
        dropped_whole = "not a mapping" in said or ("has no text" in said and SETTINGS & set(path))
        assert mark in kept or named or dropped_whole or UNTOLD & set(path), (mark, path, said)
