"""The language models that could be chosen."""

import asyncio
from typing import NotRequired, TypedDict

from miniworld.models import choice
from miniworld.models.embedded import larger
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import view


class ModelOffer(TypedDict):
    name: str
    billions: float | None
    bytes: int | None
    current: bool
    # The line that would choose it.
    line: str
    # What to ask before choosing it, if that starts a download.
    question: NotRequired[str]


class ModelOffers(TypedDict):
    models: list[ModelOffer]
    problem: str | None


@view("models", wizards_only=True)
async def models_view(services: Services, viewer: Viewpoint) -> ModelOffers:
    stations = await services.shoggoth.stations()
    await asyncio.gather(*(station.look() for station in stations if station.up))
    current = {station.model() for station in services.shoggoth.pool.working}
    models: dict[str, ModelOffer] = {}
    for station in stations:
        setting = "embedded_model" if station.backend.kind == "embedded" else "model"
        for one in [] if station.problem else choice.suitable(station.installed):
            line, chosen = f"@llm-config {setting} {one.name}", one.name in current
            offer = ModelOffer(
                name=one.name, billions=one.billions, bytes=one.bytes, current=chosen, line=line
            )
            models.setdefault(one.name, offer)
    if bigger := await services.shoggoth.larger_model(stations):
        models[larger.LARGER] = ModelOffer(
            name=larger.LARGER,
            billions=larger.LARGER_BILLIONS,
            bytes=larger.LARGER_BYTES,
            current=False,
            line=f"@llm-config embedded_model {larger.LARGER}",
            question=bigger.text,
        )
    problem = services.shoggoth.problem or next((station.problem for station in stations), None)
    return {"models": list(models.values()), "problem": str(problem) if problem else None}
