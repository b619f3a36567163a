import asyncio

from miniworld.models.protocol import ChatMessage, ModelCall, Priority


def request(text="Hello there", **fields):
    return ModelCall((ChatMessage("user", text),), **fields)


async def ask(scheduler, owner="1", *, priority=Priority.TURN, model=None, on_text=None, **fields):
    def work(seat):
        return seat.complete(request(**fields), on_text)

    return await scheduler.submit(owner, work, priority=priority, model=model)


async def until(condition, seconds=120):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.005)
