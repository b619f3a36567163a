"""Words a topic as a direction to the model."""

from typing import NamedTuple

from miniworld.language.retelling import you_as, you_as_i
from miniworld.minds.conversation import Purpose
from miniworld.minds.moment import Moment
from miniworld.minds.prompt import known
from miniworld.minds.society.topics import Topic, lines_between
from miniworld.minds.window import worded
from miniworld.world.objects import WorldObject

_LINES_SHOWN = 2
_BEARS_ON_AN_ANSWER = ("lore", "relationships", "mood")


class Direction(NamedTuple):
    text: str
    cue: str
    #: Whether there is a fact to get right.
    faithful: bool
    #: Whether to leave out the scene, a line of which would often be copied in place of an answer.
    stands_alone: bool = False


def script_direction(moment: Moment, listener: WorldObject, topic: Topic) -> Direction:
    """Of the scene it shows only the lines between these two, so that no third person's are answered."""
    name, values = moment.agent.name, {"listener": listener.name}
    if topic.recalled:
        text = moment.words("prompt:script-memory", memory=topic.subject, **values)
        return Direction(text, moment.words("text:cue.ask", **values), True, True)
    answers = listener is moment.asker
    values |= {"subject": you_as_i(topic.subject), "fact": you_as(name, topic.subject)}
    # A small model takes up what it read last, so the line to be answered comes after the agent's concern.
    has_a_concern = topic.purpose is Purpose.ANSWER and topic.subject
    lines = [moment.words("text:direct.concern", **values)] if has_a_concern else []
    if answers:
        bearing = (item for item in known(moment, stable=False) if item.name in _BEARS_ON_AN_ANSWER)
        lines += [you_as(name, item.text) for item in bearing]
        lines += [worded(line, name, moment.budget) for line in lines_between(moment, listener, _LINES_SHOWN)]
    key = "prompt:script-subject" if topic.purpose is Purpose.TELL else f"text:direct.{topic.purpose}"
    lines.append(moment.words(key, **values))
    cue = "speech" if topic.purpose is Purpose.TELL else topic.purpose
    return Direction("\n".join(lines), moment.words(f"text:cue.{cue}", **values), False, True)


def chat_direction(moment: Moment, listener: WorldObject, topic: Topic) -> str:
    """A model that follows instructions needs none to answer."""
    if topic.purpose is Purpose.ANSWER:
        return ""
    key = "cue.subject" if topic.purpose is Purpose.TELL else f"intend.{topic.purpose}"
    return moment.words(f"text:{key}", listener=listener.name, subject=topic.subject)
