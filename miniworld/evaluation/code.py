"""The user's Python functions, which only the command line may name."""

from __future__ import annotations

import ast
import importlib.util
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from miniworld.errors import UserError
from miniworld.evaluation.design.reading import digest
from miniworld.minds.policies.own.calling import described
from miniworld.rules.errors import suggestion
from miniworld.world.text import listing


@dataclass(frozen=True)
class Code:
    function: Callable[..., Any]
    #: Changes with the function and what it uses of its own file, and not with comments or other functions.
    fingerprint: str


class Loader:
    """Runs each file once, however many functions are taken from it."""

    def __init__(self) -> None:
        self._modules: dict[Path, ModuleType] = {}

    def load(self, flag: str, specs: Sequence[str]) -> dict[str, Code]:
        """Give the function of each `[NAME=]FILE.py:FUNCTION`, by its name."""
        loaded: dict[str, Code] = {}
        for spec in specs:
            name, _, rest = spec.partition("=") if "=" in spec else ("", "", spec)
            file, _, attribute = rest.rpartition(":")
            if not (file.endswith(".py") and attribute.isidentifier()):
                raise UserError(f"{flag} takes FILE.py:FUNCTION or NAME=FILE.py:FUNCTION, not `{spec}`.")
            if (name := name.strip() or attribute) in loaded:
                raise UserError(f"{flag} gives the name `{name}` twice.")
            loaded[name] = self._code(Path(file).expanduser(), attribute)
        return loaded

    def _code(self, path: Path, attribute: str) -> Code:
        if not path.is_file():
            raise UserError(f"There is no file {path}.")
        module = self._modules.get(path.resolve()) or self._run(path.resolve())
        function = getattr(module, attribute, None)
        if not callable(function):
            own = [
                key
                for key, value in vars(module).items()
                if getattr(value, "__module__", "") == module.__name__
            ]
            hint = suggestion(attribute, own, f"It has {listing(own) or 'none'}.")
            raise UserError(f"{path} has no function `{attribute}`. {hint}")
        return Code(function, _fingerprint(ast.parse(path.read_bytes()), attribute))

    def _run(self, path: Path) -> ModuleType:
        # A name of its own, so that a file called `random.py` displaces nothing.
        spec = importlib.util.spec_from_file_location(f"_study_{len(self._modules)}_{path.stem}", path)
        assert spec
        module = sys.modules[spec.name] = self._modules[path] = importlib.util.module_from_spec(spec)
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))
        try:
            # From the source, since cached bytecode can miss an edit made within the same second.
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:  # noqa: BLE001 - It is the user's code.
            raise UserError(f"{path.name} cannot be loaded: {described(error)}") from None
        return module


def _fingerprint(tree: ast.Module, attribute: str) -> str:
    kinds = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
    defined = {node.name: node for node in tree.body if isinstance(node, kinds)}
    used: list[ast.AST] = [
        node
        for node in tree.body
        if getattr(node, "name", attribute) == attribute and not isinstance(node, ast.Import | ast.ImportFrom)
    ]
    for node in used:
        names = dict.fromkeys(each.id for each in ast.walk(node) if isinstance(each, ast.Name))
        used += [defined[name] for name in names if name in defined and defined[name] not in used]
    return digest([attribute, *map(ast.unparse, used)])
