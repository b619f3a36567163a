"""The `mind` view and `@impersonate`: the prompt that an agent's next turn would send."""

from contextlib import suppress
from typing import TypedDict

from miniworld.commands.engine.matching import best_matches, company, the_one
from miniworld.commands.looking.shapes import Named
from miniworld.commands.requests import Impersonate
from miniworld.daemons.hub import Answer, Viewer
from miniworld.daemons.residents.log import TurnSummary
from miniworld.errors import UserError
from miniworld.minds.discretion import Discretion
from miniworld.minds.policies.choosing import policy_for
from miniworld.minds.prompt import as_text, perception
from miniworld.minds.words.wording import count_tokens
from miniworld.models.pool import survey
from miniworld.models.protocol import USUAL_CONTEXT, Model, ModelError, Seat
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import view
from miniworld.sessions.views.purpose import Purpose, as_lines, purpose_of
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject


class Section(TypedDict):
    name: str
    text: str
    tokens: int


class Recalled(TypedDict):
    text: str
    score: float | None


class MindReport(Named):
    mind: str
    model: str | None
    #: Which policy it plays on, and why.
    policy: str
    purpose: Purpose
    profile: str
    perception: str
    prompt: str
    sections: list[Section]
    recalled: list[Recalled]
    moves: list[str]
    legal: list[str]
    turns: list[TurnSummary]


@view("mind")
async def mind_view(services: Services, viewer: Viewpoint, *, who: str = "") -> MindReport:
    agent = the_one(best_matches(who, services.world.all_with(Thinker)))
    if not viewer.is_wizard and (agent is None or agent is not viewer.character):
        raise UserError("Only a wizard may look into another's mind.")
    if agent is None:
        raise UserError(f'There is no character called "{who}".')
    return await _describe(services, agent)


async def impersonate(services: Services, request: Impersonate, viewer: Viewer | None) -> Answer:
    agent = services.world.get(request.agent)
    if viewer is None or not viewer.is_wizard or agent is None:
        raise UserError("Only a wizard who types the command may look into a mind.")
    report = _as_report(await _describe(services, agent, wait=True))
    if secrets := Discretion.of(agent, company(agent)).summary:
        report = f"{agent.name}'s secrets:\n{secrets}\n\n{report}"
    return Answer(report, {"mind": agent.id})


async def _describe(services: Services, agent: WorldObject, *, wait: bool = False) -> MindReport:
    owner, preferred = str(agent.id), Thinker(agent).model or None
    model = services.shoggoth.model_for(owner, preferred) or (
        await _server_model(services, owner, preferred) if wait else None
    )
    # The default embedded model, which is what a world gets when nothing else is set up.
    stand_in = Model("embedded", "", services.hub.config.context_tokens or USUAL_CONTEXT, 0.36, regex=True)
    moment, prompt, legal = await services.residents.taker.preview(agent, model or stand_in)
    return {
        "id": agent.id,
        "name": agent.name,
        "mind": Thinker(agent).mind,
        "model": model.name if model else None,
        "policy": str(policy_for(agent, moment.mind, moment.model)),
        "purpose": await purpose_of(moment, services.hub.registry),
        "profile": Thinker(agent).profile,
        "perception": perception(moment),
        "prompt": as_text(prompt.request) if prompt else "",
        "sections": [
            {"name": name, "text": text, "tokens": count_tokens(text)}
            for name, text in (prompt.sections.items() if prompt else ())
            if text
        ],
        "recalled": [
            {"text": item.text, "score": item.score} for item in moment.knowledge if item.name == "recalled"
        ],
        "moves": prompt.moves if prompt else [],
        "legal": legal,
        "turns": list(services.residents.log.past.get(agent.id, ())),
    }


async def _server_model(services: Services, owner: str, preferred: str | None) -> Model | None:
    """Outside live play no model is loaded yet. A server can describe its own without a download."""
    hub = services.hub
    if hub.live or hub.config.llm in ("off", "embedded"):
        return None
    if not any(station.up and station.backend.kind != "embedded" for station in await survey(hub.config)):
        return None

    async def look(seat: Seat) -> Model:
        return seat.model

    with suppress(ModelError):
        return await services.shoggoth.submit(owner, look, model=preferred)
    return None


def _as_report(mind: MindReport) -> str:
    name, tokens = mind["name"], count_tokens(mind["prompt"])
    model = mind["model"] or "the default embedded model, as none is loaded"
    unused = "" if mind["mind"] in ("agent", "npc") else f" No model drives {name}, so it is not sent."
    menu = f"\nOn this turn's menu: {', '.join(mind['moves'])}"
    return "\n\n".join(
        [
            f"{name} perceives:\n{mind['perception']}",
            as_lines(mind["purpose"]),
            f"Policy: {mind['policy']}.",
            f"Moves that fit now: {', '.join(mind['legal']) or 'none'}" + menu * bool(mind["moves"]),
            f"The prompt, about {tokens} tokens, for {model}.{unused}\n\n{mind['prompt']}",
        ]
    )
