"""Reading and rewriting who a character is: yourself, or as a wizard anyone."""

from collections.abc import Iterator

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import find_anywhere
from miniworld.commands.engine.registry import Move, command
from miniworld.commands.engine.rights import Right
from miniworld.commands.selves.profile_history import rewrite_profile
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Identity
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.fields import CHARACTER, WIZARD
from miniworld.world.objects import WorldObject
from miniworld.world.rights import may_rewrite, require_rewrite


def _profile_of(character: WorldObject) -> str:
    thinker = Thinker(character)
    pace = f", thinks every {thinker.think_interval:g} s" if thinker.mind == AGENT else ""
    heading = f"{character.label}: mind {thinker.mind}, role {Actor(character).role}{pace}"
    return f"{heading}\n{thinker.profile or 'No profile yet.'}"


@command("@my-profile", category="self")
def my_profile(call: Call) -> None:
    """Read your own profile: who you are, and how often you think."""
    call.reply(_profile_of(call.actor))


@command("@my-description", category="self")
def my_description(call: Call) -> None:
    """Read what others see when they examine you."""
    call.reply(call.actor.description or "You have no description yet. Write one: @set-description -> <text>")


def _new_profile(actor: WorldObject) -> Iterator[Move]:
    if may_rewrite(actor, actor):
        yield Move("@set-profile -> ", "reconsider who they are", writes="profile", weight=0.01)


@command("@set-profile", "-> <text>", category="self", offers=_new_profile, undoable=True)
def set_profile(call: Call) -> None:
    """Rewrite your profile. Only you and wizards can read it.

    Every version is kept: see `@profile-history`.
    """
    rewrite_profile(call, call.actor, call.text())
    call.tx.narrate("profile", call.actor)


def _new_description(actor: WorldObject) -> Iterator[Move]:
    if may_rewrite(actor, actor):
        weight = 0.01 if actor.description else 0.3
        yield Move("@set-description -> ", "change how they look", writes="description", weight=weight)


@command("@set-description", "-> <text>", category="self", offers=_new_description, undoable=True)
def set_description(call: Call) -> None:
    """Rewrite what others see when they examine you."""
    require_rewrite(call.actor, call.actor)
    call.tx.set(call.actor, Identity.description, call.text())
    call.tx.narrate("appearance", call.actor)


@command("@show-profile", "<character>", category="admin", rights=Right.BODILESS, role=WIZARD)
def show_profile(call: Call) -> None:
    """Read anyone's profile."""
    call.reply(_profile_of(find_anywhere(call.actor, call.required(), [CHARACTER])))


@command(
    "@edit-profile",
    "<character> -> <text>",
    category="admin",
    rights=Right.BODILESS,
    role=WIZARD,
    undoable=True,
)
def edit_profile(call: Call) -> None:
    """Rewrite anyone's profile. It shapes their very next turn."""
    words, text = call.arrow()
    character = find_anywhere(call.actor, words, [CHARACTER])
    rewrite_profile(call, character, text)
    call.reply(f"{character.name} has a new profile.")
