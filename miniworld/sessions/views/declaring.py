"""How a view is declared, served and fetched."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, TypedDict, TypeVar, cast

from miniworld.daemons.hub import Message
from miniworld.discovery import declared_in
from miniworld.errors import UserError
from miniworld.sessions.protocol import SessionLike
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint

P = ParamSpec("P")
Shown = TypeVar("Shown", bound=Mapping[str, object])
Show = Callable[Concatenate[Services, Viewpoint, P], Awaitable[Shown]]

WIZARDS_ONLY = "Only a wizard may see that."


class Text(TypedDict):
    text: str


@dataclass(frozen=True, eq=False)
class View(Generic[P, Shown]):
    name: str
    show: Show[P, Shown]
    parameters: list[inspect.Parameter]
    wizards_only: bool

    async def fetch(self, session: SessionLike, /, *_: P.args, **args: P.kwargs) -> Shown:
        """Asks a session for this view, in this process or over a socket."""
        return cast(Shown, await session.view(self.name, **args))

    async def serve(self, services: Services, viewer: Viewpoint, given: Message) -> Message:
        """Checks the arguments, which may be a stranger's JSON, against the function's annotations."""
        if self.wizards_only and not viewer.is_wizard:
            raise UserError(WIZARDS_ONLY)
        args = {}
        for wanted in self.parameters:
            args[wanted.name] = wanted.default if given.get(wanted.name) is None else given[wanted.name]
            if not isinstance(args[wanted.name], wanted.annotation):
                kind = "text" if isinstance("", wanted.annotation) else "a whole number"
                raise UserError(f"This view needs {wanted.name!r}, as {kind}.")
        return await cast("Callable[..., Awaitable[Message]]", self.show)(services, viewer, **args)


def view(name: str, *, wizards_only: bool = False) -> Callable[[Show[P, Shown]], View[P, Shown]]:
    """Declares a view: a function of the services, the viewer, and keyword-only `int`s or `str`s.

    It returns a `TypedDict` of only what that viewer may know, and raises `UserError` to refuse.
    """

    def declare(show: Show[P, Shown]) -> View[P, Shown]:
        parameters = list(inspect.signature(show, eval_str=True).parameters.values())[2:]
        if any(parameter.kind is not parameter.KEYWORD_ONLY for parameter in parameters):
            raise TypeError(f"The arguments of the view {name!r} travel by name, so put a * before them.")
        return View(name, show, parameters, wizards_only)

    return declare


def standard_views() -> dict[str, View[..., Any]]:
    views: dict[str, View[..., Any]] = {}
    for found in declared_in("miniworld.sessions.views", View):
        if views.setdefault(found.name, found) is not found:
            raise ValueError(f"There is already a view called {found.name!r}.")
    return views
