"""An agent that lives outside the world: it answers whoever speaks to it, with a model of your own.

MINIWORLD_KEY=mw_... python examples/remote_agent.py http://127.0.0.1:4280 gemma3:4b
"""

import asyncio
import os
import sys

import ollama

import miniworld


async def live(url: str, model: str) -> None:
    mind = ollama.AsyncClient(timeout=120)
    async with miniworld.connect(url, os.environ["MINIWORLD_KEY"]) as me:
        here = await me.send("look")
        persona = f"You are {here.actor}. Answer in one short sentence. Around you:\n{here.output}"
        talk = []
        async for event in me.events():
            if event["kind"] == "say" and event["to_me"]:
                talk.append({"role": "user", "content": event["text"]})
                prompt = [{"role": "system", "content": persona}, *talk[-10:]]
                answer = (await mind.chat(model, prompt, options={"num_predict": 60})).message.content
                talk.append({"role": "assistant", "content": answer})
                # A bare bar would begin the line's private reason.
                await me.send(f"talk to #{event['actor_id']} -> " + answer.replace("|", r"\|"))


asyncio.run(live(*sys.argv[1:]))
