"""Plays a scene in Concordia, for `beside_concordia`, which runs this file with Concordia's own Python.

The prefabs are those of Concordia's tutorial: `basic` entities under the `generic` game master. Each line
written to stdout is a question for the parent, which embeds texts and reads the server's meter.
"""

import json
import sys
import threading
import urllib.request
from itertools import count

import numpy
from concordia.environment.engines import sequential
from concordia.language_model import language_model
from concordia.prefabs.entity import basic
from concordia.prefabs.game_master import generic
from concordia.prefabs.simulation.generic import Simulation
from concordia.typing import entity, prefab

#: Concordia allows thousands, which a small model would fill with repeats.
MOST_TOKENS = 128
_parent, _asking = sys.stdout, threading.Lock()


def ask(**question):
    with _asking:
        print(json.dumps(question), file=_parent, flush=True)
        return json.loads(sys.stdin.readline())


class LlamaServer(language_model.LanguageModel):
    """Unlike Concordia's own clients it adds no instructions, and a choice always takes one call."""

    def __init__(self, url):
        self._url, self._seeds = url, count(1)
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def sample_text(self, prompt, *, max_tokens=MOST_TOKENS, terminators=(), temperature=0.5, **_):
        limits = {"n_predict": min(max_tokens, MOST_TOKENS), "stop": list(terminators)}
        return self._complete(prompt.rstrip(" "), temperature=temperature, **limits).strip()

    def sample_choice(self, prompt, responses, **_):
        chosen = self._complete(prompt, grammar="root ::= " + " | ".join(map(json.dumps, responses)))
        return responses.index(chosen), chosen, {}

    def _complete(self, prompt, **fields):
        body = json.dumps({"prompt": prompt, "seed": next(self._seeds), **fields}).encode()
        with self._opener.open(f"{self._url}/completion", body) as answer:
            return json.load(answer)["content"]


class Metered(sequential.Sequential):
    """Tells the parent whose work has just ended, and plays on where a small model would end the scene."""

    def __init__(self, actions):
        super().__init__()
        self._left = actions

    def terminate(self, game_master, verbose=False):
        if self._left:
            super().terminate(game_master, verbose)
        return not self._left

    def next_acting(self, game_master, entities, **options):
        try:
            actor, spec = super().next_acting(game_master, entities, **options)
        except (RuntimeError, IndexError, ValueError):  # The model did not write a well-formed action spec.
            name = game_master.get_component("__next_acting__").get_currently_active_player()
            actor, spec = next(each for each in entities if each.name == name), entity.DEFAULT_ACTION_SPEC
        ask(ended="game master")
        return actor, spec

    def resolve(self, game_master, putative_event, verbose=False):
        ask(ended="actor")
        super().resolve(game_master, putative_event, verbose)
        ask(ended="game master", action=putative_event)
        self._left -= 1


def main():
    sys.stdout = sys.stderr
    scene = json.loads(sys.stdin.readline())
    instances = [
        prefab.InstanceConfig("basic", prefab.Role.ENTITY, {"name": name, "goal": each["goal"]})
        for name, each in scene["cast"].items()
    ]
    instances.append(prefab.InstanceConfig("generic", prefab.Role.GAME_MASTER, {"name": "default rules"}))
    prefabs = {"basic": basic.Entity(), "generic": generic.GameMaster()}
    simulation = Simulation(
        prefab.Config(prefabs=prefabs, instances=instances),
        LlamaServer(scene["url"]),
        lambda text: numpy.array(ask(embed=text)),
        Metered(scene["actions"]),
    )
    for resident in simulation.get_entities():
        for memory in scene["cast"][resident.name]["memories"]:
            resident.observe(memory)
    simulation.play(scene["premise"], scene["actions"], return_html_log=False)


if __name__ == "__main__":
    main()
