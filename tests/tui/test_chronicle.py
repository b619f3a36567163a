from tests.chronicle.lodge import LODGE, RUMOUR
from tests.support import open_world, write_files
from tests.tui.helpers import sitting_at


async def test_it_greets_a_return_and_each_sentence_opens_onto_its_events(tmp_path):
    async with open_world(write_files(tmp_path, LODGE)) as lodge:
        await lodge.play(RUMOUR.replace("somewhere", "[b]here[/b]"))
        async with sitting_at(lodge.session(), (100, 30)) as desk:
            await desk.sees("While you were away")
            desk.press("f9")
            await desk.sees(
                "Friday 5 June 2026", "A word from Ada gets about", "[b]here[/b]", "09:00:30 Yard"
            )
            await desk.click("In Hall")
            await desk.sees("09:00:10 Hall  Ada says to Tom")
            assert not desk.shows("09:00:30 Yard")
            desk.press("down")
            await desk.sees("09:00:30 Yard  Tom says to Una")
            desk.press("p")
            await desk.sees("Ada ━━▶ Tom +3", "│   └─▶ Una")
            desk.press("w")
            await desk.sees("Wrote chronicle/2026-06-05.md")
            desk.press("right")
            await desk.sees("The story so far")
            await desk.go_back()
