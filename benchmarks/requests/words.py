"""Scores understanding alone: whether a line comes to the right wish. It needs no language model."""

from benchmarks.requests.worlds import PLAYER, RESIDENT
from miniworld.minds.understanding.shapes import Kind
from miniworld.world.conditions import written

_KINDS = {"in": ("put",), "at": ("be", "wait"), "used": ("use",), "told": ("tell",), "found": ("find_out",)}


async def judge(stage, case):
    """Give whether the case's last line is understood, and what it was taken for."""
    understanding, resident = stage.runtime.residents.understanding, stage[RESIDENT]
    if case.group == "goals":
        found = await understanding.goal(resident, case.lines[-1])
    else:
        found = await understanding.line(resident, stage[PLAYER], case.lines[-1])
    assert found.is_read, "the embedder did not load"
    told = [found.kind, found.tone, *(written(wish, stage.world) for wish in found.wishes)]
    told += [f"which {stage.world.get(id).name}" for id in found.candidates]
    return _is_right(found, case), "; ".join(told + [f"missing {found.missing}"] * bool(found.missing))


def _is_right(found, case):
    if case.group == "kinds":
        return case.outcome in ("any", found.kind) and found.tone == (case.parts[0] or "plain")
    wishes = found.wishes if found.kind == Kind.REQUEST else ()
    if case.outcome == "nothing":
        return not wishes
    if case.outcome in ("lacks", "stays"):
        calls_off = found.kind == Kind.NEVER_MIND or (found.kind == Kind.PROHIBITION and found.wishes)
        return bool(calls_off) or (case.outcome == "stays" and any(wish.kind == "wait" for wish in wishes))
    return any(_fits(wish, case.outcome, *case.parts) for wish in wishes)


def _fits(wish, outcome, first, second="", amount="1"):
    thing, place, person = (part and part.name for part in (wish.thing, wish.place, wish.person))
    if outcome == "has":
        holder = {"bring": person, "have": RESIDENT}.get(wish.kind)
        return (holder, thing, wish.amount) == (first, second, int(amount))
    if outcome == "follows":
        return wish.kind == "follow" and person == PLAYER
    has_parts = {
        "in": (thing, place) == (first, second),
        "at": place == first,
        "told": person == first and second in wish.words,
    }
    return wish.kind in _KINDS[outcome] and has_parts.get(outcome, thing == first)
