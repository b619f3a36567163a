"""What a command declares about who may run it and when, besides its role."""

from enum import Flag, auto


class Right(Flag):
    NONE = 0
    # A rule may make a character run it, if players may.
    BY_RULES = auto()
    # Rules may object to it, and a finished game forbids it.
    DEED = auto()
    # It is done to an item, so that item's own verb may take it over even in another builder's room.
    ON_ITEMS = auto()
    # A watcher with no body may run it.
    BODILESS = auto()
    # It concerns the person at the screen, and stays theirs whomever they are steering.
    OWN = auto()
    # It reaches the machine, so only the vault's owner may type it: no guest of any role, no rule, no agent.
    HOST = auto()
    # It only shows something, so an agent may run it and read the result before it acts.
    LOOKUP = auto()
    # It stands outside the story: it takes no time and throws no dice, so a run goes on as if it never was.
    ASIDE = auto()

    MOVING = BY_RULES | DEED
    HANDLING = BY_RULES | DEED | ON_ITEMS
    WATCHING = BODILESS | OWN


# `Runtime.command` takes no rights, so a program's command has those that are usual in its category.
USUAL_RIGHTS = {
    "social": Right.BY_RULES,
    "movement": Right.MOVING,
    "items": Right.HANDLING,
    "watching": Right.WATCHING,
    "query": Right.BODILESS,
    "admin": Right.BODILESS,
}
