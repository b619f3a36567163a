"""The same calls on the embedded model, one at a time and eight at a time. Are the replies the same?

    python -m benchmarks.engines.batches [--beside CHECKOUT]

The calls are those of a real run of eight residents. Each arm has a worker of its own, and the arms take
turns at every sixteen calls. `--beside` adds another checkout's worker, one call at a time. Last, a person's
question is timed on an idle model, and just after eight other calls.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import aclosing
from dataclasses import replace
from pathlib import Path
from unittest import mock

import psutil

from benchmarks.engines import eight
from miniworld.config import Config
from miniworld.models.embedded.backend import EmbeddedModel
from tests.support import open_world

NAME, ROUND = Config.embedded_model.default, 16


async def record(folder, count):
    calls, complete = [], EmbeddedModel.complete

    def noting(self, name, request, owner, on_text=None):
        calls.append((owner, request))
        return complete(self, name, request, owner, on_text)

    settings = {"llm": "embedded", "parallel": 8, "timeout": 600, "embedder": "off", "reader": "off"}
    with mock.patch.object(EmbeddedModel, "complete", noting):
        async with open_world(eight.make_world(folder), **settings) as stage:
            await stage.runtime.shoggoth.warm_up()
            async with aclosing(stage.runtime.residents.turns()) as turns:
                async for turn in turns:
                    print(f"{turn.actor}: {turn.command}", file=sys.stderr)
                    if len(calls) >= count:
                        break
    return calls[:count]


async def replay(model, calls, width):
    """An owner's calls go in order, as in a run."""
    places, owners = asyncio.Semaphore(width), defaultdict(asyncio.Lock)

    async def call(owner, request):
        async with owners[owner], places:
            return await model.complete(NAME, request, owner)

    if width == 1:
        return [await call(*each) for each in calls]
    return await asyncio.gather(*(call(*each) for each in calls))


async def question(model, asked, others):
    """Seconds until the whole reply."""
    crowd = asyncio.create_task(replay(model, others, 8))
    await asyncio.sleep(0.2)
    started = time.monotonic()
    await model.complete(NAME, replace(asked, urgent=True), "")
    seconds = time.monotonic() - started
    await crowd
    return seconds


async def measure(options, folder):
    calls = await record(folder, ROUND * options.rounds)
    arms = {"one at a time": (1, None), "batched": (8, None)}
    arms |= {"the other checkout": (1, options.beside)} if options.beside else {}
    models, replies, wall, cpu = {}, defaultdict(list), Counter(), Counter()
    for arm, (_, tree) in arms.items():
        with mock.patch.object(sys, "path", [tree, *sys.path] if tree else sys.path):
            models[arm] = EmbeddedModel(Config())
            await models[arm].prepare(NAME)
    for at in range(0, len(calls), ROUND):
        for arm in list(arms)[:: -1 if at // ROUND % 2 else 1]:
            worker = psutil.Process(models[arm].pid)
            started, used = time.monotonic(), sum(worker.cpu_times()[:2])
            replies[arm] += await replay(models[arm], calls[at : at + ROUND], arms[arm][0])
            wall[arm] += time.monotonic() - started
            cpu[arm] += sum(worker.cpu_times()[:2]) - used
            print(f"{arm}: {wall[arm]:.0f} s so far, {cpu[arm]:.0f} of CPU", file=sys.stderr)
    for arm, got in replies.items():
        read = sum(reply.prompt_tokens - reply.cached_tokens for reply in got)
        same = sum(one.text == other.text for one, other in zip(got, replies["one at a time"], strict=True))
        print(
            f"{arm}: {wall[arm] / len(got):.2f} s and {cpu[arm] / len(got):.2f} CPU s a call;",
            f"{read} tokens read, {sum(reply.output_tokens for reply in got)} written;",
            f"{psutil.Process(models[arm].pid).memory_info().rss / 1e6:.0f} MB;",
            f"{same} of {len(got)} replies the same",
        )
    model, asked = models["batched"], calls[-1][1]
    idle, busy = await question(model, asked, []), await question(model, asked, calls[:8])
    print(f"A person's question: {idle:.1f} s on an idle model, {busy:.1f} s behind eight calls")
    for model in models.values():
        await model.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--beside")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(parser.parse_args(), Path(folder) / "world"))


if __name__ == "__main__":
    main()
