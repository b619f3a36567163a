"""Tries the readings of one command in turn, until the world understands one."""

import re
from collections.abc import Callable, Iterator, Sequence

from miniworld.commands import requests
from miniworld.commands.dialogue import acting, advice, speech
from miniworld.commands.dialogue.going import close_at_hand, route_meant
from miniworld.commands.dialogue.parts import Origin, Part, listed, takes_free_text
from miniworld.commands.dialogue.phrasings import forms, questions, tidied
from miniworld.commands.dialogue.pronouns import PRONOUN, Told, with_listener_named, with_names
from miniworld.commands.dialogue.questions import Question, what_is_missing, which_one
from miniworld.commands.dialogue.reported import SPEAKING, as_direct_speech
from miniworld.commands.dialogue.wordings import own_wording
from miniworld.commands.engine.deeds import CATCH_ALL, Verb
from miniworld.commands.engine.inputs import LINE, Outcome, match_command
from miniworld.commands.engine.item_matching import matches, not_held
from miniworld.commands.engine.loose_matching import PREPOSITIONS, noun_phrase
from miniworld.commands.engine.matching import best_matches, company
from miniworld.commands.engine.parser import MAX_LINE, compose, parse, split_reason
from miniworld.commands.engine.refusals import (
    Ambiguous,
    Forbidden,
    Incomplete,
    NotFound,
    Unclear,
    UnknownVerb,
)
from miniworld.commands.engine.registry import Command, Registry
from miniworld.commands.engine.rights import Right
from miniworld.commands.engine.scenery import scenery
from miniworld.commands.everyday.standard import has_form
from miniworld.commands.everyday.vocabulary import SOCIAL, names_in
from miniworld.commands.looking.scenes import COULD_TRY
from miniworld.commands.social import addressee
from miniworld.errors import Refusal, UserError
from miniworld.language import lexicon
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach
from miniworld.world.transaction import Input, Transaction

Apply = Callable[[str], Outcome]

#: A longer line can be speech, and is not looked through for commands.
LONGEST_COMMANDS = 500
_ADDRESSING = ("talk", "ask", "tell", "whisper")
_IN_PUBLIC = ("say", "talk", "emote")
_ACTED = re.compile(r"(?i)(?:[/!]?me|/em(?:ote)?) (.+)|\*([^*]+)\*")
_ASKS_WHO = re.compile(r"(?i)(?:is|are|am|was|were|else|can|could|will|would|should|all) ")
_ASKS_WHERE = re.compile(r"(?i)(?:was|were|did|had|(?:are|do|have|will) you) \w")
_OF_ONESELF = re.compile(r"(?i)(?:i|i['’]\w+|im|let me)\b")
_FOLLOWS_A_SOCIAL = re.compile(rf"(?i)(?:{'|'.join(PREPOSITIONS)})\b(?! loud| of)|.*\b(?:me|you|us)\b")


class Reading:
    """One command's way from its wording to an outcome. Only an accepted attempt leaves a trace."""

    def __init__(
        self,
        registry: Registry,
        actor: WorldObject,
        part: Part,
        apply: Apply,
        history: Sequence[Told],
        is_narrated: bool,
    ) -> None:
        self.is_narrated = is_narrated
        self.registry, self.actor, self.part = registry, actor, part
        self.apply, self._history = apply, history
        self.body, self.reason = split_reason(part.line)
        self._tried: dict[str, Outcome] = {}
        #: The commands that it turned out to hold besides, and what it asks back.
        self.more: list[Part] = []
        self.question: Question | None = None

    def attempt(self, body: str) -> Outcome:
        if body not in self._tried:
            line = self.part.line if body == self.body else compose(body, self.reason)
            if len(line) > MAX_LINE:
                return self.refuse(f"That line is too long; the limit is {MAX_LINE:,} characters.")
            command = self.registry.find(parse(line).verb)
            # Doors keep guests from these by the line as it was sent.
            if (
                command
                and Right.HOST in command.rights
                and (body, self.part.origin) != (self.body, Origin.TYPED)
            ):
                return self.refuse(f"{command.name} works only when it is typed by itself.")
            if command and body != self.body and (withheld := self._withheld(command)):
                return self.refuse(withheld)
            if (
                self.is_narrated
                and not self.command_of(body)
                and acting.has_a_stock_reply(self.registry, self.actor, line)
            ):
                return self.for_the_narrator()
            self._tried[body] = self.apply(line)
        return self._tried[body]

    def for_the_narrator(self) -> Outcome:
        if len(self.body) > LONGEST_COMMANDS:
            return self.refuse(f"That is too long for an action; the limit is {LONGEST_COMMANDS} characters.")
        if withheld := self._withheld(self.registry.commands["emote"]):
            return self.refuse(withheld)
        outcome = self.refuse("")
        outcome.refusal = None
        outcome.tx.requests.append(
            requests.Narrate(self.actor.id, acting.action_in(self.actor, self.body, self._history))
        )
        return outcome

    def _withheld(self, command: Command) -> str:
        """Say why a guess may not be spoken or acted out, as `quietly tell Moss …` may not."""
        if command.name not in _IN_PUBLIC or self.registry.find(parse(self.part.line).verb):
            return ""
        name = speech.private_command_like(self.registry, self.body.lstrip("/"))
        return advice.not_spoken(name) if name and name != "@" else ""

    def already_tried(self, outcome: Outcome) -> None:
        self._tried[self.body] = outcome

    def refuse(self, text: str, cause: UserError | None = None) -> Outcome:
        world = self.actor.world
        tx = Transaction(world, Input(LINE, world.clock, actor=self.actor.id, line=self.part.line[:MAX_LINE]))
        return Outcome(tx, refusal=text, cause=cause)

    def command_of(self, body: str) -> Command | None:
        found = match_command(self.registry, self.actor, *parse(compose(body))[:2])
        return found[0] if found else None

    # The line as it stands

    def as_typed(self) -> Outcome | None:
        """Give the outcome if the line is a command as it stands, and needs no other reading."""
        verb, args, _ = parse(self.part.line)
        command = self.command_of(self.body)
        if command is None:
            return None
        if not isinstance(command, Verb) and not self.registry.is_built_in(command):
            return self.attempt(self.body)
        if verb in ("tell", "ask") and speech.is_set_phrase(self.body):
            return None
        if self._is_a_question(self.body):
            return None
        sharpened = self._sharpened(self.body)
        if sharpened != self.body:
            # A world's verb may have the pronoun among its own words.
            is_no_worse = not isinstance(command, Verb) or isinstance(self.command_of(sharpened), Verb)
            if is_no_worse and _is_settled(outcome := self.attempt(sharpened)):
                return outcome
            if not isinstance(command, Verb):
                return None
        if verb in self.registry.yielding and not isinstance(command, Verb) and command.name != "go":
            return self.attempt(self.body) if takes_free_text(command) else None
        outcome = self.attempt(self.body)
        is_final = isinstance(command, Verb) or (takes_free_text(command) and command.name != "talk")
        is_final = is_final or isinstance(outcome.cause, Forbidden)
        return outcome if outcome.ok or is_final or not self._may_reread(command) else None

    def _is_a_question(self, body: str) -> bool:
        """Tell `who are you` or `where were you` from `who Moss`; the engine takes each for a name."""
        verb, args, _ = parse(compose(body))
        if verb == "where":
            return bool(_ASKS_WHERE.match(args) and company(self.actor))
        if verb != "who" or not args or matches(args, self.actor.world.all_with(Thinker)):
            return False
        first, _, rest = args.partition(" ")
        has_a_verb = _ASKS_WHO.match(args) or lexicon.is_third_person(first) or lexicon.is_past(first)
        return bool(rest and has_a_verb) or "?" in args

    def _may_reread(self, command: Command) -> bool:
        return command.role == "player" and Right.HOST not in command.rights and command.name[0] != "@"

    def _sharpened(self, body: str) -> str:
        """Put in names for pronouns, and direct speech for reported."""
        verb, args, _ = parse(compose(body))
        command = self.command_of(body)
        if verb in _ADDRESSING:
            args = with_names(self.actor, args, self._history, listener_only=True)
            args = args if verb == "whisper" else with_listener_named(self.actor, args)
        elif PRONOUN.search(args) and (command is None or _names_things(command)):
            args = with_names(self.actor, args, self._history, listener_only=False)
        if verb in SPEAKING and body[0].isalpha() and (direct := as_direct_speech(self.actor, verb, args)):
            return direct
        return body if args == parse(compose(body)).args else f"{verb} {args}"

    # Other readings

    def _readings(self, wordings: Sequence[str]) -> Iterator[list[Part]]:
        """Go through them, the world's own verbs first and the standard verbs last."""
        actor, registry = self.actor, self.registry
        for form in wordings:
            command = self.command_of(form)
            if not (command and takes_free_text(command)) and (lines := listed(actor, form)):
                yield [Part(line, Origin.LISTED) for line in lines]
        for form in wordings:
            if own := own_wording(registry, actor, form):
                yield [Part(own)]
        standard = [form for form in wordings if not self.command_of(form)]
        for form in wordings:
            if form not in standard:
                yield [Part(form)]
            verb, args, _ = parse(compose(form))
            if verb == "go" and (route := route_meant(actor, args)):
                yield [Part(f"go {way}", Origin.WALKED, room.id) for room, way in route]
            elif verb == "go" and (near := close_at_hand(actor, args)):
                yield [Part(near)]
        if not _ACTED.fullmatch(self.body):  # `*sits by the fire*` is better in its own words.
            yield from (
                [Part(form)] for form in standard if parse(compose(form)).verb in names_in(actor.world)
            )

    def reread(self, wordings: Sequence[str]) -> Outcome | None:
        """Give the first reading that is accepted, or else the most telling refusal, if there is any."""
        wordings = list(dict.fromkeys(map(self._sharpened, wordings)))
        refused: list[Outcome] = []
        try:
            for first, *more in self._readings(wordings):
                if first.origin is Origin.LISTED:
                    first = first._replace(
                        line=own_wording(self.registry, self.actor, first.line) or first.line
                    )
                outcome = self.attempt(first.line)
                is_the_worlds = isinstance(self.command_of(first.line), Verb)
                is_the_worlds = is_the_worlds or isinstance(outcome.cause, Forbidden)
                if outcome.ok and first.line.startswith("think ") and _OF_ONESELF.match(self.body):
                    outcome.tx.output.append(self.actor.world.text("text:think.unheard.note"))
                if outcome.ok or is_the_worlds or first.origin is not Origin.TYPED:
                    self.more = [part._replace(line=compose(part.line)) for part in more]
                    self.part = self.part._replace(origin=first.origin) if more else self.part
                    return outcome
                refused.append(outcome)
        except Refusal as refusal:
            return self.refuse(str(refusal), refusal)
        return min(refused, key=lambda outcome: self._vagueness(outcome, wordings), default=None)

    def _vagueness(self, outcome: Outcome, wordings: Sequence[str]) -> tuple[int, int]:
        """Rank a refusal by how much of the line it had understood, and then by how little was rewritten."""
        cause, body = outcome.cause, split_reason(outcome.tx.input.line)[0]
        rewriting = wordings.index(body) if body in wordings else 0
        if not isinstance(cause, Unclear) or isinstance(cause, Ambiguous):
            return int(parse(outcome.tx.input.line).verb in ("where", "help")) * 9, rewriting
        if isinstance(cause, NotFound):
            return 1 if noun_phrase(cause.words) else 3, rewriting
        return 2 if isinstance(cause, Incomplete) else 4, rewriting

    def as_command(self) -> Outcome | None:
        body, actor = self.body, self.actor
        is_set = speech.is_set_phrase(body) and self.part.origin is Origin.TYPED
        if is_set and company(actor):
            return None
        asks = body.endswith("?") and company(actor)
        asked = questions(actor, body)
        if is_set:
            outcome = self.reread(asked)
            return outcome if outcome and outcome.ok else None
        return self.reread(
            asked if asks else [form for form in forms(actor, body) if form in asked or self._may_mean(form)]
        )

    def _may_mean(self, form: str) -> bool:
        """Keep guesses from building and managing, and `I quit` or `I plan to stay` from being commands."""
        command = self.registry.find(parse(compose(form)).verb)
        if command is None or not self._may_reread(command):
            return command is None or (Right.HOST in command.rights and not _OF_ONESELF.match(self.body))
        if self._is_a_question(form):
            return False
        return not _OF_ONESELF.match(self.body) or Right.BY_RULES in command.rights or command.name == "think"

    def as_name(self) -> Outcome | None:
        """Read a name by itself as looking at that thing, turning to that person or going there."""
        actor, words = self.actor, tidied(self.body)
        if len(words) < 3 or not 0 < len(noun_phrase(words)) < 4 or speech.is_set_phrase(words):
            return None
        if len(best_matches(words, company(actor), exact=True)) == 1:
            return None if self.body.endswith(("?", "!")) else self.attempt(f"talk to {words}")
        if matches(words, in_reach(actor), exact=True):
            return self.attempt(f"examine {words}")
        if speech.reads_as_speech(self.body) and not words.casefold().startswith("the "):
            return None
        outcome = self.reread([f"go to {words}"]) if len(words) > 3 else None
        if outcome and outcome.ok:
            return outcome
        prose = scenery(actor, words)
        is_all_there = prose and noun_phrase(prose.name) == noun_phrase(words) and not lexicon.is_base(words)
        return self.attempt(f"examine {words}") if is_all_there else None

    def as_gesture(self) -> Outcome | None:
        """Read `*waves*`, `/me bows` or `smile to myself` as an emote."""
        if acted := _ACTED.fullmatch(self.body):
            action = acted[1] or acted[2]
            is_an_action = self.body[0] in "/!*" or lexicon.is_third_person(action.split()[0].lower())
        else:
            verb, _, rest = tidied(self.body).partition(" ")
            verb = next(iter(lexicon.lemmas(verb.lower())), verb)
            is_social = names_in(self.actor.world).get(verb) == SOCIAL and has_form(
                self.actor.world, verb, "alone"
            )
            action = f"{lexicon.third_person(verb)} {rest}"
            is_an_action = is_social and bool(rest) and not _FOLLOWS_A_SOCIAL.match(rest)
            is_an_action = is_an_action and not advice.absent(self.actor, rest) and verb != "greet"
        if not is_an_action or speech.private_command_like(self.registry, action):
            return None
        return self.attempt(f"emote {action.strip()}{'.' * action.strip()[-1:].isalnum()}")

    def as_anything(self, refused: Outcome | None) -> Outcome | None:
        """Give a line that names no command to a rule for `"..."`, unless it may be private."""
        line = f"{CATCH_ALL} {self.body}"
        if (refused and not isinstance(refused.cause, UnknownVerb)) or not self.command_of(line):
            return None
        if self.command_of(self.body) or speech.private_command_like(self.registry, self.body):
            return None
        outcome = self.attempt(line)
        return outcome if _is_settled(outcome) else None

    def as_speech(self, refused: Outcome | None) -> Outcome | None:
        """Say the line aloud, if it reads as speech and can be nothing private."""
        actor, body, others = self.actor, self.body, company(self.actor)
        called = speech.called_first(body, others)
        if called and refused and not called[1]:
            called = None
        called_last = addressee(actor, body) if "," in body and not refused else None
        is_plain = bool(called or called_last) or speech.is_set_phrase(body) or speech.is_question(body)
        if not is_plain and not (Thinker(actor).is_person and self._is_a_remark(refused)):
            return None
        is_misaddressed = parse(self.part.line).verb in _ADDRESSING and not speech.is_set_phrase(body)
        if is_misaddressed or not body[:1].isalpha() or speech.private_command_like(self.registry, body):
            return None
        listener = called[0] if called else others[0] if len(others) == 1 else called_last
        outcome = self.attempt(f"talk to #{listener.id} -> {body}" if listener else f"say {body}")
        if outcome.ok and not others and len(outcome.tx.output) == 1:
            outcome.tx.output.append(actor.world.text("text:say.alone.note"))
        return outcome

    def _is_a_remark(self, refused: Outcome | None) -> bool:
        body = self.body
        if (
            company(self.actor)
            and speech.is_put_to_a_hearer(body)
            and lexicon.classes(body.split()[0].lower())
        ):
            return True
        if refused is None or not isinstance(refused.cause, NotFound | Incomplete):
            verb = parse(self.part.line).verb
            return speech.reads_as_speech(body) and (verb == "i" or not self.registry.find(verb))
        # `I take the lamp` is an order though there is no lamp, and `I feel tired` is none.
        verb = tidied(body).partition(" ")[0].casefold()
        is_an_order = (self.registry.find(verb) or verb == "grab") and isinstance(refused.cause, NotFound)
        is_under_way = verb.endswith("ing") and not lexicon.is_base(verb)
        return bool(_OF_ONESELF.match(body) or is_under_way) and not is_an_order

    # Refusing helpfully

    def explained(self, outcome: Outcome) -> Outcome:
        """Reword a refusal of the wording, and keep any question that it asks."""
        registry, actor = self.registry, self.actor
        if not isinstance(outcome.cause, Unclear):
            if outcome.refusal and (hint := advice.what_else(registry, actor, outcome.tx.input.line)):
                outcome.refusal += f" {hint}"
            return outcome
        line = outcome.tx.input.line
        cause, body = outcome.cause, split_reason(line)[0]
        verb, args, _ = parse(line)
        question: Question | None = None
        if isinstance(cause, Ambiguous):
            question = which_one(str(cause), compose(body), cause.options)
        elif isinstance(cause, NotFound) and PRONOUN.fullmatch(cause.words):
            before, _, after = body.rpartition(cause.words)
            question = Question(f'What do you mean by "{cause.words}"?', before, after)
        elif isinstance(cause, NotFound):
            away = advice.absent(actor, cause.words)
            question = (
                Question(away) if away else advice.mended_noun(registry, actor, body, cause.words, str(cause))
            )
        elif isinstance(cause, Incomplete):
            question = what_is_missing(registry, actor, line)
            if not question and verb[0] != "@" and (away := advice.absent(actor, args)):
                question = Question(away)
            elif not question and verb in ("put", "give", "show") and noun_phrase(args):
                question = Question(str(not_held(args)))
        if not question and registry.find(verb):
            question = advice.unspoken(registry, actor, self.body) or Question(outcome.output)
        question = question or advice.mended_verb(registry, actor, self.body)
        question = question or advice.unspoken(registry, actor, self.body)
        if question is None:
            question = Question(advice.no_such_verb(registry, actor, tidied(self.body) or self.body))
        self.question = question
        refusal = self.refuse(question.text, cause)
        refusal.tx.input = refusal.tx.input._replace(line=line)
        is_a_dead_end = not (question.before or question.suggestion or registry.find(verb))
        if is_a_dead_end and COULD_TRY not in question.text and len(self.body) <= LONGEST_COMMANDS:
            refusal.tx.requests.append(requests.Suggest(actor.id, self.body, question.suggest))
        return refusal


def _names_things(command: Command) -> bool:
    names = isinstance(command, Verb) or re.search("<thing>|<someone>|<character>", command.usage)
    return bool(names) and not takes_free_text(command)


def _is_settled(outcome: Outcome) -> bool:
    return outcome.ok or not isinstance(outcome.cause, Unclear) or isinstance(outcome.cause, Ambiguous)
