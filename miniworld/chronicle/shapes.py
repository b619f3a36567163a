"""An account as plain data, which is all that a screen, a page or a note is given."""

from typing import TypedDict

MOST_STORIES = 40


class Part(TypedDict, total=False):
    text: str
    #: If it names an object: the id (of the original, for a copy) and the type.
    id: int
    type: str


class Source(TypedDict):
    """An event behind a sentence."""

    entry: int
    at: str
    room: str
    text: str


class Sentence(TypedDict):
    text: str
    #: The same text, cut where it names something.
    parts: list[Part]
    events: list[Source]
    #: How many more there are.
    more: int


class Story(TypedDict):
    kind: str
    title: Sentence
    sentences: list[Sentence]
    #: The times of its first and last events.
    start: str
    end: str


class Person(TypedDict):
    id: int
    name: str


class Regard(TypedDict):
    who: Person
    whom: Person
    #: From -10 to 10.
    regard: int


class Hearer(Person):
    #: How many tellings away from the source, which is 0.
    depth: int
    at: str


class Rumour(TypedDict):
    words: str
    #: A tree, depth first: each heard it from the nearest above who is one less deep.
    path: list[Hearer]


class Account(TypedDict):
    title: str
    #: `2026-10-09`, `away` or `all`.
    span: str
    #: The days of which the reader knows something.
    days: list[str]
    #: The best first.
    stories: list[Story]
    #: How many lesser stories were left out.
    untold: int
    #: As things stand now.
    regards: list[Regard]
    rumours: list[Rumour]
    #: Why there are no stories, if there are none.
    remark: str
