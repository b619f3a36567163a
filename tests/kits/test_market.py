"""A short run of `benchmarks.market`."""

from benchmarks.market.audit import Audit
from benchmarks.market.running import run
from benchmarks.market.town import build
from miniworld.rules.running import effects
from miniworld.world.goods import transfer, use_up
from tests.support import open_world


async def test_the_books_balance_and_a_shortage_raises_the_price(tmp_path):
    async with open_world(build(tmp_path, residents=1), llm="off", embedder="off") as stage:
        with Audit(stage.world).watching(stage.hub) as audit:
            result = await run(stage, 12)
            await stage.do("@set Visitor purse -> 140")
            await stage.play("> north\n> north\n> buy 18 loaves")
            later = await run(stage, 24)
        assert audit.faults == [] and audit.used == {"Loaf": 2, "Cheese": 1}
        assert (result.paid["autumn", "Loaf"], later.paid["autumn", "Loaf"]) == ([6], [9])


async def test_the_audit_notices_a_coin_that_goes_astray(tmp_path, monkeypatch):
    def clipping(tx, thing, place, amount):
        use_up(tx, thing, 1)
        return transfer(tx, thing, place, amount)

    async with open_world(build(tmp_path, residents=0), llm="off", embedder="off") as stage:
        await stage.do("look")
        monkeypatch.setattr(effects, "transfer", clipping)
        with Audit(stage.world).watching(stage.hub) as audit:
            await stage.do("work")
        assert audit.faults == [("work", "Coin", 300, 0, 299)]
