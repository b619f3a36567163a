"""Seconds that Ollama spends reading prompts when four agents take turns, with and without slot keeping.

python -m benchmarks.slots
"""

import argparse
import asyncio
import random
import statistics
import time

from miniworld.config import Config
from miniworld.models.ollama.server import OllamaServer
from miniworld.models.protocol import ChatMessage, ModelCall
from tests.fakes import sentence
from tests.real_ollama import SOURCES, RealOllama

AGENTS = ("Ada", "Bram", "Cora", "Dev")


async def measure(model, rounds, kept_url, plain_url):
    backends = {"kept": OllamaServer(kept_url, Config()), "plain": OllamaServer(plain_url, Config())}
    dice = random.Random(0)
    histories = {name: [sentence(dice) for _ in range(45)] for name in AGENTS}
    seconds = {arm: [] for arm in backends}
    for backend in backends.values():
        await backend.prepare(model)
    for _ in range(rounds):
        for name, history in histories.items():
            history += [sentence(dice), sentence(dice)]
            messages = (ChatMessage("system", f"You are {name}."), ChatMessage("user", "\n".join(history)))
            for arm, backend in backends.items():
                started = time.perf_counter()
                # A call with no owner is sent as any client would send it.
                owner = name if arm == "kept" else ""
                reply = await backend.complete(model, ModelCall(messages, max_tokens=16), owner)
                seconds[arm].append((reply.prompt_seconds, time.perf_counter() - started))
    print(f"{model}, four slots, prompts of up to {reply.prompt_tokens} tokens; means")
    print("| Slots | First call | Later calls | Of which reading |\n|---|---|---|---|")
    for arm, backend in backends.items():
        first = statistics.mean(whole for _, whole in seconds[arm][: len(AGENTS)])
        reading, whole = map(statistics.mean, zip(*seconds[arm][len(AGENTS) :], strict=True))
        print(f"| {arm} | {first:.2f} s | {whole:.2f} s | {reading:.2f} s |")
        await backend.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=SOURCES, default="smollm2:360m")
    parser.add_argument("--rounds", type=int, default=4)
    options = parser.parse_args()
    with RealOllama([options.model], slots=4) as one, RealOllama([options.model], slots=4) as other:
        asyncio.run(measure(options.model, options.rounds, one.url, other.url))


if __name__ == "__main__":
    main()
