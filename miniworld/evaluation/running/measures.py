"""What is counted: the figures of every run, and a scenario's own measures."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence

from miniworld.evaluation.design.conditions import EVERYONE
from miniworld.evaluation.design.measures import ASK, HEARD, PROPERTY, VALUE, Measure
from miniworld.evaluation.records import Row
from miniworld.evaluation.running.staging import find
from miniworld.language.words import plain_words
from miniworld.minds.policies.own.playing import OWN
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.text import counted
from miniworld.world.world import World

# Speech is a repeat if it shares `_ALIKE` of its words with one of the room's last `_LINES_BACK` lines.
# Any other command is if it equals one of the agent's last `_COMMANDS_BACK`.
_ALIKE, _LINES_BACK, _COMMANDS_BACK = 0.7, 5, 3


def turn_figures(turns: Sequence[Row]) -> Row:
    """Shares and means over the turns that a model decided; None where there were none."""
    decided = [turn for turn in turns if turn["source"] == "model"]
    totals = {
        "legal": sum(turn["ok"] for turn in decided),
        "repeats": _repeats(decided),
        **{key: sum(turn[key] for turn in decided) for key in ("prompt_tokens", "output_tokens", "seconds")},
    }
    means = {key: round(total / len(decided), 4) if decided else None for key, total in totals.items()}
    return {"turns": len(turns), "decisions": len(decided), **means}


def _repeats(turns: Iterable[Row]) -> int:
    lines: defaultdict[int, deque[frozenset[str]]] = defaultdict(lambda: deque(maxlen=_LINES_BACK))
    commands: defaultdict[int, deque[str]] = defaultdict(lambda: deque(maxlen=_COMMANDS_BACK))
    count = 0
    for turn in (turn for turn in turns if turn["ok"]):
        if words := frozenset(plain_words(turn["speech"])):
            count += any(len(words & line) >= _ALIKE * len(words | line) for line in lines[turn["room_id"]])
            lines[turn["room_id"]].append(words)
        else:
            count += turn["command"] in commands[turn["actor_id"]]
        commands[turn["actor_id"]].append(turn["command"])
    return count


def refusals(turns: Sequence[Row]) -> list[str]:
    """Warn of each policy that had lines refused, which is most often a mistake in it."""
    refused: defaultdict[str, list[Row]] = defaultdict(list)
    for turn in turns:
        if turn["source"] == OWN and turn["refusal"]:
            refused[turn["policy"]].append(turn)
    return [
        f"The world refused {counted(len(own), 'line')} of the policy `{name}`. "
        f"The first was `{own[0]['command']}`: {own[0]['refusal']}"
        for name, own in refused.items()
    ]


def mentions(text: str, phrase: str) -> bool:
    """As whole words, whatever their letter case and accents."""
    wanted = " ".join(plain_words(phrase))
    return bool(wanted) and f" {wanted} " in f" {' '.join(plain_words(text))} "


def trace(events: Iterable[Row], phrases: Sequence[str]) -> dict[int, Row]:
    """From whom each character first had a line with all these phrases, and how many tellings lay behind it.

    Whoever was given it as a memory, or said it without having heard it, is at no hops.
    """
    first: dict[int, Row] = {}
    for event in events:
        if event["words"] and all(mentions(event["words"], phrase) for phrase in phrases):
            hops = first.setdefault(event["actor_id"], {"hops": 0, "from": None, "at": event["at"]})["hops"]
            for hearer in event["hearer_ids"]:
                first.setdefault(hearer, {"hops": hops + 1, "from": event["actor"], "at": event["at"]})
    return first


def subjects(world: World, measure: Measure) -> list[WorldObject]:
    """Those named, or else all who take turns, less the exceptions. A value is by default the world's."""
    is_a_value, who = measure.kind in (PROPERTY, VALUE), measure.keys["who"]
    types = (CHARACTER, ROOM, ITEM) if is_a_value else (CHARACTER,)
    if measure.kind == PROPERTY:
        return [find(world, who, *types) if who else world.root]
    left_out = [find(world, name, *types) for name in measure.keys["except"].names()]
    if is_a_value and not (who or left_out):
        return [world.root]
    named = [find(world, name, *types) for name in who.names() if name.text().lower() != EVERYONE]
    everyone = named or [obj for obj in world.all_with(Thinker) if Thinker(obj).uses_model]
    return [obj for obj in dict.fromkeys(everyone) if obj not in left_out]


def hearers(measure: Measure, events: Sequence[Row]) -> dict[int, Row]:
    chain = trace(events, [phrase.name() for phrase in measure.subject.items()])
    return {id: link for id, link in chain.items() if link["hops"] >= measure.keys["hops"].whole(1)}


def count_characters(
    world: World,
    measure: Measure,
    earlier: Mapping[str, Row],
    events: Sequence[Row],
    interviews: Sequence[Row],
    visits: Mapping[str, Sequence[int]],
) -> Row:
    """Give a measure's `value`, the most that it could have been (`of`), and `who` made it up."""
    pool = subjects(world, measure)
    if among := measure.keys["among"].text():
        pool = [obj for obj in pool if any(each["id"] == obj.id for each in earlier[among]["who"])]
    found: dict[int, Row]
    if measure.kind == ASK:
        right = [row["actor_id"] for row in interviews if row["measure"] == measure.name and row["right"]]
        found = {id: {"right": right.count(id)} for id in right}
    elif measure.kind == HEARD:
        found = hearers(measure, events)
    else:
        found = {id: {} for id in visits.get(measure.name, ())}
    who = [{"name": obj.name, "id": obj.id, **found[obj.id]} for obj in pool if obj.id in found]
    value = sum(each.get("right", 1) for each in who)
    return {"value": value, "of": len(pool) * max(len(measure.questions), 1), "who": who}
