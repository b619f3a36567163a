"""Asked by name about a fact planted a few lines earlier, does an agent speak next, and give the fact?

    python -m benchmarks.minds_facts [--model smollm2:360m | --embedded]

The cases are model-written. Who states the fact, who is asked and how many lines lie between all vary.
"""

import argparse
import asyncio
import re
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.minds_world import PAST, fill_histories, make_world
from tests.real_ollama import RealOllama
from tests.support import open_world

CASES = """
The wedding is on Saturday. | which day is the wedding? | saturday
I left my umbrella at the station. | where did I leave my umbrella? | station
My horse is called Juniper. | what is my horse's name? | juniper
The password for the cellar is marmalade. | what is the cellar password? | marmalade
A room here costs twelve crowns a night. | how much does a room cost? | twelve|12
The doctor lives above the bakery. | where can I find the doctor? | bakery
I am allergic to walnuts. | what food makes me ill? | walnut
The bridge at Harwick has collapsed. | what happened to the bridge? | collaps|fell|fallen
Old Mrs Penhallow won the raffle. | who won the raffle? | penhallow
The last coach leaves at seven. | when does the last coach go? | seven|7
My grandmother was a lighthouse keeper. | what did my grandmother do for a living? | lighthouse
The new curtains are going to be yellow. | what colour will the curtains be? | yellow
There are fourteen steps down to the spring. | how many steps lead to the spring? | fourteen|14
I come from a village called Tarnmouth. | do you remember where I am from? | tarnmouth
The mayor is afraid of geese. | what frightens the mayor? | geese|goose
The spare key is inside the teapot. | where is the spare key kept? | teapot
We are having mushroom pie for supper. | what is for supper? | mushroom
The school is shut because of the measles. | why is the school closed? | measles
I play the accordion. | which instrument do I play? | accordion
The parcel came from Portugal. | where did the parcel come from? | portugal
Captain Ferris buried his medals under the oak. | who buried the medals? | ferris
The comet will return in March. | when will we see the comet again? | march
My daughter is nine years old. | how old is my daughter? | nine|9
The blacksmith wants to buy a goat. | what does the blacksmith want? | goat
The choir meets in the old granary. | tell me where the choir meets. | granary
A fox took two of the hens last night. | what took the hens? | fox
The ring is made of silver. | is the ring gold or silver? | silver
The postman broke his ankle on the ice. | how did the postman get hurt? | ankle|ice
I am travelling to Edinburgh to sell a painting. | where am I going? | edinburgh
The red bottle holds vinegar, not wine. | what is in the red bottle? | vinegar
"""
AGENTS = ("Eliza", "Barnaby", "Moss", "Wren")
PERSON = "The Traveler"


async def measure(cases, settings):
    chatter = [row.split(": ", 1) for row in PAST.strip().splitlines()]
    spoke = knew = 0
    with tempfile.TemporaryDirectory() as folder:
        async with open_world(make_world(Path(folder, "world")), seed=1, **settings) as stage:
            await stage.runtime.shoggoth.warm_up()
            await stage.do("north", PERSON)
            await fill_histories(stage)
            for number, (fact, question, answer) in enumerate(cases):
                asked, other = AGENTS[number % 4], AGENTS[(number + 1) % 4]
                own = re.search(r"\b(I|My)\b", fact) or number % 2
                await stage.do(f"say {fact}", PERSON if own else other)
                for offset in range(2 + number % 4):
                    name, words = chatter[(5 * number + offset) % len(chatter)]
                    await stage.do(f"say {words}", name)
                await stage.do(f"say {asked}, {question}", PERSON)
                record = await stage.runtime.residents.step(stage[asked])
                speech = record.ok and record.command.startswith(("say ", "talk "))
                right = speech and bool(re.search(rf"\b(?:{answer})", record.command, re.IGNORECASE))
                spoke, knew = spoke + speech, knew + right
                print("ok  " if right else "MISS", f"{asked}, {question} => {record.command}", flush=True)
    print(f"Spoke next: {spoke} of {len(cases)}. Gave the fact: {knew} of {len(cases)}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default="smollm2:360m")
    parser.add_argument("--embedded", action="store_true")
    parser.add_argument("--cases", type=Path, help="a file of other cases: fact | question | pattern")
    arguments = parser.parse_args()
    text = arguments.cases.read_text("utf-8") if arguments.cases else CASES
    with ExitStack() as servers:
        settings = {"llm": "embedded"}
        if not arguments.embedded:
            server = servers.enter_context(RealOllama([arguments.model], slots=4))
            settings = {"llm": "ollama", "host": server.url, "model": arguments.model}
        asyncio.run(measure([row.split(" | ") for row in text.strip().splitlines()], settings))


if __name__ == "__main__":
    main()
