"""Lets the residents plan, turn about, and notes what each purchase cost."""

from collections import defaultdict
from dataclasses import dataclass, field

from miniworld.rules.values.scope import read_property
from miniworld.world.goods import held, total

#: World seconds after a round in which somebody moved, and after one in which nobody did.
_BUSY, _IDLE = 60, 1800
_MOST_IDLE_ROUNDS = 100


@dataclass
class Run:
    records: list = field(default_factory=list)
    #: Each price that was paid, by the season and the ware.
    paid: dict = field(default_factory=lambda: defaultdict(list))


async def run(stage, turns, result=None):
    """Go on until the result holds so many turns."""
    world, result, idle = stage.world, result or Run(), 0
    coin = stage.world.named("Coin")[0]
    residents = [obj for obj in world.of_type("character") if obj.props.get("appetite")]
    while len(result.records) < turns and idle < _MOST_IDLE_ROUNDS:
        stage.runtime.keeper.pass_time(_IDLE if idle else _BUSY)
        idle += 1
        for resident in residents:
            purse = total(held(resident, coin))
            if len(result.records) < turns and (
                record := await stage.runtime.residents.taker.take(resident, can_think=False)
            ):
                idle = 0
                result.records.append(record)
                if record.ok and record.command.startswith("buy "):
                    key = read_property(world.root, "season"), record.command.split()[1]
                    result.paid[key].append(purse - total(held(resident, coin)))
    return result
