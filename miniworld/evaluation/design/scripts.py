"""A scenario's `policies`: scripts that choose a line from the `known` values. They are data, not code."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from miniworld.evaluation.design.conditions import MODEL
from miniworld.evaluation.design.reading import Value
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.expressions import Expression, Template, read_template
from miniworld.world.text import listing

_NOTHING = "nothing"


@dataclass(frozen=True)
class Choice:
    """One line of a script. The first whose condition holds is the turn."""

    when: Expression | None
    line: Template
    source: Value


def read_known(known: Value) -> dict[str, Value]:
    entries = known.entries()
    for name, value in entries.items():
        if not name.isidentifier():
            value.fail(f"`{name}` must be one word, such as `last_pot`.")
        value.expression()
    return entries


def read_script(name: str, script: Value, known: Collection[str]) -> list[Choice]:
    if name == MODEL:
        script.fail(f"`{MODEL}` stands for the language model. Call this policy something else.")
    # A `{name}` that no variable fills is left for the script to work out.
    variables = {each: f"{{{each}}}" for each in known} | dict(script.variables or {})
    return [_choice(item, known) for item in replace(script, variables=variables).items()]


def _choice(item: Value, known: Collection[str]) -> Choice:
    keys = item.keyed(("if", "do")) if item.is_mapping else {"do": item}
    if not keys["do"]:
        item.fail(f"Say what to `do`, which may be `{_NOTHING}`.")
    when, text = keys["if"].expression() if keys.get("if") else None, keys["do"].text()
    try:
        line = read_template("" if text.lower() == _NOTHING else text)
    except RuleError as error:
        item.fail(str(error))
    for expression in (part for part in (when, *line) if isinstance(part, Expression)):
        for stranger in (*expression.links, *expression.names()):
            if stranger not in map(str.casefold, known):
                offered = f"They are {listing(known)}." if known else "This scenario has none."
                item.fail(f"A script can use only `known` values, and `{stranger}` is not one. {offered}")
    return Choice(when, line, item)
