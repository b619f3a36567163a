"""The slot bookkeeping, against a simulation of the way that Ollama chooses a slot."""

import os

import pytest

from miniworld.models.ollama.slots import Slots


class Simulation:
    def __init__(self, count):
        self.cached = [""] * count
        self.slots = Slots()
        self.holds = 0

    def call(self, owner, text):
        """Returns whether most of the prompt was cached."""
        held = self.slots.to_hold(owner, text)
        self.holds += len(held)
        busy = {self._choose(slot.text, set()) for slot in held}
        crowded = len(busy) == len(self.cached)
        at = self._choose(text, set() if crowded else busy)
        shared = len(os.path.commonprefix([self.cached[at], text]))
        self.cached[at] = text
        expected = self.slots.seat(owner, text, None, held, crowded)
        self.slots.observe(owner, len(text), expected, len(text) - shared)
        return shared > len(text) / 2

    def round(self, owners):
        return [
            self.call(owner, f"system You are {owner} . " + f"{owner} remembers. " * 50) for owner in owners
        ]

    def _choose(self, text, busy):
        free = [at for at in range(len(self.cached)) if at not in busy]
        return max(free, key=lambda at: len(os.path.commonprefix([self.cached[at], text])))


def test_agents_who_take_turns_get_a_slot_each_and_then_cost_nothing():
    server = Simulation(4)
    server.round("abcd")
    server.holds = 0
    assert server.round("abcddcba") == [True] * 8
    assert server.holds == 0
    assert all(map(server.slots.keeps, "abcd"))


def test_one_slot_is_noticed_at_the_second_agent_but_serves_one_alone():
    server = Simulation(1)
    assert server.round("aa") == [False, True]
    assert server.slots.keeps("a")
    server.round("b")
    assert not server.slots.keeps("a")
    server.round("ab" * 5)
    assert server.holds == 1
    server.round("a" * 13)
    assert server.slots.keeps("a")


def test_with_too_few_slots_most_agents_keep_theirs_and_the_others_are_told():
    server = Simulation(4)
    for _ in range(4):
        hits = server.round("abcdef")
    assert sum(hits) == 3
    assert [server.slots.keeps(owner) for owner in "abcdef"] == hits


def test_dreams_do_not_make_a_server_seem_forgetful():
    server = Simulation(4)
    for _ in range(8):
        server.round("abcd")
        assert all(map(server.slots.keeps, "abcd"))
        server.call("", "system Dream. " * 50)


@pytest.mark.parametrize("count", [4, 5])
def test_a_dream_costs_one_agent_one_miss_at_most(count):
    server = Simulation(count)
    server.round("abcd")
    server.call("", "system A dream of the sea. " * 30)
    assert sum(server.round("abcd" * 3)) >= 12 - (count == 4)


def test_agents_settle_in_again_after_the_model_was_unloaded():
    server = Simulation(4)
    server.round("abcd" * 2)
    server.cached = [""] * 4
    server.round("abcd" * 2)
    assert server.round("abcd") == [True] * 4
    server.round("abcd")
    assert all(map(server.slots.keeps, "abcd"))
