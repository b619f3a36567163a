import json
import re

import httpx
import pytest

from miniworld.models.ollama.templates import SAMPLE, family_layout, own_layout
from miniworld.models.protocol import ModelError
from tests.fakes.server import GO_TEMPLATE
from tests.models.helpers import ask
from tests.real_llama_server import CONTEXT
from tests.support import open_world

pytestmark = pytest.mark.real_model


async def test_it_tells_what_it_runs_and_a_resident_answers_by_prefill_and_pattern(llama_server, starter):
    async with open_world(starter, llm="openai", host=llama_server, seed=1) as stage:
        shoggoth = stage.runtime.shoggoth
        await stage.do("north")
        await stage.do("say Hello, Eliza.")
        record = await stage.runtime.residents.step(stage["Eliza"])
        request = record.attempts[-1].prompt.request
        assert record.ok and record.command.startswith("say ") and request.prefill and request.regex

        model = shoggoth.model_for("")
        assert (round(model.billions, 3), model.context_tokens) == (0.135, CONTEXT)
        assert (model.regex, model.schema, model.thinking, model.tools) == (True, True, False, False)
        spoken = await ask(shoggoth, prefill='Ada says,\n"', regex='(Yes|No)[.!]"\n', stop=("\n",))
        assert re.fullmatch('(Yes|No)[.!]"', spoken.text)
        door = {"type": "object", "properties": {"door": {"enum": ["north"]}}}
        chosen = await ask(shoggoth, schema=door, temperature=0, max_tokens=16)
        assert json.loads(chosen.text) == {"door": "north"}
        counted = await ask(shoggoth, prefill="1, 2, 3, 4,", max_tokens=2, temperature=0, top_tokens=3)
        assert counted.text == " 5" and counted.cut_off and len(counted.first_tokens) == 3
        with pytest.raises(ModelError, match="did not fit"):
            await ask(shoggoth, text="word " * CONTEXT)


def test_the_prompt_that_we_write_for_ollamas_raw_route_is_llama_servers_own(llama_server):
    with httpx.Client(base_url=llama_server, trust_env=False) as client:
        template = client.get("props").json()["chat_template"]
        theirs = client.post("apply-template", json={"messages": list(map(vars, SAMPLE))}).json()["prompt"]
    assert own_layout(template, "")(SAMPLE) == family_layout(GO_TEMPLATE)(SAMPLE) == theirs
