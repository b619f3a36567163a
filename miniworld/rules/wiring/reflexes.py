"""What an agent does without thinking."""

from contextlib import suppress

from miniworld.commands.engine.deeds import Deed
from miniworld.commands.engine.inputs import TICK
from miniworld.commands.engine.registry import Registry
from miniworld.errors import Refusal
from miniworld.rules.book import book_of
from miniworld.rules.errors import RuleError
from miniworld.rules.running.effects import command_of
from miniworld.rules.running.firing import Firing
from miniworld.rules.wiring.hooks import would_succeed
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Input, Transaction


def reflex_of(registry: Registry, agent: WorldObject) -> str | None:
    """The first command that a `Before it thinks` rule chooses and that would succeed. Changes nothing."""
    world = agent.world
    for rule in book_of(world).rules_of(agent, "reflex"):
        seed = hash((world.next_event, agent.id, rule.trigger.line, int(world.clock)))
        tx = Transaction(world, Input(TICK, world.clock, seed))
        firing = Firing(tx, registry, rule, Deed("reflex", agent, agent))
        with suppress(Refusal, RuleError):
            for step in firing.effects():
                character, line = command_of(firing, step)
                if character is agent and would_succeed(registry, agent, line):
                    return line
    return None
