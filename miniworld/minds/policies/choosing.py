"""Which policy a model plays on, and why."""

from typing import NamedTuple

from miniworld.minds.mind import Mind
from miniworld.models.protocol import Model
from miniworld.world.components.thinker import FREE, GUIDED, Thinker
from miniworld.world.objects import WorldObject

#: Billions of parameters from which a model is left on its own. docs/minds.md says why.
FREE_FROM = 7.0


class Chosen(NamedTuple):
    name: str
    why: str

    def __str__(self) -> str:
        return f"{self.name}, {self.why}"


def policy_for(agent: WorldObject, mind: Mind, model: Model) -> Chosen:
    if stated := _stated(agent):
        return stated
    if model.billions is None:
        # Servers that keep a model's size to themselves are hosted ones, whose models are large.
        chosen = Chosen(FREE, "as the model's size is unknown")
    else:
        chosen = Chosen(FREE if model.billions >= FREE_FROM else GUIDED, f"for a {model.billions:.3g}B model")
    if chosen.name == FREE and mind.turns < mind.helped_until:
        return Chosen(GUIDED, "for now, since the model kept replying with no command")
    return chosen


def _stated(agent: WorldObject) -> Chosen | None:
    """Give what the vault asks for, in so many words or by a setting that only one policy can honour."""
    world = agent.world
    if (own := Thinker(agent).policy) in (FREE, GUIDED):
        return Chosen(own, "by the character's `policy`")
    if (common := world.setting("policy", "").casefold()) in (FREE, GUIDED):
        return Chosen(common, "by the world's `policy`")
    if not world.setting("menu", True):
        return Chosen(FREE, "by `menu: off`")
    if world.setting("menu", False):
        return Chosen(GUIDED, "by `menu: on`")
    if world.setting("prompt_form", ""):
        return Chosen(GUIDED, "by `prompt_form`")
    if "prompt:turn" in world.root.fields and "prompt:turn-free" not in world.root.fields:
        return Chosen(GUIDED, "by the vault's own prompts/turn.md")
    return None
