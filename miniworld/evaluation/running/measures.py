"""What is counted: the figures of every run, and a scenario's own measures."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence

from miniworld.evaluation.design.scenario import ASK, HEARD, PROPERTY, Measure
from miniworld.evaluation.records import Row
from miniworld.evaluation.running.staging import find
from miniworld.language.words import plain_words
from miniworld.rules.values.scope import read_property
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.values import read_number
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
    """Those named, or else all who think with a model, less the exceptions."""
    named = [find(world, name, CHARACTER) for name in measure.keys["who"].names()]
    left_out = [find(world, name, CHARACTER) for name in measure.keys["except"].names()]
    everyone = named or [obj for obj in world.all_with(Thinker) if Thinker(obj).uses_model]
    return [obj for obj in dict.fromkeys(everyone) if obj not in left_out]


def property_of(world: World, measure: Measure) -> object:
    who = measure.keys["who"]
    holder = find(world, who, CHARACTER, ROOM, ITEM) if who else world.root
    return read_property(holder, measure.subject.text())


def take_measures(
    world: World,
    measures: Mapping[str, Measure],
    events: Sequence[Row],
    interviews: Sequence[Row],
    visits: Mapping[str, Sequence[int]],
) -> dict[str, Row]:
    """Each measure's `value`, the most that it could have been (`of`), and `who` made it up."""
    taken: dict[str, Row] = {}
    for name, measure in measures.items():
        if measure.kind == PROPERTY:
            held = property_of(world, measure)
            number = read_number(held)
            taken[name] = {"value": int(bool(held)) if number is None else number, "of": None, "who": []}
            continue
        pool = subjects(world, measure)
        if among := measure.keys["among"].text():
            pool = [obj for obj in pool if any(each["id"] == obj.id for each in taken[among]["who"])]
        found: dict[int, Row]
        if measure.kind == ASK:
            right = [row["actor_id"] for row in interviews if row["measure"] == name and row["right"]]
            found = {id: {"right": right.count(id)} for id in right}
        elif measure.kind == HEARD:
            chain = trace(events, [phrase.name() for phrase in measure.subject.items()])
            found = {id: link for id, link in chain.items() if link["hops"] >= measure.keys["hops"].whole(1)}
        else:
            found = {id: {} for id in visits.get(name, ())}
        who = [{"name": obj.name, "id": obj.id, **found[obj.id]} for obj in pool if obj.id in found]
        value = sum(each.get("right", 1) for each in who)
        taken[name] = {"value": value, "of": len(pool) * max(len(measure.questions), 1), "who": who}
    return taken
