"""Which requests share a pass, with a network that only notes them."""

import pytest

from miniworld.models.embedded.batch import MOST_ROWS, Batch, Piece


class Stage:
    def __init__(self, fails=""):
        self.passes, self.fails, self.calls, self.ends = [], fails, [], {}
        self.batch = Batch(self.run)

    def run(self, pieces):
        self.passes.append("".join(piece.owner for piece in pieces))
        if self.passes[-1] == self.fails:
            raise MemoryError
        return [piece.owner for piece in pieces]

    def begin(self, owner, reads=1, writes=2, rows=1, shares=True):
        def call():
            for writing in [False] * reads + [True] * writes:
                piece = Piece(owner, None, 0, [0] * rows, writing, shares and writing)
                assert (yield from self.batch.logits(piece)) == owner

        self.calls.append((owner, steps := call()))
        next(steps)
        return steps

    def play(self, until=None):
        """Takes the calls in turn, as the worker does."""
        while self.calls and len(self.passes) != until:
            owner, steps = self.calls.pop(0)
            try:
                next(steps)
                self.calls.append((owner, steps))
            except (StopIteration, MemoryError) as end:
                self.ends[owner] = type(end)
        return ["".join(sorted(owners)) for owners in self.passes]


def test_prompts_are_read_first_and_a_latecomer_joins_the_writers():
    stage = Stage()
    stage.begin("a", writes=3)
    stage.begin("b", writes=3)
    stage.play(until=3)
    stage.begin("c")
    assert stage.play() == ["a", "b", "ab", "c", "abc", "abc"]


def test_a_persons_call_sets_the_batch_aside_even_in_the_middle_of_a_prompt():
    stage = Stage()
    stage.begin("a", reads=2)
    stage.begin("b", reads=0)
    stage.play(until=1)
    stage.batch.urgent.add("p")
    stage.begin("p")
    assert stage.play() == ["a", "p", "p", "p", "a", "ab", "ab"]


@pytest.mark.parametrize(
    ("odd", "passes"), [({"shares": False}, ["ac", "b"]), ({"rows": MOST_ROWS}, ["ac", "b"])]
)
def test_a_piece_that_may_not_share_or_does_not_fit_has_the_next_pass(odd, passes):
    stage = Stage()
    for owner in "abc":
        stage.begin(owner, reads=0, writes=2, **(odd if owner == "b" else {}))
    assert stage.play() == passes * 2


def test_a_failed_pass_fails_its_own_calls_and_a_cancelled_call_holds_nobody_up():
    stage = Stage(fails="b")
    cancelled = stage.begin("a")
    stage.begin("b")
    stage.begin("c")
    stage.play(until=1)
    cancelled.close()
    assert stage.play() == ["a", "b", "c", "c", "c"]
    assert (stage.ends["b"], stage.ends["c"]) == (MemoryError, StopIteration)
