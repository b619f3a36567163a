"""The two designs that agents are measured against.

Original: the profile, the command list with three examples, the room, a sliding window of 24 memories, and a
free-text reply. Constrained: the same, with a JSON schema of the legal moves. Neither does anything about the
server's prompt cache.
"""

import json
import time

from miniworld.commands.engine.parser import compose
from miniworld.commands.looking.scenes import describe_scene, scene
from miniworld.models.protocol import ChatMessage, ModelCall, Priority
from miniworld.world.components.thinker import Thinker

WINDOW = 24
COMMANDS = (
    *("look", "go", "say", "emote", "examine", "think", "dream", "note", "recall", "who", "where", "help"),
    *("@my-profile", "@my-description", "@set-profile", "@set-description"),
)
FREE_TEXT = """Reply with one line: command args | reason. For example:
say Hello there! | Trying to make a connection
go north | Looking for somewhere quiet
examine Moss | Curious about them"""
IN_JSON = 'Reply with JSON: {"command": "...", "text": "what you say or do, if anything", "reason": "..."}'


def request_for(hub, agent, constrained):
    commands = [hub.registry.find(name) for name in COMMANDS]
    listed = "\n".join(f"{command.synopsis} - {command.summary}" for command in commands if command)
    system = f"{Thinker(agent).profile}\n\nCommands:\n{listed}\n\n{IN_JSON if constrained else FREE_TEXT}"
    memories = "\n".join(memory.text for memory in list(hub.world.recent[agent.id])[-WINDOW:])
    user = f"{describe_scene(scene(agent))}\n\nRecent memories:\n{memories}\n\nWhat do you do?"
    messages = (ChatMessage("system", system), ChatMessage("user", user))
    if not constrained:
        return ModelCall(messages, stop=("\n",), max_tokens=100), {}
    moves = {move.line.strip(" ->"): move for _, move in hub.registry.moves_of(agent)}
    fields = {"command": {"enum": list(moves)}, "text": {"type": "string"}, "reason": {"type": "string"}}
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    return ModelCall(messages, schema=schema, max_tokens=150), moves


def line_in(text, moves):
    if not moves:
        return text.strip()
    try:
        reply = json.loads(text)
    except ValueError:
        return ""
    move = moves[reply["command"]]
    return compose(move.line + (reply["text"] if move.writes else ""), reply["reason"])


async def take_turn(runtime, agent, constrained):
    started = time.monotonic()
    request, moves = request_for(runtime.hub, agent, constrained)
    # An idle job is the one kind that is given no slot or cache of its own.
    reply = await runtime.shoggoth.submit(
        "baseline", lambda seat: seat.complete(request), priority=Priority.IDLE
    )
    line, room = line_in(reply.text, moves), agent.room.name
    outcome = runtime.keeper.apply("line", actor=agent.id, line=line)
    return {
        "actor": agent.name,
        "room": room,
        "command": line.partition("|")[0].strip(),
        "reason": line.partition("|")[2].strip(),
        "ok": outcome.ok,
        "calls": reply.calls,
        "prompt_tokens": reply.prompt_tokens,
        "output_tokens": reply.output_tokens,
        "seconds": time.monotonic() - started,
        "model_seconds": reply.seconds,
    }
