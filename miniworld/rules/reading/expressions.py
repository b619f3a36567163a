"""Turns conditions, values and texts as builders write them into trees that simpleeval can work out."""

import ast
import re
import warnings
from dataclasses import dataclass

from miniworld.rules.errors import RuleError, suggestion
from miniworld.world.link_forms import label_of

MAX_EXPRESSION = 400
MAX_TEXT = 4_000
LINK = r"\[\[[^\[\]\n]+\]\]"
QUOTED = r"\"[^\"]*\"|“[^”]*”"
NAME = r"[^\W\d]\w*"
FUNCTIONS = {
    "count": (2,), "min": (2, 3), "max": (2, 3), "abs": (1,), "round": (1,), "chance": (1,), "regard": (2,),
    "shown": (3,), "goods": (1, 2), "listed": (2,), "counted": (2,), "the": (1,), "contents": (1,),
    "kind": (1,), "rolled": (1,), "records": (1,), "played": (1,), "description": (1,),
}  # fmt: skip
# Every name is given this prefix, so that a property may be called `class` or `from`.
PREFIX = "v_"

_WORDS = {
    "is at least": ">=", "is at most": "<=", "is more than": ">", "is less than": "<", "is above": ">",
    "is below": "<", "is not in": "not in", "is in": "in", "is not": "!=", "is": "==", "=": "==",
    "and": "and", "or": "or", "not": "not", "in": "in", "if": "if", "else": "else",
    "true": "True", "yes": "True", "false": "False", "no": "False", "nothing": "None", "nowhere": "None",
}  # fmt: skip
_PHRASES = "|".join(phrase.replace(" ", r"\s+") for phrase in _WORDS if phrase != "=")
_TOKEN = re.compile(
    rf"\s*(?:(?P<link>{LINK})|(?P<text>{QUOTED}|'[^']*')|(?P<dice>\d*d\d+\b)|(?P<number>\d*\.\d+|\d+)"
    rf"|(?P<marked>anything\s+with\s+{NAME})|(?P<keyed>\.(?:{LINK}|\())"
    rf"|(?P<attribute>\.{NAME})|(?P<word>(?:{_PHRASES})\b|=(?!=))|(?P<name>{NAME})"
    r"|(?P<power>\*\*|\^)|(?P<sign>[<>=!]=|//|[-+*/%<>(),])|(?P<other>\S))",
    re.IGNORECASE,
)
_AMOUNT = r"(?:link\(\d+\))?[\w.]+|\([^()]*\)"
_KIND = r"link\(\d+\)[\w.]*|v_[\w.]+"
_HAS_SOME = re.compile(rf"@ (?:(?P<none>False)|v_an?|v_the|(?P<amount>{_AMOUNT})) ({_KIND})")
_NODES = (
    ast.Constant, ast.Name, ast.Attribute, ast.Call, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare,
    ast.IfExp, ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.Load,
)  # fmt: skip
_PART = re.compile(rf"\\([!-/:-@\[-`{{-~])|({LINK})|\{{([^{{}}]*)\}}")
_DEEPEST = 30
_CHANCY = ("chance", "dice", "rolled")


@dataclass(frozen=True)
class Expression:
    source: str
    tree: ast.expr
    links: tuple[str, ...]

    @property
    def has_chance(self) -> bool:
        return any(isinstance(node, ast.Name) and node.id in _CHANCY for node in ast.walk(self.tree))

    @property
    def is_a_bare_value(self) -> bool:
        """Whether it is only a text, a number or a link, which would count as true whatever happened."""
        if isinstance(self.tree, ast.Constant):
            return not isinstance(self.tree.value, bool)
        return isinstance(self.tree, ast.Call) and ast.unparse(self.tree.func) == "link"

    def names(self) -> list[str]:
        """Each name and property that it reads."""
        nodes = list(ast.walk(self.tree))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        words = [node.id for node in nodes if isinstance(node, ast.Name) and node not in called]
        words += [node.attr for node in nodes if isinstance(node, ast.Attribute)]
        return [word.removeprefix(PREFIX) for word in words]


Template = tuple[str | Expression, ...]


def _translate(source: str, links: list[str], texts: list[str]) -> str:
    python = ""
    for token in _TOKEN.finditer(source):
        kind = token.lastgroup or ""
        typed = token[kind]
        match kind:
            case "link":
                links.append(typed)
                typed = f"link({len(links) - 1})"
            case "text":
                texts.append(typed[1:-1])
                typed = f"text({len(texts) - 1})"
            case "dice":
                dice, sides = typed.lower().split("d")
                typed = f"dice({int(dice or 1)},{int(sides)})"
            case "number":
                if len(typed) > 16:
                    raise RuleError(f"{typed[:20]} is too large a number.", "Use at most 15 digits.")
                typed = str(float(typed) if "." in typed else int(typed))
            case "marked":
                texts.append(typed.split()[-1].casefold())
                typed = f"marked(text({len(texts) - 1}))"
            case "keyed":
                if typed != ".(":
                    links.append(typed[1:])
                python += ".keyed(" if typed == ".(" else f".keyed(link({len(links) - 1}))"
                continue
            case "attribute":
                python += f".{PREFIX}{typed[1:].casefold()}"
                continue
            case "word":
                typed = _WORDS[" ".join(typed.casefold().split())]
            case "name":
                typed = "@" if typed.casefold() == "has" else PREFIX + typed.casefold()
            case "power":
                raise RuleError("Rules cannot raise a number to a power.", "Multiply instead.")
            case "other":
                remedy = "Close the quote or the link." if typed in "\"'“[" else 'Put text in "quotes".'
                raise RuleError(f"`{typed}` means nothing in `{source}`.", remedy)
        python += " " + typed
    return _HAS_SOME.sub(_some, python).strip()


def _some(match: re.Match[str]) -> str:
    amount = "None" if match["none"] else match["amount"] or "1"
    return f"@ some({amount},{match[3]})"


class _Checker(ast.NodeTransformer):
    """Admits only what rules offer, and puts the quoted texts back."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = texts
        self.depth = 0

    def visit(self, node: ast.AST) -> ast.AST:
        if not isinstance(node, _NODES) or isinstance(node, ast.Pow | ast.LShift | ast.RShift):
            raise SyntaxError
        self.depth += 1
        if self.depth > _DEEPEST:
            raise RuleError("That expression is too long.", "Work it out in several `Set` steps.")
        self.generic_visit(node)
        self.depth -= 1
        if not isinstance(node, ast.Call):
            return node
        if isinstance(node.func, ast.Attribute) and node.func.attr == "keyed" and len(node.args) == 1:
            return ast.Call(ast.Name("keyed", ast.Load()), [node.func.value, *node.args], [])
        if not isinstance(node.func, ast.Name):
            raise SyntaxError
        name = node.func.id.removeprefix(PREFIX)
        if node.func.id == "text":
            return ast.Constant(self.texts[ast.literal_eval(node.args[0])])
        if name != node.func.id and name not in FUNCTIONS:
            remedy = suggestion(name, FUNCTIONS, f"There are {', '.join(FUNCTIONS)}.")
            raise RuleError(f"There is no function `{name}`.", remedy)
        if name in FUNCTIONS and len(node.args) not in FUNCTIONS[name]:
            raise RuleError(f"`{name}` takes {FUNCTIONS[name][0]} values, not {len(node.args)}.")
        node.func.id = name
        return node


def read_expression(source: str) -> Expression:
    source = source.strip()
    if len(source) > MAX_EXPRESSION:
        raise RuleError(f"An expression may have {MAX_EXPRESSION} characters.", "Split it.")
    links: list[str] = []
    texts: list[str] = []
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(_translate(source, links, texts), mode="eval").body
        checked = _Checker(texts).visit(tree)
    except (SyntaxError, MemoryError, RecursionError):
        remedy = 'Put text in "quotes", and write a thing as a [[link]].'
        raise RuleError(f"`{source}` is not a value or a condition.", remedy) from None
    assert isinstance(checked, ast.expr)
    return Expression(source, checked, tuple(links))


def read_template(text: str) -> Template:
    """Prose, with `{values}` to fill in and links shown as their labels."""
    if len(text) > MAX_TEXT:
        raise RuleError(f"A text may have {MAX_TEXT:,} characters.", "Split it.")
    parts: list[str | Expression] = []
    position = 0
    for match in _PART.finditer(text):
        parts.append(text[position : match.start()])
        parts.append(match[1] or (label_of(match[2]) if match[2] else read_expression(match[3])))
        position = match.end()
    return tuple(part for part in (*parts, text[position:]) if part)
