"""A model whose reply depends on nothing but the request, and which gives residents plenty to do."""

import hashlib
import json
import random
import re
from dataclasses import dataclass

from tests.fakes import matching, sentence

REASONS = ("to be friendly", "to learn more", "to pass the time", "to find some quiet", "to the desk")
# Moves that are seldom offered are taken when they are, and talk is what leads to them.
LEANINGS = {"form an opinion": 100, "make a plan": 10, "speak to": 4}


@dataclass(frozen=True)
class ScriptedMind:
    """As the `answer` of a `FakeServer`. It speaks of these places, people and times of day."""

    places: tuple[str, ...]
    people: tuple[str, ...]
    times: tuple[str, ...]

    def __call__(self, body):
        dice = random.Random(hashlib.sha256(json.dumps(body, sort_keys=True).encode()).digest())
        prompt = body.get("prompt") or "\n".join(message["content"] for message in body["messages"])
        schema = body.get("format") or body.get("response_format", {}).get("json_schema", {}).get("schema")
        if dice.random() < 0.04:
            return dice.choice(("", "As an AI, I cannot.", '{"move": "fly', "go nowhere | to be lost"))
        if schema and "pattern" in schema:
            return self.script(dice, prompt, schema["pattern"])
        if schema:
            return self.chat(dice, prompt, schema["properties"])
        if "a command, a bar" in prompt:
            return self.free(dice, prompt)
        return sentence(dice)

    def script(self, dice, prompt, pattern):
        text = matching(pattern, dice)
        if text.startswith("I will "):
            text = f"{text.partition(', because')[0]}, because I want {dice.choice(REASONS)}.\n"
        elif found := re.fullmatch(r'(?s)[^"]*(" .* hopes) to .*', text):
            cue = prompt.strip('"\n').rpartition("\n")[2]
            wanted = f"{self.words(dice, prompt, cue)}{found[1]} {dice.choice(REASONS)}.\n"
            text = wanted if re.fullmatch(pattern, wanted) else text
        return f'"{text}"'

    def chat(self, dice, prompt, properties):
        moves = properties["move"]["enum"]
        weights = [
            next((weight for start, weight in LEANINGS.items() if move.startswith(start)), 1)
            for move in moves
        ]
        (move,) = dice.choices(moves, weights)
        reply = {"move": move, "words": self.words(dice, prompt, move), "reason": dice.choice(REASONS)}
        return json.dumps({key: reply[key] for key in properties})

    def free(self, dice, prompt):
        person = dice.choice(self.people)
        verb = dice.choice(
            ("say", "say", "say", f"talk to {person} ->", f"whisper {person}", f"@regard {person} ->")
            + ("plan", "note", "think", "emote", "recall", "go", "go", "go", "take")
        )
        if verb == "go":
            words = dice.choice(("north", "south", "east", "west", "up", "down"))
        else:
            words = "kettle" if verb == "take" else self.words(dice, prompt, verb)
        return dice.choice(("{}", "{}", "Sure!\n`{}`")).format(f"{verb} {words} | {dice.choice(REASONS)}")

    def words(self, dice, prompt, cue):
        """What to write for the move or cue."""
        place, person, time = (dice.choice(each) for each in (self.places, self.people, self.times))
        feeling = dice.choice(("I trust {}.", "I am fond of {}.", "I am wary of {}.")).format(person)
        if re.search(r"regard|opinion", cue):
            return feeling
        if re.search(r"\bplan\b", cue):
            return dice.choice((f"Meet {person} in {place} at {time}.", sentence(dice)))
        if cue in ("note", "write a note"):
            return f"About {person} -> {sentence(dice)}"
        if cue in ("emote", "do something small"):
            return dice.choice(("shrugs.", "hums a tune.", "taps one foot."))
        news = re.findall(r"(?:You have heard this|you want to pass it on): (.+)", prompt)
        if news and dice.random() < 0.8:
            return (re.findall(r'"([^"]+)"', news[-1]) or news)[-1]
        spoken = re.findall(r'"([A-Z][^"\n]+[.!?])"', prompt)
        kinds = {
            f"There is a {dice.choice(('party', 'dance', 'concert'))} in {place} at {time}.": 2,
            f"The dance in {place} is cancelled.": 0.3,
            f"{person} found {dice.randint(2, 40)} coins in {place}.": 1,
            f"{person}, where is the {sentence(dice).split()[1]}?": 3,
            feeling: 1,
            dice.choice(("Yes, I agree.", "Thank you.", "Indeed.")): 3,
            spoken[-1] if spoken else "Hello.": 2,
            sentence(dice): 8,
        }
        return dice.choices(list(kinds), list(kinds.values()))[0]
