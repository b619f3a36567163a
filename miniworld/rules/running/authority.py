"""A rule may do what its owner may. With no owner it is the world's author's, and may do anything."""

from miniworld.commands.engine.inputs import match_command
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.registry import Command, Registry
from miniworld.commands.engine.rights import Right
from miniworld.rules.book import Rule
from miniworld.rules.errors import RuleError
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Identity
from miniworld.world.fields import PLAYER
from miniworld.world.objects import WorldObject
from miniworld.world.rights import is_wizard, may_change, may_enter, may_read_mind


class Authority:
    """Where an object and its prototypes have different owners, all of them must have the right."""

    def __init__(self, rule: Rule) -> None:
        self._holder = rule.holder
        ids = dict.fromkeys(Identity(obj).owner for obj in (rule.source, *rule.holder.lineage()))
        owners = [rule.holder.world.get(id) for id in ids if id is not None]
        # None stands for an owner who is gone, and has no rights left.
        self.owners = [owner for owner in owners if owner is None or not is_wizard(owner)]

    def may_change(self, obj: WorldObject) -> bool:
        return obj is self._holder or all(owner and may_change(owner, obj) for owner in self.owners)

    def may_enter(self, room: WorldObject) -> bool:
        return all(owner and may_enter(owner, room) for owner in self.owners)

    def require_change(self, obj: WorldObject) -> None:
        if not self.may_change(obj):
            raise RuleError(f"Its owner may not change {obj.name or 'the world'}.")

    def require_wizard(self, deed: str) -> None:
        if self.owners:
            raise RuleError(f"Only a wizard's rule may {deed}.")

    def require_sway(self, character: WorldObject) -> None:
        self.require_change(character)
        if self.owners and Actor(character).role != PLAYER:
            raise RuleError(f"Only a wizard's rule may command {character.name}.")

    def require_mind_of(self, character: WorldObject) -> None:
        if not all(owner and may_read_mind(owner, character) for owner in self.owners):
            raise RuleError(f"Only a wizard's rule may change the profile of {character.name}.")

    def require_command(self, registry: Registry, character: WorldObject, line: str) -> None:
        self.require_sway(character)
        verb, args, _ = parse(line)
        require_commandable(registry, verb)
        # Only now can it be told whether such a word means the world's own verb or the built-in.
        found = match_command(registry, character, verb, args) if verb in registry.yielding else None
        if found and found[0] is registry.find(verb):
            _require_open_to_rules(found[0], verb)


def require_commandable(registry: Registry, verb: str) -> None:
    """No rule builds, administers or reads a mind, whoever it runs as."""
    _require_open_to_rules(registry.reserved(verb), verb)


def _require_open_to_rules(known: Command | None, verb: str) -> None:
    allowed = not known or (known.role == PLAYER and Right.BY_RULES in known.rights)
    if verb.startswith("@") or not allowed:
        raise RuleError(f"A rule cannot run `{verb}`.", "It can speak, move and handle things.")
