"""Scores deeds: the line is spoken, the resident takes her turns, and the world is inspected.

Only she takes turns. A case ends early once she has nothing in hand, which can only lose her a success.
"""

from benchmarks.requests.worlds import PLAYER, RESIDENT
from miniworld.minds.understanding.likeness import is_mentioned
from miniworld.world.beliefs.recollection import beliefs_of
from miniworld.world.components.item import Item
from miniworld.world.components.memory import Memories
from miniworld.world.goods import held, total
from miniworld.world.pursuits import all_pursuits

MOST_TURNS = 16
#: Her answer, and the turn after it.
_AFTER_A_REMARK = 2


class Trial:
    def __init__(self, stage):
        self.stage, self.resident, self.player = stage, stage[RESIDENT], stage[PLAYER]
        self.story = []

    async def turn(self):
        record = await self.stage.runtime.residents.step(self.resident)
        self.story.append(record.command or record.error if record else "-")

    async def say(self, line):
        await self.stage.do(f"talk {RESIDENT} -> {line}")
        await self.turn()

    async def comes_along(self, way):
        await self.stage.do(f"go {way}")
        if self.resident.room is not self.player.room:
            await self.turn()
        return self.resident.room is self.player.room

    def kind(self, name):
        return min(self.stage.world.named(name), key=lambda obj: "prototype" in obj.fields)

    def places(self):
        return {obj.id: (obj.location, dict(obj.props)) for obj in self.stage.world.all_with(Item)}

    def has_acted_on(self, remark, before):
        """Tell whether she promised or gave anything, or changed a thing that the remark names.

        What she does with other things on her free turn is her own affair.
        """
        changed = (self.stage.world.get(id) for id, now in self.places().items() if before.get(id) != now)
        deeds = {memory.act.verb for memory in Memories(self.resident).recent if memory.act}
        return bool(deeds & {"promise", "give"}) or any(is_mentioned(obj.name, remark) for obj in changed)

    def holds(self, outcome, first, second="", amount="1"):
        subject = self.kind(first)
        match outcome:
            case "has":
                return total(held(subject, self.kind(second))) == int(amount)
            case "in":
                return subject.location is self.kind(second)
            case "at":
                return self.resident.room is subject
            case "used":
                return subject.props.get("used")
            case "found":
                return subject.id in beliefs_of(self.resident).perceived
        heard = (memory for memory in Memories(subject).recent if memory.source == self.resident.id)
        return any(second in memory.words.lower() for memory in heard)

    async def play(self, case):
        before = self.places()
        await self.say(case.lines[0])
        match case.outcome:
            case "nothing":
                for _ in range(_AFTER_A_REMARK - 1):
                    await self.turn()
                return not self.has_acted_on(case.lines[0], before)
            case "follows":
                return await self.comes_along("north") and await self.comes_along("up")
            case "stays":
                if not await self.comes_along("north"):
                    return False
                await self.say(case.lines[1])
                return not await self.comes_along("up")
            case "lacks":
                had_agreed = bool(all_pursuits(self.resident))
                await self.say(case.lines[1])
                return had_agreed and not all_pursuits(self.resident) and self.places() == before
        while not (is_done := self.holds(case.outcome, *case.parts)):
            if len(self.story) >= MOST_TURNS or not all_pursuits(self.resident):
                break
            await self.turn()
        return is_done


async def judge(stage, case):
    """Give whether the case came out right, and the resident's commands."""
    trial = Trial(stage)
    return await trial.play(case), " / ".join(trial.story)
