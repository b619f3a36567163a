"""One sender's side of the talk with the parser: what `it` is, what `again` repeats, what was asked back.

None of that reaches the journal. Each command that comes of a line is an input of its own, in plain words,
so it passes every check by itself and a replay needs nothing from here.
"""

import re
from collections import deque
from collections.abc import Callable, Sequence

from miniworld.commands.dialogue import acting, advice, speech
from miniworld.commands.dialogue.parts import Origin, Part, chained, means_again, takes_free_text
from miniworld.commands.dialogue.pronouns import Told
from miniworld.commands.dialogue.questions import Question
from miniworld.commands.dialogue.reading import LONGEST_COMMANDS, Apply, Reading
from miniworld.commands.engine.inputs import Outcome
from miniworld.commands.engine.matching import company
from miniworld.commands.engine.parser import MAX_LINE, compose, parse, split_reason
from miniworld.commands.engine.refusals import Unclear
from miniworld.commands.engine.registry import Registry
from miniworld.commands.everyday.vocabulary import names_in
from miniworld.commands.social import addressee
from miniworld.errors import Refusal
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject

_REMEMBERED = 8  # commands
_MAY_BE_A_PRONOUN = re.compile(r"(?i)\b(?:it|him|her|th(?:em|at|is|ese|ose))\b")
# The engine would accept some lines with these verbs, and misread them.
_OFTEN_MISREAD = frozenset(("ask", "tell", "talk", "who"))
_VERBATIM = frozenset(("emote", "pose", "think", "note"))


class Dialogue:
    def __init__(self, has_narrator: Callable[[], bool] = lambda: False) -> None:
        self._has_narrator = has_narrator
        self._history: deque[Told] = deque(maxlen=_REMEMBERED)
        self._lines = 0
        self._question: Question | None = None

    def step(
        self, registry: Registry, actor: WorldObject, parts: Sequence[Part], apply: Apply
    ) -> tuple[Outcome, Sequence[Part]]:
        """Carry out the first command that the parts hold, and give those that remain."""
        part, rest = parts[0], parts[1:]
        self._lines += part.origin is Origin.TYPED
        asked, self._question = self._question, None
        outcome = None
        if len(part.line) > MAX_LINE:
            return apply(part.line), ()
        if part.origin is Origin.TYPED and not asked and _is_safe_as_typed(registry, actor, part.line):
            outcome = apply(part.line)
        if outcome is None or not outcome.ok:
            reading = Reading(registry, actor, part, apply, self._history, self._has_narrator())
            if outcome:
                reading.already_tried(outcome)
            outcome, rest = self._read(reading, rest, asked)
        line = outcome.tx.input.line
        # `go back` and `go forward` mean another way each time.
        is_relative = line is not part.line and not rest and not asked and line.startswith("go ")
        is_relative = is_relative and not means_again(part.line)
        self._history.append(Told(self._lines, outcome, part.line if is_relative else line))
        return outcome, rest

    def _read(
        self, reading: Reading, rest: Sequence[Part], asked: Question | None
    ) -> tuple[Outcome, Sequence[Part]]:
        try:
            found = self._answer(reading, asked) if asked else None
            found = found or self._understand(reading)
        except Refusal as refusal:
            found = reading.refuse(str(refusal), refusal)
        if isinstance(found, list):
            first, *more = found
            again = Reading(
                reading.registry, reading.actor, first, reading.apply, self._history, self._has_narrator()
            )
            return self._read(again, [*more, *rest], None)
        outcome, rest = reading.explained(found), [*reading.more, *rest]
        if question := reading.question:
            if Thinker(reading.actor).is_person or not question.is_open:
                self._question = question
            if question.before:
                question.rest, rest = rest, []
        if outcome.ok or (rest and reading.part.origin is rest[0].origin is Origin.LISTED):
            return outcome, self._still_sensible(reading.actor, outcome, rest)
        if undone := [part.line for part in rest if part.origin is Origin.CHAINED]:
            outcome.refusal = (
                f"{outcome.refusal}\nNot done: {', '.join(f'`{line[:40]}`' for line in undone)}."
            )
        return outcome, ()

    def _still_sensible(self, actor: WorldObject, outcome: Outcome, rest: Sequence[Part]) -> Sequence[Part]:
        if rest and rest[0].room is not None and (actor.room is None or actor.room.id != rest[0].room):
            outcome.tx.output.append("You are not where you expected to be, and stop.")
            return ()
        return () if outcome.tx.data.get("quit") else rest

    def _answer(self, reading: Reading, asked: Question) -> Outcome | list[Part] | None:
        if (asked.before or asked.suggestion) and asked.is_declined_by(reading.body):
            outcome = reading.refuse("")
            outcome.refusal = None
            outcome.tx.output.append("Very well.")
            return outcome
        if asked.is_open and self._is_no_answer(reading, asked):
            return None
        body = asked.answered(reading.registry, reading.actor, reading.body) if reading.body else None
        return [Part(compose(body, reading.reason), Origin.CHAINED), *asked.rest] if body else None

    def _is_no_answer(self, reading: Reading, asked: Question) -> bool:
        """Tell a command from the words to say, whisper or think, which may begin like one."""
        body, command = reading.body, reading.command_of(reading.body)
        is_public = parse(asked.before).verb not in ("whisper", "think")
        if not body[:1].isalnum() or (is_public and speech.private_command_like(reading.registry, body)):
            return True
        if command is None:
            return False
        return is_public or takes_free_text(command) or not isinstance(reading.attempt(body).cause, Unclear)

    def _understand(self, reading: Reading) -> Outcome | list[Part]:
        """Give the outcome, or the commands to read in its place."""
        registry, actor, body = reading.registry, reading.actor, reading.body
        is_whole = reading.part.origin is Origin.TYPED
        if not body or reading.part.origin is Origin.WALKED:
            return reading.attempt(body)
        if outcome := reading.as_typed():
            return outcome
        if means_again(body):
            sent = (told.line for told in reversed(self._history))
            last = next((line for line in sent if not means_again(split_reason(line)[0])), None)
            if last is None:
                raise Refusal("There is nothing to do again.")
            return [Part(last, Origin.CHAINED)]
        called = speech.called_first(body, company(actor))
        is_addressed = (called and called[1]) or ("," in body and addressee(actor, body))
        refused = None
        if len(body) <= LONGEST_COMMANDS and not (is_whole and is_addressed):
            if not speech.is_set_phrase(body) and (lines := chained(registry, actor, body)):
                reasons = [reading.reason, *[""] * len(lines)]
                return [Part(compose(*each), Origin.CHAINED) for each in zip(lines, reasons, strict=False)]
            refused = reading.as_command()
            if refused and (refused.ok or not isinstance(refused.cause, Unclear)):
                return refused
            if outcome := reading.as_gesture() or (None if refused else reading.as_name()):
                return outcome
        if is_whole and not refused and (away := advice.calls_the_absent(actor, body)):
            raise Refusal(away)
        is_mistyped = not refused and not called and advice.is_mistyped(registry, actor, body)
        # With nobody to hear it, a line is sooner meant for the world's catch-all than as speech.
        if not company(actor) and (outcome := reading.as_anything(refused)):
            return outcome
        is_an_action = reading.is_narrated and acting.is_an_action(registry, actor, body, refused)
        if is_whole and not is_mistyped and not is_an_action and (outcome := reading.as_speech(refused)):
            return outcome
        outcome = reading.as_anything(refused) or (reading.for_the_narrator() if is_an_action else refused)
        return outcome or reading.attempt(body)


def _is_safe_as_typed(registry: Registry, actor: WorldObject, line: str) -> bool:
    """Tell cheaply that if the engine accepts the line, it has not misread it."""
    verb, args, _ = parse(line)
    if verb == "say":
        return "to " not in args
    if verb in _VERBATIM:
        return True
    if verb in _OFTEN_MISREAD or verb in registry.yielding or (args and _MAY_BE_A_PRONOUN.search(args)):
        return False
    return verb not in names_in(actor.world) or registry.find(verb) is not None
