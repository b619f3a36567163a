"""Points, and the end of a game."""

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.registry import command, guard
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.rules.book import book_of
from miniworld.rules.values.scope import bounded
from miniworld.world.components.rules import Contestant
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction
from miniworld.world.values import read_number

_UNNAMED = "other deeds"


def _standing(character: WorldObject) -> str:
    score, most = Contestant(character).score, character.world.setting("max_score", 0)
    return f"{score} of {most}" if most else str(score)


def award(tx: Transaction, character: WorldObject, points: float, reason: str) -> None:
    """Points for a reason are given once; points without one, every time."""
    scores = Contestant(character).scores
    if reason in scores or not points:
        return
    earlier = 0 if reason else read_number(scores.get(_UNNAMED)) or 0
    tx.set_entry(character, Contestant.scores, reason or _UNNAMED, bounded(earlier + points))
    values = {"points": f"{points:+}", "reason": reason, "score": _standing(character)}
    tx.narrate("score" if reason else "score.plain", character, values)


def _keeps_score(character: WorldObject) -> bool:
    world = character.world
    return bool(Contestant(character).scores or world.setting("max_score", 0) or book_of(world).gives_points)


def end_game(tx: Transaction, character: WorldObject, ending: str, text: str) -> None:
    if not Contestant(character).ending:
        if text:
            tx.emit("rule", character, actor_text=text)
        tx.set(character, Contestant.ending, ending)
        # A vault's own wording may leave the score out already.
        is_plain = not _keeps_score(character) and "{score}" in tx.world.text(f"text:{ending}.actor")
        tx.narrate(f"{ending}.plain" if is_plain else ending, character, {"score": _standing(character)})


@guard(order=30)
def game_is_not_over(call: Call) -> None:
    """Whoever has won or lost can still look and talk."""
    if Right.DEED in call.command.rights:
        require_game_on(call.actor)


def require_game_on(character: WorldObject) -> None:
    if ending := character.fields.get("ending"):
        raise Refusal(f"The game is over: you have {ending}. `score` shows how it went.")


@command("score", category="query", rights=Right.BODILESS | Right.LOOKUP, overridable=True)
def score(call: Call) -> None:
    """Show your points, and what earned them."""
    contestant = Contestant(call.actor)
    ending = f" You have {contestant.ending}." if contestant.ending else ""
    earned = [f"{points!s:>5} for {reason}" for reason, points in contestant.scores.items()]
    call.reply("\n".join([f"Your score is {_standing(call.actor)}.{ending}", *earned]))
