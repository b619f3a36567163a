"""The `mind` view and `@impersonate`: the prompt that an agent's next turn would send."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from miniworld.commands.engine.matching import best_matches, the_one
from miniworld.daemons.hub import Answer, Hub, Message, Viewer
from miniworld.daemons.residents.log import TurnLog
from miniworld.daemons.residents.turn import Turns
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.errors import UserError
from miniworld.minds.prompt import as_text, perception
from miniworld.minds.words.wording import count_tokens
from miniworld.models.pool import survey
from miniworld.models.protocol import Model, ModelError, Seat
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Request


def install_mind_view(hub: Hub, taker: Turns, shoggoth: Shoggoth, log: TurnLog) -> None:
    async def describe(agent: WorldObject, *, wait: bool = False) -> Message:
        owner, preferred = str(agent.id), Thinker(agent).model or None
        model = shoggoth.model_for(owner, preferred) or (
            await _server_model(owner, preferred) if wait else None
        )
        # The default embedded model, which is what a world gets when nothing else is set up.
        stand_in = Model("embedded", "", hub.config.context_tokens, 0.36, regex=True)
        moment, prompt, legal = await taker.preview(agent, model or stand_in)
        return {
            "id": agent.id,
            "name": agent.name,
            "mind": Thinker(agent).mind,
            "model": model.name if model else None,
            "profile": Thinker(agent).profile,
            "perception": perception(moment),
            "prompt": as_text(prompt.request) if prompt else "",
            "sections": [
                {"name": name, "text": text, "tokens": count_tokens(text)}
                for name, text in (prompt.sections.items() if prompt else ())
                if text
            ],
            "recalled": [
                {"text": item.text, "score": item.score}
                for item in moment.knowledge
                if item.name == "recalled"
            ],
            "moves": prompt.moves if prompt else [],
            "legal": legal,
            "turns": list(log.past.get(agent.id, ())),
        }

    async def _server_model(owner: str, preferred: str | None) -> Model | None:
        """Outside live play no model is loaded yet. A server can describe its own without a download."""
        if hub.live or hub.config.llm in ("off", "embedded"):
            return None
        if not any(station.up and station.backend.kind != "embedded" for station in await survey(hub.config)):
            return None

        async def look(seat: Seat) -> Model:
            return seat.model

        with suppress(ModelError):
            return await shoggoth.submit(owner, look, model=preferred)
        return None

    async def view(viewer: Viewer, args: dict[str, Any]) -> Message:
        who = str(args.get("who", ""))
        agent = the_one(best_matches(who, hub.world.all_with(Thinker)))
        if not viewer.is_wizard and (agent is None or agent is not viewer.character):
            raise UserError("Only a wizard may look into another's mind.")
        if agent is None:
            raise UserError(f'There is no character called "{who}".')
        return await describe(agent)

    async def impersonate(request: Request, viewer: Viewer | None) -> Answer:
        agent = hub.world.get(request.data["agent"])
        if viewer is None or not viewer.is_wizard or agent is None:
            raise UserError("Only a wizard who types the command may look into a mind.")
        return Answer(_as_report(await describe(agent, wait=True)), {"mind": agent.id})

    hub.views["mind"] = view
    hub.handlers["impersonate"] = impersonate


def _as_report(mind: Message) -> str:
    name, tokens = mind["name"], count_tokens(mind["prompt"])
    model = mind["model"] or "the default embedded model, as none is loaded"
    unused = "" if mind["mind"] in ("agent", "npc") else f" No model drives {name}, so it is not sent."
    return "\n\n".join(
        [
            f"{name} perceives:\n{mind['perception']}",
            f"Moves that fit now: {', '.join(mind['legal']) or 'none'}\n"
            f"On this turn's menu: {', '.join(mind['moves']) or 'nothing'}",
            f"The prompt, about {tokens} tokens, for {model}.{unused}\n\n{mind['prompt']}",
        ]
    )
