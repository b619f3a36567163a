"""The pages of the mind inspector, made from the `mind` and `portrait` views."""

from collections.abc import Iterable, Iterator, Sequence

from textual.content import Content

from miniworld.daemons.residents.log import TurnSummary
from miniworld.sessions.views.mind import MindReport
from miniworld.sessions.views.purpose import Purpose
from miniworld.tui.spans import Span, lines
from miniworld.world.goods import opening
from miniworld.world.text import counted

Rows = Iterable[Sequence[Span]]
_GAUGE, _STEPS_SHOWN = 12, 8
_SOURCES = {
    "plan": "a step of a plan, with no model asked",
    "rule": "by a rule, with no model asked",
    "route": "a step of a walk already chosen",
}


def _page(parts: Iterable[tuple[Sequence[Span], Rows]]) -> Content:
    return lines([row for title, rows in parts for row in ([], title, *rows)][1:])


def _title(text: str) -> list[Span]:
    return [Span(text, "lamp", "bold")]


def _or_none(rows: Rows, text: str) -> Rows:
    return list(rows) or [[Span(text, "faint", "italic")]]


def _turn(turn: TurnSummary) -> Iterator[list[Span]]:
    if turn["command"]:
        yield [Span(turn["command"], "ink" if turn["ok"] else "bad")]
    if turn["reason"]:
        yield [Span(f"↳ {turn['reason']}", "lamp", "italic")]
    if turn.get("error"):
        yield [Span(turn["error"], "bad")]
    for line in turn.get("looked_up", ()):
        yield [Span("looked up: ", "faint"), Span(line, "soft")]
    if tokens := turn.get("reasoning_tokens"):
        label = f"reasoned for {counted(tokens, 'token')}: "
        yield [
            Span(label, "faint"),
            Span(turn.get("reasoning") or "not shown by the server", "soft", "italic"),
        ]
    if turn.get("raw"):
        yield [Span("model: ", "faint"), Span(turn["raw"].strip(), "soft")]
    thought = turn.get("model_seconds", turn["seconds"])
    waited = f" after {turn['seconds'] - thought:.0f} s queued" if turn["seconds"] - thought >= 1 else ""
    cost = f"{thought:.1f} s{waited} · {turn['prompt_tokens']:,} tokens in, {turn['output_tokens']:,} out"
    calls = f" · {counted(turn['calls'], 'call')}" if turn["calls"] > 1 else ""
    yield [Span(cost + calls if turn["calls"] else _SOURCES.get(turn["source"], ""), "faint")]


def turns(mind: MindReport, trial: TurnSummary | str | None) -> Content:
    """The newest first, under the turn that is being tried, or why none could be."""
    parts: list[tuple[Sequence[Span], Rows]] = []
    if trial:
        rows = [[Span(trial, "faint", "italic")]] if isinstance(trial, str) else _turn(trial)
        parts.append(([Span("Tried, and not applied", "way", "bold")], rows))
    for turn in reversed(mind["turns"]):
        parts.append(
            ([Span(turn["at"][11:], "soft", "bold"), Span(f"  {turn['room'] or ''}", "faint")], _turn(turn))
        )
    return _page(parts) if parts else lines(_or_none([], "No turns yet. Press t to try one."))


def _purpose(purpose: Purpose) -> Iterator[tuple[Sequence[Span], Rows]]:
    goal = [[Span(purpose["goal"])]] if purpose["goal"] else []
    title = [*_title("Goal"), Span(f"  {purpose['origin']}", "faint")]
    due = [[Span("due: ", "faint"), Span("; ".join(purpose["due"]), "soft")]] if purpose["due"] else []
    yield title, [*_or_none(goal, "None at the moment."), *due]

    steps, rows = purpose["steps"], []
    for step in steps[:1]:
        rows += [[Span("● ", "good"), Span(step["line"])], [Span(f"  ↳ {step['reason']}", "lamp", "italic")]]
    rows += [[Span(f"○ {step['line']}", "soft")] for step in steps[1:_STEPS_SHOWN]]
    if steps[_STEPS_SHOWN:]:
        rows.append([Span(f"  and {counted(len(steps) - _STEPS_SHOWN, 'more step')}", "faint")])
    if purpose["caveat"]:
        rows.append([Span(purpose["caveat"], "faint", "italic")])
    if purpose["rests_on"]:
        rows.append([Span("rests on: ", "faint"), Span(purpose["rests_on"], "way")])
    if rows:
        yield [*_title("Plan"), Span("  ● the next step" * bool(steps), "faint")], rows


def now(mind: MindReport) -> Content:
    recalled = (
        [Span("     " if item["score"] is None else f"{item['score']:.2f} ", "way"), Span(item["text"])]
        for item in mind["recalled"]
    )
    others = [move for move in mind["legal"] if move not in mind["moves"]]
    moves = [[Span("● ", "good"), Span(move)] for move in mind["moves"]]
    moves += [[Span(f"○ {move}", "faint")] for move in others]
    return _page(
        [
            *_purpose(mind["purpose"]),
            (_title("Policy"), [[Span(opening(mind["policy"]) + ".")]]),
            (_title("Perceives"), [[Span(mind["perception"])]]),
            (_title("Recalls"), _or_none(recalled, "Nothing older comes to mind.")),
            ([*_title("Moves"), Span("  ● on offer this turn", "faint")], _or_none(moves, "None.")),
        ]
    )


def prompt(mind: MindReport) -> Content:
    sections = mind["sections"]
    total = sum(section["tokens"] for section in sections)
    column = max((len(section["name"]) for section in sections), default=0) + 1
    parts: list[tuple[Sequence[Span], Rows]] = []
    for section in sections:
        share = max(round(_GAUGE * section["tokens"] / max(total, 1)), 1)
        gauge = [Span(" " + "━" * share, "way"), Span("━" * (_GAUGE - share), "rule")]
        count = Span(f" {counted(section['tokens'], 'token')}", "faint")
        parts.append(([*_title(section["name"].ljust(column)), *gauge, count], [[Span(section["text"])]]))
    summary = [Span(f"About {counted(total, 'token')}, for {mind['model'] or 'the default model'}.", "soft")]
    return _page([(summary, []), *parts, (_title("As it is sent"), [[Span(mind["prompt"], "soft")]])])


def portrait(sections: dict[str, str]) -> Content:
    return _page(
        (_title(heading), _or_none([[Span(text)]] if text else [], "None."))
        for heading, text in sections.items()
    )
