"""Works out whether a secret's guard lets it be told, and what is wrong with a guard."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from random import Random

from miniworld.rules.book import follow_link
from miniworld.rules.errors import RuleError, suggestion
from miniworld.rules.reading.expressions import Expression, read_expression
from miniworld.rules.values.scope import SUBJECTS, Scope, ref
from miniworld.world.objects import WorldObject
from miniworld.world.secrets import Secret
from miniworld.world.world import World

_KNOWN = ("it", "actor", "here", "world", "hour")
_read = lru_cache(maxsize=1024)(read_expression)

_INLINE_NOTE = re.compile(r"(?i)\b(?:told when|cover story)(?=[*_]*:)")


def _no_dice() -> Random:
    # Whoever asked often enough would be told.
    raise RuleError("A secret cannot depend on chance.", "Roll in a rule, and have it set a property.")


def _holds(guard: Expression, keeper: WorldObject, listener: WorldObject) -> bool:
    world = keeper.world
    names = {"it": keeper, "actor": listener, "here": keeper.room, "world": world.root}
    return bool(Scope(world, _no_dice, keeper, {key: ref(obj) for key, obj in names.items()}).value(guard))


def may_tell(secret: Secret, keeper: WorldObject, listeners: Sequence[WorldObject]) -> bool:
    """Tell whether there are listeners, and the guard holds of each. A faulty guard never holds."""
    try:
        guard = _read(secret.guard)
        _require_sound(guard, keeper.world)
        return bool(listeners) and all(_holds(guard, keeper, listener) for listener in listeners)
    except RuleError:
        return False


def _require_sound(guard: Expression, world: World) -> None:
    for link in guard.links:
        follow_link(world, link)
    if guard.has_chance:
        _no_dice()
    for name in guard.names():
        if name in SUBJECTS and name not in _KNOWN:
            raise RuleError(
                f"A secret's guard has no `{name}`.", "`it` keeps the secret, and `actor` listens."
            )
    if guard.is_a_bare_value:
        raise RuleError(f"`{guard.source}` is no condition.", "Write one, such as `actor has [[Ring]]`.")


def mistakes_in(
    secret: Secret, keeper: WorldObject, properties: set[str]
) -> Iterator[tuple[RuleError, bool]]:
    """Yield each fault, and whether it is only a warning. `properties` are all that anything sets."""
    for number, words in secret.strays:
        if secret.guard or secret.cover or ":" in words[:20]:
            cause = f"`{words[:60]}` means nothing under a secret."
            yield RuleError(cause, "Begin it with `Told when:` or `Cover story:`.", number), True
    if inline := _INLINE_NOTE.search(secret.text):
        cause = f"`{inline[0]}:` has no effect in the middle of a secret."
        yield RuleError(cause, "Put it on a line of its own, under the secret.", secret.line), True
    if not secret.guard:
        return
    try:
        guard = _read(secret.guard)
        _require_sound(guard, keeper.world)
        if keeper.room:
            _holds(guard, keeper, keeper)
    except RuleError as error:
        yield (
            RuleError(error.cause, f"{error.remedy} Until then it is never told.".strip(), secret.line),
            False,
        )
        return
    for name in dict.fromkeys(guard.names()):
        if name not in properties:
            remedy = suggestion(name, sorted(properties), 'Give it a value under `props:`, or "quote" it.')
            yield RuleError(f"Nothing sets `{name}`, so it is always 0.", remedy, secret.line), True
