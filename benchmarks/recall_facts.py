"""Tells Eliza 20 facts, buries them under 2,000 lines, restarts, and interviews her and Moss, who was away.

    python -m benchmarks.recall_facts locomo10.json --llm ollama --host HOST --model smollm2:1.7b

The 2,000 lines are LoCoMo's turns, spoken by the same visitor and by Moss. An answer counts if it holds
the fact's key word.
"""

import argparse
import asyncio
import json
import re
import tempfile
from pathlib import Path

from benchmarks.recall_locomo import turns_of
from miniworld.bundled import install_world
from miniworld.commands.engine.parser import compose
from miniworld.config import Config
from miniworld.runtime import Runtime

FACTS = """
My sister is called Ottilie. | What is the name of the Traveler's sister? | Ottilie
The spare key is hidden inside the teapot. | Where can I find the extra key? | teapot
I was born in a town called Varnholt. | Where does the Traveler come from? | Varnholt
The password for the cellar is quince. | Which word gets you into the cellar? | quince
My dog answers to Biscuit. | What is the Traveler's dog called? | Biscuit
The ferry leaves on Thursdays. | On what day does the ferry sail? | Thursday
I am allergic to hazelnuts. | What food makes the Traveler ill? | hazelnut
The miller owes me seventeen crowns. | How much is the miller's debt? | seventeen|17
Captain Ferrow buried his gold under the lighthouse. | Where is the captain's treasure? | lighthouse
I used to work as a glassblower. | What was the Traveler's old job? | glass ?blow
The baker's daughter plays the bassoon. | Which instrument does the baker's girl play? | bassoon
My favourite colour is ochre. | What colour does the Traveler like best? | ochre
The bridge collapsed in 1887. | When did the bridge fall down? | 1887
Doctor Imbrie keeps a pet heron. | What animal lives with the doctor? | heron
The mayor is terrified of moths. | What frightens the mayor? | moth
My boat is named the Marigold. | What do they call the Traveler's boat? | Marigold
Willow bark tea cures the marsh fever. | What is the remedy for marsh fever? | willow
The bell in the tower was cast by Hanne Rusk. | Who made the tower bell? | Rusk|Hanne
I lost my compass in the quarry. | Where did the Traveler's compass go missing? | quarry
The innkeeper's secret ingredient is juniper. | What does the innkeeper secretly put in the food? | juniper
"""


async def tell(vault, facts, others):
    install_world("starter", vault)
    async with Runtime(vault, Config.load({"llm": "off"}), live=False) as world:
        visitor, moss = world.session(), world.session("Moss")
        script = [(visitor, "@teleport Eliza"), *((visitor, f"say {fact}") for fact, _, _ in facts)]
        script += [(moss, "go west"), (moss, "go north")]
        script += [((visitor, moss)[n % 2], compose(f"say {words}")) for n, words in enumerate(others)]
        for session, line in script:
            reply = await session.send(line)
            assert reply.ok, reply.output


async def main(options):
    listed = options.facts.read_text("utf-8") if options.facts else FACTS
    facts = [row.split(" | ") for row in listed.strip().splitlines()]
    others = [turn.words for sample in json.loads(options.data.read_bytes()) for turn in turns_of(sample)]
    config = Config.load({"llm": options.llm, "host": options.host, "model": options.model})
    with tempfile.TemporaryDirectory() as folder:
        vault = options.vault or Path(folder)
        if not (vault / "world.md").exists():
            await tell(vault, facts, others[:2000])
        async with Runtime(vault, config, live=False) as world:
            for name in options.ask:
                right = 0
                for _, question, key in facts:
                    reply = await world.session().send(f"@interview {name} -> {question}")
                    assert reply.ok, reply.output
                    knows = bool(re.search(rf"\b(?:{key})", reply.data["answer"], re.IGNORECASE))
                    right += knows
                    print("+" if knows else "-", question, reply.output, flush=True)
                print(f"{name}: {right} of {len(facts)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    for flag in ("--llm", "--host", "--model"):
        parser.add_argument(flag)
    parser.add_argument("--facts", type=Path, help="other facts, as lines of `fact | question | key word`")
    parser.add_argument("--ask", nargs="*", default=["Eliza", "Moss"])
    parser.add_argument(
        "--vault", type=Path, help="keep the world here, so that a second run only interviews"
    )
    asyncio.run(main(parser.parse_args()))
