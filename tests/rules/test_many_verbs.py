from miniworld.rules.wiring import hooks
from tests.rules.helpers import menu, thing


async def test_among_many_verbs_few_are_tried_on_a_turn_and_each_gets_its_turn(build, monkeypatch):
    lever = '- When someone types "pull it"\n  - Add 1 to it.uses'
    stage = await build({f"items/Lever {n}.md": thing(lever, fixed="true") for n in range(12)})
    monkeypatch.setattr(hooks, "_TRIAL_BUDGET", 12)
    monkeypatch.setattr(hooks, "_FEWEST_TRIED", 4)
    offered = set()
    for _ in range(25):
        moves = menu(stage, "Cy")
        pulls = {line for line in moves if line.startswith("pull")}
        assert len(pulls) == 4 and "go north" in moves
        offered |= pulls
        await stage.do(min(pulls), "Cy")
        await stage.do("emote rests.")
    assert len(offered) == 12
    await stage.do("pull Lever 1")
    assert sum(stage[f"Lever {n}"].props.get("uses", 0) for n in range(12)) == 26
