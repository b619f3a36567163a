"""The transport that a server on this machine gets when `parallel` is above 1."""

import asyncio
import threading

import pytest

from miniworld.models.protocol import ModelError
from tests.fakes import Refuse
from tests.models.helpers import ask


@pytest.fixture(params=["ollama", "openai"])
def busy(request, schedule, server):
    return schedule(llm=request.param, host=server.url.replace("//", "//me:secret@"), parallel=4)


async def test_replies_and_faults_come_through_on_one_connection(busy, server):
    server.replies += ["One", "Two", Refuse(400, "the input length exceeds the context length")]
    assert (await ask(busy)).text == "One"
    connections = set(server._connections)
    assert (await ask(busy)).text == "Two" and server._connections <= connections
    assert server.headers["Authorization"].startswith("Basic ")
    with pytest.raises(ModelError, match="did not fit"):
        await ask(busy)
    server.stop()
    with pytest.raises(ModelError, match="is not answering. Start it"):
        await ask(busy)


async def test_calls_overlap_even_where_slots_are_steered(busy, server):
    server.answer = "Hello."
    for owner in "12":
        await ask(busy, owner)
    all_in = threading.Barrier(4)
    server.answer = lambda body: f"Caller {all_in.wait(60)}."
    replies = await asyncio.gather(*(ask(busy, owner) for owner in "1234"))
    assert len({reply.text for reply in replies}) == 4
