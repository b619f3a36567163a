"""A room as somebody sees it, in the plain data that replies and views carry."""

from typing import NotRequired, TypedDict


class Named(TypedDict):
    id: int
    name: str


class Thing(Named):
    count: NotRequired[int]
    plural: NotRequired[str]
    contents: NotRequired[list["Thing"]]


class Present(Named):
    #: What an onlooker can tell that they are doing, such as `making tea`; often empty.
    busy: str


class Way(TypedDict):
    name: str
    # Both are None on a map, for a room that the viewer has not found.
    to: str | None
    to_id: int | None
    locked: NotRequired[bool]


class Occupant(Named):
    you: bool


class MappedRoom(Named):
    exits: list[Way]
    people: list[Occupant]


class Place(TypedDict):
    id: int | None
    name: str
    description: str
    exits: list[Way]
    things: list[Thing]


class Scene(Place):
    dark: bool
    here: list[Present]
    inventory: list[Thing]
    score: float
    ending: str


class ShownScene(Scene):
    """The `scene` in a reply's data."""

    text: str
    arrived: bool
