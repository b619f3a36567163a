"""The rule reader: every line is used or is named, sound rules run, and other bullets change nothing."""

import re

from miniworld.bundled import bundled_worlds
from miniworld.commands.engine.inputs import LINE, apply_input
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.errors import Refusal
from miniworld.rules.checking.mistakes import find_mistakes
from miniworld.rules.reading.grammar import MAX_RULES, outline_of, read_rules
from miniworld.world.text import clean
from miniworld.world.transaction import Input

ADVENTURE = read_vault(bundled_worlds()["adventure"]).world
SEEDS = [ADVENTURE.objects[id].fields["rules"].encode() for id in sorted(ADVENTURE.having("rules"))]
SEEDS += [
    b'- When someone types "poke"\n  - Roll 2d6 + 1\n'
    b"  - If roll > 3 and not lit: Set it.lit to max(1, 2) / 3\n"
    b"  - Otherwise\n    - Tell: {actor.name} {roll}\n"
    b"  - Start fuse for 2s\n- When fuse runs out: Announce: Ha",
    "– **When someone types „poke“**\n\u3000•Add ２ to n。\n\u3000-Move [me](Traveler.md) to here".encode(),
]
WORDS = [
    word.encode() for word in ("\n- ", "\n  - ", ": ", "{", "}", "[[", "]]", '"', "“", "：", "%%", "–", "**")
]
WORDS += [
    word.encode() for word in ("Set ", "If ", " has ", "actor", "world.", " to ", "d6", "Pick one", "(")
]
WORLD, REGISTRY = read_vault(bundled_worlds()["empty"]).world, standard_registry()


def lines_of(bullets):
    return {line for bullet in bullets for line in (bullet.line, *lines_of(bullet.children))}


def shape(rules):
    return [(step.kind, step.line, step.source) for rule in rules for step in rule.walk()]


def take_back(outcome):
    raise Refusal("Each input starts from the same world.")


def check(data):
    text = clean(data.decode(errors="ignore"))
    rules = read_rules(text)
    # A `For` is one bullet and several rules.
    bullets = [] if any(rule.group for rule in rules) else outline_of(text).bullets[:MAX_RULES]
    for bullet, rule in zip(bullets, rules, strict=False):
        assert rule.mistake or lines_of([bullet]) == {step.line for step in rule.walk()}
    if not any(rule.mistake for rule in rules) and "%%" not in text and "<!--" not in text:
        dashed = re.sub(r"(?m)^( *)- (?=[A-Z][a-z]+\b)", r"\1– ", text)
        assert shape(read_rules(dashed)) == shape(rules)
    room = WORLD.player.room
    WORLD.put(room.id, "rules", text)
    assert all(0 <= mistake.line <= text.count("\n") for mistake in find_mistakes(WORLD, REGISTRY))
    apply_input(WORLD, REGISTRY, Input(LINE, WORLD.clock, 1, WORLD.player.id, "poke"), take_back)
    read_rules.cache_clear()
