"""The sentences that rules are made of. This is a stored format: add to it, and never change it."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from miniworld.language.times import Moment, read_moment
from miniworld.rules.errors import RuleError, suggestion
from miniworld.rules.reading.expressions import LINK, NAME, QUOTED, Expression, read_expression, read_template
from miniworld.rules.reading.groups import GROUPS, Group
from miniworld.rules.reading.outline import Bullet, Outline, read_outline
from miniworld.rules.reading.phrases import has_a_blank, read_phrase
from miniworld.rules.reading.plain_typing import as_plainly_typed, with_wikilinks
from miniworld.rules.reading.spelling import folded
from miniworld.rules.reading.wordings import read_wording
from miniworld.typography import name_key
from miniworld.world.link_forms import target_of
from miniworld.world.values import read_seconds

MAX_RULES = 200
MAX_NESTING = 12
MAX_LINES = 10_000
_LONGEST_SENTENCE = 600

# What may stand in each slot of a sentence. The slot's name says how it is read.
_THING = rf"(?:{LINK}|{NAME})(?:\.{NAME})*"
_SLOTS = {
    "value": r".+",
    "amount": r"\d*d\d+|\d+|\(.+\)|" + _THING,
    "thing": _THING,
    "source": _THING,
    "place": _THING,
    "property": rf"(?:(?:{_THING})\.)?{NAME}|{_THING}\.(?:{LINK}|\([^()]+\))",
    "preference": r".+",
    "local": NAME,
    "marks": rf"`?{NAME}`?(?:(?:,? or |, ?)`?{NAME}`?)*",
    "wording": r"[^\W\d].*",
    "quotes": rf"(?:{QUOTED})(?:(?:,? or |, ?)(?:{QUOTED}))*",
    "span": r"\d[\w. ]*|second|minute|hour|day",
    "moment": r".+",
    "timer": NAME,
    "exit": rf"{QUOTED}|.+?",
    "words": r".+",
    "what": rf"something|{LINK}",
}
_EXPRESSIONS = ("value", "preference", "amount", "thing", "source", "place")
_SYNTAX = re.compile(r"<(\w+)>|[\[\]]|[^<\[\]]+")
_HEAD = re.compile(rf"(?:{LINK}|{QUOTED}|[^:])*+")
# The colons of `At 20:00` belong to the sentence.
_TIMED_HEAD = re.compile(r"(?i)\**(?:at|on|every) (?:(?<=\d):(?=\d\d)|[^:])*+")
_PROPERTY = re.compile(rf"(?:(.+)\.)?({NAME})")
_KEYED = re.compile(rf"({_THING})\.({LINK}|\(.+\))")

# Each is (kind, sentence). `[...]` is optional, and a final colon is followed by text.
_DEEDS = [
    ("enter", "enters[ it]"),
    ("leave", "leaves[ it]"),
    ("go", "goes <exit>"),
    ("take", "takes it"),
    ("drop", "drops it"),
    ("give", "gives it <what>"),
    ("show", "shows it <what>"),
    ("put", "puts <what> in it"),
    *((verb, f"{verb}s it") for verb in ("open", "close", "lock", "unlock")),
]
TRIGGERS = [
    ("verb", "When someone types <quotes>, naming one of <value>, preferably where <preference>"),
    ("verb", "When someone types <quotes>[, naming one of <value>]"),
    *((kind, f"When someone {deed}") for kind, deed in _DEEDS),
    *((f"before {kind}", f"Before someone {deed}") for kind, deed in _DEEDS),
    ("before take from", "Before someone takes <what> from it"),
    ("look", "When someone looks at it"),
    ("detail", "When someone looks at <quotes>"),
    ("hear", "When someone says <quotes>"),
    ("hear", "When someone says anything"),
    ("talk", "When someone talks to it"),
    ("ask", "When someone asks it about <quotes>"),
    ("ask", "When someone asks it about anything"),
    ("begin", "When someone begins"),
    ("ruling", "When the narrator rules <quotes>"),
    ("stir", "When the narrator stirs <quotes>"),
    ("create", "When it is created"),
    ("reflex", "Before it thinks"),
    ("turn", "Every turn"),
    ("every", "Every <span>"),
    ("first", "At first"),
    *(("at", f"{word} <moment>") for word in ("At", "On", "Every")),
    ("timer", "When <timer> runs out"),
    ("reaches", "When <property> reaches <value>"),
    ("falls", "When <property> falls to <value>"),
    ("becomes", "When <property> becomes <value>"),
    ("changes", "When <property> changes"),
    ("to", "To <wording>"),
]
STEPS = [
    ("require", "Require <value>[:]"),
    ("refuse", "Refuse:"),
    ("players only", "Players only[:]"),
    ("if", "If <value>"),
    ("otherwise", "Otherwise[ if <value>]"),
    ("pick", "Pick one"),
    ("weight", "Weight <value>"),
    ("stop", "Stop"),
    ("let", "Let <local> be <value>"),
    ("each", "For each <local> in <value>"),
    ("repeat", "Repeat <value> times"),
    ("maybe", "Now <words>, if any rule says how"),
    ("now", "Now <words>"),
    ("help", "Help:"),
    ("free", "Takes no turn"),
    ("tell others", "Tell others:"),
    ("tell", "Tell[ <thing>]:"),
    ("announce everywhere", "Announce everywhere:"),
    ("announce", "Announce[ in <place>]:"),
    ("describe", "Describe:"),
    ("describe also", "Describe also:"),
    ("goal", "Give <thing> the goal[, done when <words>]:"),
    *((verb.lower(), f"{verb} regard of <thing> for <source> by <amount>:") for verb in ("Raise", "Lower")),
    ("set profile", "Set profile of <thing>:"),
    ("add to profile", "Add to profile of <thing>:"),
    ("set", "Set <property> to <value>"),
    ("add", "Add <value> to <property>"),
    ("subtract", "Subtract <value> from <property>"),
    ("roll", "Roll <value>"),
    ("move", "Move [<amount> ]<thing>[ from <source>] to <place>"),
    ("create", "Create [<amount> ]<thing>[ in <place>]"),
    ("remove", "Remove [<amount> ]<thing>[ from <source>]"),
    *(
        (f"{verb.lower()} exit", f"{verb} exit <exit>[ of <place>]")
        for verb in ("Reveal", "Hide", "Lock", "Unlock")
    ),
    *((verb.lower(), f"{verb} <thing>") for verb in ("Reveal", "Hide", "Lock", "Unlock", "Open", "Close")),
    ("start", "Start <timer> for <span>"),
    ("cancel", "Cancel <timer>"),
    ("run", "Run[ as <thing>]:"),
    ("score", "Score <amount>[ for <words>]"),
    ("win", "Win[:]"),
    ("lose", "Lose[:]"),
]
# Wrapped text such as `— on the shelf` was no bullet before there were these, and must not become one.
_LATER_OPENERS = {
    "at",
    "on",
    "describe",
    "give",
    "raise",
    "lower",
    "to",
    "let",
    "for",
    "repeat",
    "now",
    "takes",
}
DESCRIBING = ("describe", "describe also")
LOOPS, CALLS = ("each", "repeat"), ("now", "maybe")
_BLOCKS = ("if", "otherwise", "pick", "weight", *LOOPS)
_REFLEX_STEPS = (*_BLOCKS, "require", "roll", "stop", "run", "let")


@dataclass(frozen=True, eq=False)
class Sentence:
    """A trigger or a step, with the steps under it."""

    kind: str
    line: int
    source: str
    slots: dict[str, Any] = field(default_factory=dict)
    steps: tuple["Sentence", ...] = ()
    # Why a rule cannot run. Its trigger is kept where it can be read, so that using it says why.
    mistake: RuleError | None = None
    # Whom a trigger is lent to, if it stands under a `For`.
    group: Group | None = None

    def walk(self) -> Iterator["Sentence"]:
        yield self
        for step in self.steps:
            yield from step.walk()

    def expressions(self) -> Iterator[Expression]:
        for value in self.slots.values():
            for part in value if isinstance(value, tuple) else (value,):
                if isinstance(part, Expression):
                    yield part


@lru_cache(maxsize=256)
def _pattern(sentence: str) -> re.Pattern[str]:
    def part(match: re.Match[str]) -> str:
        if match[1]:
            return f"(?P<{match[1]}>{_SLOTS[match[1]]})"
        return {"[": "(?:", "]": ")?"}.get(match[0], loosened(match[0]))

    def loosened(words: str) -> str:
        words = re.sub("regard of|profile of", r"(?:the )?\g<0>", words).replace("the goal", "(?:the|a) goal")
        return words.replace("someone", "(?:some|any)(?:one|body)")

    return re.compile(_SYNTAX.sub(part, sentence.removesuffix("[:]").removesuffix(":")), re.IGNORECASE)


def _read_moment(text: str) -> Moment:
    moment = read_moment(text)
    if moment is None:
        remedy = "Write `At 20:00`, `On 25 December at noon`, `Every Friday at 8 pm` or `Every 5 minutes`."
        raise RuleError(f"`{text}` is not a time.", remedy)
    if moment.either_half and not re.search(r"\d[:.]\d", text):
        raise RuleError(f"`{text}` could be morning or evening.", "Add `am` or `pm`, or write `20:00`.")
    return moment


def _read_slot(name: str, text: str) -> dict[str, Any]:
    value: Any = text
    if name in _EXPRESSIONS or (name == "what" and text.startswith("[[")):
        value = read_expression(text)
    elif name == "what":
        return {}
    elif name == "property" and (parts := _KEYED.fullmatch(text)):
        slots = {"owner": read_expression(parts[1]), "key": read_expression(parts[2])}
        stem = target_of(parts[2]).rpartition("/")[2]
        return slots | {name: folded(f"[[{stem}]]") if parts[2].startswith("[[") else ""}
    elif name == "marks":
        value = tuple(word.casefold() for word in re.findall(NAME, text) if word.casefold() != "or")
    elif name == "wording":
        value = read_wording(text)
    elif name == "property" and (parts := _PROPERTY.fullmatch(text)):
        return {"owner": read_expression(parts[1] or "it"), name: name_key(parts[2])}
    elif name == "quotes":
        value = tuple(" ".join(quoted[1:-1].split()) for quoted in re.findall(QUOTED, text))
        if not all(value):
            raise RuleError("There is nothing between those quotes.")
    elif name == "span":
        value = read_seconds(text if text[0].isdigit() else f"1 {text}")
        if value is None or value < 1:
            raise RuleError(
                f"`{text}` is not a time of a second or more.", "Write `30 seconds` or `2 hours`."
            )
    elif name == "moment":
        value = _read_moment(text)
    elif name in ("exit", "timer", "local"):
        value = text.strip('"“”').casefold()
    return {name: value}


def _unknown(head: str, forms: list[tuple[str, str]]) -> RuleError:
    first = head.partition(" ")[0].capitalize()
    openers = {sentence: re.split(r"\W", sentence)[0] for _, sentence in forms}
    alike = [re.sub(r"\[([^]]*)\]", r"\1", sentence) for sentence, word in openers.items() if word == first]
    if forms is TRIGGERS:
        remedy = "A rule begins with When, Before, Every, At or On, and its steps are indented under it."
        if first == "For":
            remedy = "Write `For anything with <property>`, `For everyone` or `For the world`, at the margin."
        return RuleError(f"`{head}` is not a trigger.", suggestion(head.capitalize(), alike, remedy))
    if alike:
        return RuleError(
            f"`{head}` cannot be read.", "Write " + " or ".join(f"`{form}`" for form in alike) + "."
        )
    steps = list(dict.fromkeys(openers.values()))
    return RuleError(f"`{head}` is not a step.", suggestion(first, steps, f"Steps begin {', '.join(steps)}."))


def _read_head(bullet: Bullet, forms: list[tuple[str, str]]) -> tuple[Sentence, list[Bullet]]:
    """The sentence, and the bullets under it. One step may follow a colon in place of a list."""
    bullet = replace(bullet, text=with_wikilinks(bullet.text, keep_quotes=forms is TRIGGERS))
    try:
        return _read_as_typed(bullet, forms)
    except RuleError:
        # This comes second, so that the words of a sound sentence, such as a reason to score, are kept.
        plainly = as_plainly_typed(bullet.text)
        if plainly == bullet.text:
            raise
        return _read_as_typed(replace(bullet, text=plainly), forms)


def reads_as(text: str, forms: list[tuple[str, str]]) -> bool:
    try:
        _read_head(Bullet(0, text), forms)
    except RuleError:
        return False
    return True


def _read_as_typed(bullet: Bullet, forms: list[tuple[str, str]]) -> tuple[Sentence, list[Bullet]]:
    heads = _TIMED_HEAD if forms is TRIGGERS and _TIMED_HEAD.match(bullet.text) else _HEAD
    split = heads.match(bullet.text, 0, 2 * _LONGEST_SENTENCE)
    assert split
    head, text = split[0].strip().removesuffix(".").strip("*"), bullet.text[split.end() + 1 :]
    # The colon of `**Tell:** text` stands inside the bold.
    text = text.removeprefix("*" * (len(bullet.text) - len(bullet.text.lstrip("*")))).strip()
    if len(head) > _LONGEST_SENTENCE:
        raise RuleError("That sentence is too long.", "If it is text to show, begin it with `Tell:`.")
    head = re.sub(rf"({QUOTED})|\s+", lambda match: match[1] or " ", head)
    found = ((kind, form, match) for kind, form in forms if (match := _pattern(form).fullmatch(head)))
    kind, form, match = next(found, ("", "", None))
    if match is None:
        raise _unknown(head[:80], forms)
    slots: dict[str, Any] = {}
    for name, typed in match.groupdict().items():
        slots.update(_read_slot(name, typed) if typed else {})
    for phrase in slots["quotes"] if kind == "verb" else ():
        read_phrase(phrase)
    if forms is TRIGGERS and slots.get("property") == "":
        raise RuleError(
            "A trigger cannot work out which property it waits for.", "Name it, or use a [[link]]."
        )
    if kind == "verb" and "value" in slots and not any(map(has_a_blank, slots["quotes"])):
        raise RuleError(
            "There is nothing here to name.", 'Put `something` in the words, as in "buy something".'
        )
    children = bullet.children
    if forms is not STEPS or kind in _BLOCKS:
        children = [Bullet(bullet.line, text, children)] if text else children
    elif children:
        raise RuleError(f"Nothing belongs under `{head}`.", "Line this up with it.", children[0].line)
    elif text and ":" in form:
        slots["text"] = read_template(text)
    elif text or form.endswith(":"):
        raise RuleError(f"`{head}` takes {'no text' if text else 'a colon and some text'}.")
    return Sentence(kind, bullet.line, head, slots), children


def _read_steps(parent: Sentence, bullets: list[Bullet], depth: int) -> tuple[Sentence, ...]:
    if not bullets:
        raise RuleError(f"`{parent.source}` has no steps.", "Indent them under it.", parent.line)
    if depth > MAX_NESTING:
        raise RuleError(f"Steps are nested more than {MAX_NESTING} deep.", "Split the rule.", parent.line)
    steps: list[Sentence] = []
    for bullet in bullets:
        try:
            step, children = _read_head(bullet, STEPS)
            follows_if = steps and steps[-1].kind in ("if", "otherwise") and "value" in steps[-1].slots
            if step.kind == "otherwise" and (not follows_if or parent.kind == "pick"):
                raise RuleError("`Otherwise` follows no `If`.", "Line it up with its `If`.")
            if step.kind == "weight" and parent.kind != "pick":
                raise RuleError("`Weight` belongs under `Pick one`.")
        except RuleError as error:
            error.line = bullet.line if error.line is None else error.line
            raise
        steps.append(
            replace(step, steps=_read_steps(step, children, depth + 1)) if step.kind in _BLOCKS else step
        )
    return tuple(steps)


def _require_steady_description(rule: Sentence, steps: tuple[Sentence, ...], *, by_chance: bool) -> None:
    """A description is worked out whenever it is shown, so it may not hang on dice."""
    for step in steps:
        rolls = any(each.has_chance or "roll" in each.names() for each in step.expressions())
        if step.kind in DESCRIBING and rule.kind not in ("look", "detail"):
            remedy = "Set a property here, and describe by it under `When someone looks at it`."
            raise RuleError("`Describe` belongs under `When someone looks at`.", remedy, step.line)
        if step.kind in DESCRIBING and (by_chance or rolls):
            raise RuleError("A description cannot hang on chance.", "Use `Tell:` for this.", step.line)
        _require_steady_description(rule, step.steps, by_chance=by_chance or rolls or step.kind == "pick")


def _read_rule(bullet: Bullet) -> Sentence:
    rule = Sentence("", bullet.line, bullet.text)
    try:
        rule, children = _read_head(bullet, TRIGGERS)
        steps = _read_steps(rule, children, 1)
        for step in replace(rule, kind="run", steps=steps).walk() if rule.kind == "reflex" else ():
            if step.kind not in _REFLEX_STEPS:
                raise RuleError(
                    "A reflex only chooses a command.", "Use If, Require, Pick one and Run.", step.line
                )
        _require_steady_description(rule, steps, by_chance=False)
        return replace(rule, steps=steps)
    except RuleError as error:
        # With nothing under it, `To win, be kind` is more likely a sentence than a rule.
        kind = "" if rule.kind == "to" and not bullet.children else rule.kind
        return replace(
            rule, kind=kind, mistake=RuleError(error.cause, error.remedy, error.line or bullet.line)
        )


def _grouped(bullets: list[Bullet]) -> Iterator[tuple[Bullet, Group | None]]:
    """Yield the bullet of each rule, with the `For` that it stands under."""
    for bullet in bullets:
        if (
            bullet.children
            and bullet.text.lstrip("*")[:4].lower() == "for "
            and reads_as(bullet.text, GROUPS)
        ):
            head, children = _read_head(bullet, GROUPS)
            yield from ((child, Group(head.kind, head.slots.get("marks", ()))) for child in children)
        else:
            yield bullet, None


@lru_cache(maxsize=4_096)
def _is_opener(word: str) -> bool:
    """Whether a sentence may begin with this word, or with the one that it is a misspelling of."""
    openers = {re.split(r"\W", sentence)[0].lower() for _, sentence in (*TRIGGERS, *STEPS)} - _LATER_OPENERS
    return word in openers or bool(difflib.get_close_matches(word, openers, 1, 0.75))


def outline_of(markdown: str) -> Outline:
    return read_outline(markdown, _is_opener)


@lru_cache(maxsize=16_384)
def read_rules(markdown: str) -> tuple[Sentence, ...]:
    """Never raises: a rule that cannot be read carries its mistake, and the others work."""
    if markdown.count("\n") >= MAX_LINES:
        mistake = RuleError(
            f"One file may have {MAX_LINES:,} lines of rules.", "None is used. Split them.", 0
        )
        return (Sentence("", 0, "", mistake=mistake),)
    bullets = list(_grouped(outline_of(markdown).bullets))
    rules = [replace(_read_rule(bullet), group=group) for bullet, group in bullets[:MAX_RULES]]
    for extra, _ in bullets[MAX_RULES : MAX_RULES + 1]:
        mistake = RuleError(f"One file may have {MAX_RULES} rules.", "The rest are ignored.", extra.line)
        rules.append(Sentence("", extra.line, extra.text, mistake=mistake))
    return tuple(rules)
