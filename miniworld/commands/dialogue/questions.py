"""Questions back, when a noun is missing or unclear, and the short answers that they take."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from miniworld.commands.dialogue.parts import Part, begins_like_a_command
from miniworld.commands.dialogue.speech import reads_as_speech
from miniworld.commands.engine.item_matching import matches
from miniworld.commands.engine.loose_matching import content_words, name_words, place_in_list
from miniworld.commands.engine.matching import company, exit_called, plain, unpunctuated
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.registry import Registry
from miniworld.commands.everyday.standard import has_form
from miniworld.commands.everyday.vocabulary import names_in
from miniworld.world.goods import named
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exposed_in, in_reach
from miniworld.world.text import listing

_YES = ("y", "yes", "yeah", "yep", "yes please", "ok", "sure")
_NO = ("no", "nope", "nothing", "neither", "none", "never mind", "nevermind", "cancel", "nobody")
_SLOT = re.compile(r"<(thing|someone|exit|text|thought|action|words)>")
_FREE = ("text", "thought", "action", "words")
_LONGEST_NAME = 8  # words


@dataclass(slots=True)
class Question:
    """The answer goes between `before` and `after`."""

    text: str = ""
    before: str = ""
    after: str = ""
    options: Sequence[WorldObject | str] = ()
    #: Whether any words will do, as for what to whisper.
    is_open: bool = False
    #: The line that a `yes` stands for.
    suggestion: str = ""
    #: What the line had still to do.
    rest: Sequence[Part] = ()

    def suggest(self, line: str) -> None:
        self.suggestion = line

    def is_declined_by(self, body: str) -> bool:
        return not self.is_open and unpunctuated(body).casefold() in _NO

    def answered(self, registry: Registry, actor: WorldObject, body: str) -> str | None:
        """Give the whole line, or None if this is no answer."""
        words = unpunctuated(body)
        if self.suggestion or not self.before:
            return self.suggestion if self.suggestion and words.casefold() in _YES else None
        if self.is_open:
            return f"{self.before}{body}{self.after}"
        last = self.before.split()[-1]
        words = re.sub(rf"(?i)^{re.escape(last)} (?=.)", "", words) if last in ("to", "in", "with") else words
        filling = self._chosen(words) if self.options else self._noun(registry, actor, words)
        return f"{self.before}{filling}{self.after}" if filling else None

    def _chosen(self, words: str) -> str:
        options, index = self.options, place_in_list(words)
        if words.casefold() in ("both", "all", "all of them", "both of them"):
            chosen = options
        elif index is not None:
            chosen = options[index:][:1]
        else:
            wanted = set(content_words(re.sub(r"(?i) one$", "", words)))
            things = [option for option in options if isinstance(option, WorldObject)]
            chosen = (
                [way for way in options if isinstance(way, str) and wanted <= set(content_words(way))]
                or matches(words, things, exact=True)
                or [thing for thing in things if wanted <= name_words(thing)]
                or [
                    thing
                    for thing in things
                    if wanted <= {*name_words(thing), *content_words(thing.description)}
                ]
            )
            if not wanted or len(chosen) != 1:
                return words if wanted and chosen else ""
        return " and ".join(option if isinstance(option, str) else f"#{option.id}" for option in chosen)

    def _noun(self, registry: Registry, actor: WorldObject, words: str) -> str:
        if matches(words, in_reach(actor), exact=True) and not exit_called(actor, words):
            return words
        if begins_like_a_command(registry, actor, words):
            return ""
        is_a_name = len(words.split()) < 4 and plain(words) != words.casefold()
        return words if is_a_name or matches(words, in_reach(actor)) or not reads_as_speech(words) else ""


def which_one(text: str, line: str, options: Sequence[WorldObject | str]) -> Question:
    """Find the words of the line that fit all of the options, for the answer to replace."""
    things = [option for option in options if isinstance(option, WorldObject)]
    verb, args, _ = parse(line)
    if not things:
        return Question(text, f"{verb} ", "", options)
    spans = [found.span() for found in re.finditer(r"[^\s,:]+", args)][: 3 * _LONGEST_NAME]
    for length in range(_LONGEST_NAME, 0, -1):
        for (start, _), (_, end) in zip(spans, spans[length - 1 :], strict=False):
            if len(matches(args[start:end], things)) == len(things):
                return Question(text, f"{verb} {args[:start]}", args[end:], options)
    return Question(text)


def _usage_of(registry: Registry, actor: WorldObject, verb: str) -> tuple[str, str] | None:
    if command := registry.find(verb):
        return (command.name, command.usage) if command.name[0] != "@" else None
    if near := registry.verbs_near(actor, verb):
        usages = {entry.usage for entry in near}
        return verb, usages.pop() if len(usages) == 1 and _SLOT.search(near[0].usage) else "<thing>"
    if verb in names_in(actor.world):
        return verb, "<thing>" if has_form(actor.world, verb, "thing") else "<someone>"
    return None


def what_is_missing(registry: Registry, actor: WorldObject, line: str) -> Question | None:
    """Ask for the next part of the command's usage."""
    verb, args, _ = parse(line)
    name, usage = _usage_of(registry, actor, verb) or ("", "")
    usage = re.sub(r" ?\[.*", "", usage)
    if not _SLOT.search(usage) or "<title>" in usage:
        return None
    first, *later = _SLOT.finditer(usage)
    lead = f"{name} {usage[: first.start()]}"
    if not args:
        asking = {"someone": "Whom", "exit": "Where"}.get(first[1], "What")
        tail = "" if later else usage[first.end() :]
        text = f"{asking} do you want to {lead.strip()}{' to' * (name == 'whisper')}{tail}?"
        return Question(text, lead, tail, is_open=first[1] in _FREE)
    words = re.sub(r"(?i)^(?:to|with) | (?:to|in|on)$|\s*(?:->|[,:])$", "", args)
    given = matches(words, exposed_in(actor)) if first[1] == "thing" else []
    given = given or matches(words, in_reach(actor))
    if not later or not given:
        return None
    if given[1:]:
        return which_one(
            f"Which one do you mean: {listing((obj.label for obj in given[:6]), 'or')}?", line, given
        )
    obj, second = given[0], later[0]
    joint = usage[first.end() : second.start()]
    if second[1] in _FREE:
        text = f"What do you want to {name} to {named(obj)}?"
        return Question(text, f"{lead}#{obj.id} {'-> ' * (name == 'whisper')}", is_open=True)
    if second[1] == "someone" and obj in company(actor):
        return Question(f"What do you want to {name}{joint}{obj.name}?", lead, f"{joint}#{obj.id}")
    asking = "Whom" if second[1] == "someone" else "What"
    return Question(f"{asking} do you want to {lead}{named(obj)}{joint.rstrip()}?", f"{lead}#{obj.id}{joint}")
