"""Random replies that fit a constraint, and a scripted back end in process."""

import asyncio
import json
import random
import re._parser
from collections import deque
from dataclasses import replace

from miniworld.models import drafts
from miniworld.models.protocol import Completion, Installed, Model

WORDS = """
amber anchor apple arch autumn barley basket bell bird boat book bread bridge brook candle cellar chalk
clock cloud copper door dusk ember fern field flint fog gate glass harbour hearth hill honey ink ivy
kettle ladder lamp leaf letter linen map meadow mill moon needle oak orchard path pebble pond rain reed
river rope salt seed shadow snow stair stone thyme tide tower wheel willow window winter wool
"""


def sentence(dice):
    return " ".join(dice.sample(WORDS.split(), 6)).capitalize() + "."


def matching(pattern, dice):
    """A random text that matches a plain regular expression, with words where any text would do."""

    def allows(kind, value, char):
        if kind == "IN":
            negated = str(value[0][0]) == "NEGATE"
            return any(allows(str(k), v, char) for k, v in value) != negated
        if kind == "RANGE":
            return value[0] <= ord(char) <= value[1]
        return {"LITERAL": value == ord(char), "NOT_LITERAL": value != ord(char), "ANY": True}.get(
            kind, False
        )

    def write(parts):
        return "".join(part(str(kind), value) for kind, value in parts)

    def part(kind, value):
        if kind == "LITERAL":
            return chr(value)
        if kind == "SUBPATTERN":
            return write(value[-1])
        if kind == "BRANCH":
            return write(dice.choice(value[1]))
        if kind in ("MAX_REPEAT", "MIN_REPEAT"):
            least, most, inner = value
            if most > 8 and len(inner) == 1 and all(allows(str(inner[0][0]), inner[0][1], c) for c in "a z"):
                return sentence(dice).lower()[:-1].ljust(least, "a")[:most]
            return "".join(write(inner) for _ in range(dice.randint(least, min(most, least + 2))))
        options = [c for c in "ABCDEabcde12345.!?, " if allows(kind, value, c)]
        options = options or [chr(n) for n in range(0x2FFF) if kind != "AT" and allows(kind, value, chr(n))]
        return dice.choice(options) if options else ""

    return write(re._parser.parse(pattern))


def instance(schema, dice):
    """A random value that fits a plain JSON schema."""
    if "const" in schema or "enum" in schema:
        return dice.choice(schema.get("enum") or [schema["const"]])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return instance(dice.choice(options), dice)
    if "properties" in schema:
        return {key: instance(inner, dice) for key, inner in schema["properties"].items()}
    if "pattern" in schema:
        return matching(schema["pattern"], dice)
    if schema.get("type") == "array":
        return [instance(schema.get("items", {}), dice) for _ in range(schema.get("minItems", 1))]
    plain = {"integer": schema.get("minimum", 1), "number": schema.get("minimum", 1), "boolean": True}
    return plain.get(schema.get("type"), sentence(dice)[: schema.get("maxLength")])


def unscripted(regex, schema, dice):
    """A random reply that obeys a request's constraint."""
    if regex:
        return matching(regex, dice)
    if schema and "pattern" in schema:  # Ollama writes a pattern's text between quotes, unescaped.
        return f'"{matching(schema["pattern"], dice)}"'
    return json.dumps(instance(schema, dice)) if schema else sentence(dice)


class Script:
    """Gives `replies` in order, and after them random replies that obey the request's constraint.

    A reply is a text, an exception to raise, or a function of the request that returns one of those.
    `answer` is a reply that is given for ever.
    """

    def __init__(self, replies, answer):
        self.replies = deque(replies)
        self.answer = answer
        #: The latest requests.
        self.requests = deque(maxlen=1000)
        self._dice = random.Random(0)

    def next_reply(self, request, regex, schema, seed):
        self.requests.append(request)
        reply = self.replies.popleft() if self.replies else self.answer
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, Exception):
            raise reply
        if reply is not None:
            return reply
        return unscripted(regex, schema, self._dice if seed is None else random.Random(seed))


class ScriptedModel(Script):
    """A back end in process: `await shoggoth.reconnect([ScriptedModel("a reply")])`.

    Clear `gate` to make calls wait until it is set. Further keywords are fields of `Model`.
    """

    kind = "ollama"

    def __init__(self, *replies, answer=None, models=("scripted",), label="The scripted model", **abilities):
        super().__init__(replies, answer)
        self.label = label
        self.models = list(models)
        self.abilities = {"regex": True, "billions": 0.4} | abilities
        self.owners = deque(maxlen=1000)
        #: An error for every call to raise, the health check included.
        self.down = None
        self.gate = asyncio.Event()
        self.gate.set()

    async def installed(self):
        if self.down:
            raise self.down.again()
        return [Installed(name) for name in self.models]

    async def prepare(self, name):
        return replace(Model(self.kind, name), **self.abilities)

    async def complete(self, name, request, owner, on_text=None):
        self.owners.append(owner)
        await asyncio.sleep(0)
        await self.gate.wait()
        await self.installed()
        draft = drafts.StreamedText(request, on_text)
        draft.add(self.next_reply(request, request.regex, request.schema, request.seed))
        return drafts.answered(request, draft.completed(Completion("", name)))

    def keeps_prompt(self, name, owner):
        return self.abilities.get("keeps_prompts", True)

    def cache_note(self, name):
        return ""

    async def close(self):
        pass
