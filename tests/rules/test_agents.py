import asyncio

import pytest

from tests.rules.conftest import BASE
from tests.rules.helpers import menu, thing
from tests.support import open_world, write_files

MODEL = {"llm": "embedded", "model": "HuggingFaceTB/SmolLM2-135M-Instruct", "seed": 1}
VERB = '- When someone types "ring it"\n  - Add 1 to rings\n  - Tell: You ring the bell.'


@pytest.mark.real_model
async def test_an_agent_uses_a_verb_added_while_the_world_runs(tmp_path):
    write_files(tmp_path, {**BASE, "rooms/Hall.md": "A hall.", "items/Bell.md": thing(fixed="true")})
    async with open_world(tmp_path, **MODEL) as stage, asyncio.timeout(600):
        async for record in stage.runtime.residents.turns():
            if record.turn == 1:
                write_files(tmp_path, {"items/Bell.md": thing(VERB, fixed="true")})
                while "ring Bell" not in menu(stage, "Cy"):
                    await asyncio.sleep(0.05)
            if record.command == "ring Bell" or record.turn == 40:
                break
        assert (record.command, record.source, record.ok) == ("ring Bell", "model", True)
        assert record.calls > 0
        assert stage["Bell"].props == {"rings": 1}
