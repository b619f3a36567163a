"""Watching residents, steering them and setting their pace. Sessions serve what these request."""

import re

from miniworld.commands import requests
from miniworld.commands.engine.call import Call, looked_at
from miniworld.commands.engine.matching import find_anywhere
from miniworld.commands.engine.parser import split_arrow
from miniworld.commands.engine.registry import Registry, command, guard, reaction
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.world.components.actor import Actor
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.fields import CHARACTER, ROOM, WIZARD
from miniworld.world.objects import WorldObject
from miniworld.world.text import counted, one_line
from miniworld.world.transaction import Transaction
from miniworld.world.watcher import WATCHER_ID
from miniworld.world.world import ROOT_ID

SLOWEST, FASTEST = 0.125, 16.0


@guard(order=20)
def keep_watchers_out_of_the_story(call: Call) -> None:
    if call.actor.id != WATCHER_ID:
        return
    if Right.BODILESS not in call.command.rights:
        raise Refusal(
            "You have no body here. `select <name>` borrows one, and `@event <text>` stirs a scene."
        )
    if call.command.name == "look" and call.actor.room is None:
        raise Refusal("You are watching the whole world. `@watch <room>` looks into one place.")
    if call.reason:
        raise Refusal("You have no body, so you keep no reasons. Type \\| for a bar.")


@reaction(order=40)
def leave_no_trace_of_watchers(tx: Transaction, registry: Registry) -> None:
    """A write to the stand-in would bring half an object into the world."""
    if tx.input.actor == WATCHER_ID and any(change.id == WATCHER_ID for change in tx.changes):
        raise Refusal("That needs a body. `select <name>` borrows one.")


def _thinker(call: Call, words: str) -> WorldObject:
    character = find_anywhere(call.actor, words, [CHARACTER])
    if not Thinker(character).uses_model:
        raise Refusal(f"{character.name} does not think with a model.")
    return character


@command(
    "@watch", "<character> / <room> / all / off", category="watching", rights=Right.WATCHING, role=WIZARD
)
def watch(call: Call) -> None:
    """Follow someone from room to room, or watch one room or the whole world.

    Nobody notices you. Your own body stays where it is, and you still hear what is said to it.
    """
    words = call.required()
    if words.casefold() in ("off", "me", "none", "nobody"):
        call.request(requests.Watch(None))
    elif words.casefold() in ("all", "everyone", "world"):
        call.request(requests.Watch(ROOT_ID))
    else:
        call.request(requests.Watch(find_anywhere(call.actor, words, [CHARACTER, ROOM]).id))


@command("@reasons", "[on / off]", category="watching", rights=Right.WATCHING, role=WIZARD)
def reasons(call: Call) -> None:
    """Show or hide private reasons, thoughts and whispers beside the acts that you see."""
    choices = {"": None, "on": True, "off": False}
    if call.args.casefold() not in choices:
        call.refuse_usage()
    call.request(requests.ShowReasons(choices[call.args.casefold()]))


@command("@event", "[<room> ->] <text>", category="watching", rights=Right.WATCHING, role=WIZARD)
def event(call: Call) -> None:
    """Make something happen that everyone present sees and remembers.

    `@event The lights go out.` happens where you are looking, which is everywhere while you watch the
    whole world. `@event kitchen -> A pot boils over.` and `@event all -> Thunder.` say where.
    """
    place, text = split_arrow(call.required())
    if text is None:
        place, text = "", place
    if not text:
        call.refuse_usage()
    if place.casefold() in ("all", "everywhere") or (not place and looked_at(call).id == ROOT_ID):
        peopled = (character.room for character in call.world.all_with(Actor))
        rooms = list(dict.fromkeys(room for room in peopled if room))
    else:
        rooms = [find_anywhere(call.actor, place, [ROOM]) if place else looked_at(call)]
    told = [call.tx.emit("happening", None, room=room, others_text=one_line(text)) for room in rooms]
    if not any(happening.text_for(call.actor.id) for happening in told):
        witnesses = sum(len(happening.onlookers) for happening in told)
        where = rooms[0].name if len(rooms) == 1 else counted(len(rooms), "room")
        call.reply(f"It happens in {where}, before {counted(witnesses, 'witness', 'witnesses')}.")


@command("@pause", category="watching", rights=Right.WATCHING, role=WIZARD)
def pause(call: Call) -> None:
    """Stop the clock and the agents. You can still walk, talk and build."""
    call.request(requests.Pause(on=True))


@command("@resume", category="watching", rights=Right.WATCHING, role=WIZARD)
def resume(call: Call) -> None:
    """Let the world run again after @pause or @step."""
    call.request(requests.Pause(on=False))


@command("@step", "[<character>]", category="watching", rights=Right.WATCHING, role=WIZARD)
def step(call: Call) -> None:
    """Pause, and play one turn: that of the agent who is next, or of the one you name."""
    call.request(requests.PlayTurn(_thinker(call, call.args).id if call.args else None))


@command("@speed", "[<factor>]", category="watching", rights=Right.WATCHING, role=WIZARD)
def speed(call: Call) -> None:
    """Run the world faster or slower: `@speed 2`, `@speed 0.5`.

    Agents cannot act faster than their model thinks.
    """
    typed = re.fullmatch(r"[x×]?(\d*\.?\d+) ?[x×]?", call.args, re.ASCII)
    if call.args and not (typed and SLOWEST <= float(typed[1]) <= FASTEST):
        raise Refusal(f"The speed is a number from {SLOWEST:g} to {FASTEST:g}, where 1 is real time.")
    call.request(requests.SetSpeed(float(typed[1]) if typed else None))


@command("@try", "<character>", category="watching", rights=Right.WATCHING, role=WIZARD)
def try_turn(call: Call) -> None:
    """Ask an agent for a turn and show it, without letting it happen."""
    call.request(requests.Rehearse(_thinker(call, call.required()).id))


def _chosen(call: Call, words: str) -> list[WorldObject]:
    if " ".join(words.casefold().split()) in ("all", "all agents"):
        agents = [other for other in call.world.all_with(Thinker) if Thinker(other).mind == AGENT]
        if not agents:
            raise Refusal("This world has no agents. `@spawn <name> -> <profile>` makes one.")
        return agents
    names = [words] if call.world.named(words) else re.split(r"\s*,\s*(?:and\s+)?|\s+and\s+", words)
    return [find_anywhere(call.actor, name, [CHARACTER]) for name in names if name]


@command(
    "select",
    "<character>[, <character>] / all agents / me",
    category="watching",
    rights=Right.WATCHING,
    role=WIZARD,
)
def select(call: Call) -> None:
    """Take characters over. Their minds rest, and each line that you type is theirs.

    With several selected, all of them do what you type, and `cycle` goes through them one at a
    time. Commands that only a builder or wizard may use stay yours. `select me` lets go.
    """
    words = call.required()
    chosen = [] if words.casefold() in ("me", "none", "nobody") else _chosen(call, words)
    others = [character for character in dict.fromkeys(chosen) if character is not call.actor]
    for character in others:
        if Thinker(character).is_person:
            raise Refusal(f"{character.name} is played by a person.")
    call.request(requests.Steer([character.id for character in others]))


@command("cycle", category="watching", rights=Right.WATCHING, role=WIZARD)
def cycle(call: Call) -> None:
    """Command the next of those you selected, and after the last all of them again.

    With one or none selected, take over the next agent.
    """
    call.request(requests.SteerNext())
