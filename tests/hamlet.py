import re
from datetime import datetime

from miniworld.minds.society.influences import INFLUENCES
from miniworld.world.clock import from_datetime
from tests.support import moment_of

# A Friday, at one in the afternoon.
HAMLET = {
    "world.md": '---\nformat: 1\nstart: "[[The Green]]"\nplayer: "[[Vi]]"\nclock: 2026-06-05T13:00:00\n---\n',
    "rooms/The Green.md": '---\nexits: {east: "[[The Lane]]"}\n---\nGrass.\n',
    "rooms/The Lane.md": '---\nexits: {west: "[[The Green]]", east: "[[The Café]]"}\n---\nMud.\n',
    "rooms/The Café.md": '---\naliases: [tea room]\nexits: {west: "[[The Lane]]"}\n---\nCups.\n',
    "characters/Vi.md": "A visitor.\n",
    "characters/Ada.md": "---\nthink_interval: 60\n---\nTall.\n\n## Profile\nYou are Ada. You build kites.\n",
    "characters/Tom.md": '---\nlocation: "[[The Lane]]"\nthink_interval: 60\n---\nA sailor.\n',
    "characters/Una.md": '---\nlocation: "[[The Lane]]"\nthink_interval: 60\n---\nA weaver.\n',
}


def at(moment):
    """World time, on the hamlet's first day unless a date is given."""
    return from_datetime(datetime.fromisoformat(moment if "-" in moment else f"2026-06-05 {moment}"))


def wait_until(stage, moment):
    stage.runtime.keeper.pass_time(at(moment) - stage.world.clock)


async def turn_of(stage, name, small=True):
    turn = moment_of(stage[name], small=small)
    for influence in INFLUENCES:
        await influence(turn)
    return turn


def gossip(body):
    """A `FakeServer` reply that passes news on word for word, and quotes its memory of a party when asked."""
    prompt = body.get("prompt") or "\n".join(message["content"] for message in body["messages"])
    if news := re.search(r'(?:You have heard this|in your own words)[^"\n]*"(.*?)"', prompt):
        return f'"{news[1]}"' if body.get("format") else news[1]
    if not body.get("format"):
        remembered = re.search(r"[^\"\n]* party (?:in|at) [^\"\n]*", prompt)
        return remembered[0].strip("- ") if remembered else "I do not know."
    return None
