from dataclasses import dataclass
from typing import Literal

import pytest

from miniworld.models.protocol import ModelError
from miniworld.models.typed import ask_for
from tests.fakes import ScriptedModel
from tests.models.helpers import request
from tests.real_ollama import SMALLEST


@dataclass
class Errand:
    thing: Literal["lamp", "rope"]
    count: int


def answer(scheduler, kind, question="Which?"):
    return scheduler.submit("1", lambda seat: ask_for(seat, kind, request(question, temperature=0)))


@pytest.mark.parametrize(
    ("kind", "reply", "expected"),
    [
        (bool, '{"answer": false}', False),
        (Literal["yes", "no"], 'Certainly:\n```json\n{"answer": "no"}\n```', "no"),
        (Errand, '{"answer": {"thing": "rope", "count": 2}}', Errand("rope", 2)),
    ],
)
async def test_the_answer_has_the_type_asked_for(schedule, kind, reply, expected):
    assert await answer(schedule(ScriptedModel(reply)), kind) == expected


async def test_a_wrong_answer_is_sent_back_once_with_its_fault(schedule):
    model = ScriptedModel('{"answer": "many"}', '{"answer": 3}', "Three.", "I said three.")
    scheduler = schedule(model)
    assert await answer(scheduler, int) == 3
    assert "valid integer" in model.requests[1].messages[-1].content
    with pytest.raises(ModelError, match="no answer of the kind asked for"):
        await answer(scheduler, int)


@pytest.mark.real_model
async def test_a_real_model_gives_a_typed_answer(schedule, ollama):
    scheduler = schedule(llm="ollama", host=ollama().url, model=SMALLEST)
    assert await answer(scheduler, Literal["lamp", "rope"], "Which gives light?") in ("lamp", "rope")
