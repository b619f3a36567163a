import sys

from miniworld.minds import policies
from tests.support import write_files

PACER = """
    from miniworld.minds.policy import Decision, policy

    @policy("pacer", order=50)
    async def pace(observed, means):
        if observed.agent.name == "Bo":
            return Decision(f"go {observed.seen['exits'][-1]['name']} | restless")
"""


async def test_a_policy_is_one_new_file(play, tmp_path, monkeypatch, request):
    write_files(tmp_path, {"more/pacer.py": PACER})
    monkeypatch.setattr(policies, "__path__", [*policies.__path__, str(tmp_path / "more")])
    request.addfinalizer(lambda: sys.modules.pop(f"{policies.__name__}.pacer"))
    async with play() as stage:
        tried = await stage.do("@try Bo")
        records = await stage.take(8)
    assert tried.startswith("Bo would: go east\nBecause: restless")
    paced = [(each.source, each.command, each.reason, each.calls) for each in records if each.actor == "Bo"]
    assert paced[:2] == [("pacer", "go east", "restless", 0), ("pacer", "go west", "restless", 0)]
    assert {each.source for each in records if each.actor == "Ada"} <= {"model", "route"}
