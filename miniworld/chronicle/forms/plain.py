"""An account as plain text, for a reply or the shell."""

from collections.abc import Iterator
from itertools import groupby

from miniworld.chronicle.shapes import Account, Hearer, Regard, Rumour, Sentence, Source, Story
from miniworld.world.text import counted

LIKES, DISLIKES = "━━▶", "╌╌▶"


def hours_of(story: Story, *, dated: bool) -> str:
    """Give `18:02–18:40`, with the date in front if it is asked for."""
    start, end = story["start"], story["end"]
    first = start[:16].replace("T", " ") if dated else start[11:16]
    last = end[11:16] if end[:10] == start[:10] else end[:16].replace("T", " ")
    return first if start[:16] == end[:16] else f"{first}–{last}"


def is_dated(account: Account) -> bool:
    """Tell whether its stories fall on several days."""
    return len({story[end][:10] for story in account["stories"] for end in ("start", "end")}) > 1


def source_line(source: Source) -> str:
    return " ".join(
        filter(None, (source["at"][11:], source["room"] and f"[{source['room']}]", source["text"]))
    )


def sources_of(sentence: Sentence) -> list[str]:
    lines = [source_line(source) for source in sentence["events"]]
    if sentence["more"]:
        lines.insert(-1, f"… {sentence['more']:,} more")
    return lines


def paragraph(story: Story) -> str:
    return " ".join(sentence["text"] for sentence in story["sentences"])


def story_with_sources(story: Story) -> str:
    rows = []
    for sentence in (story["title"], *story["sentences"]):
        rows += [sentence["text"], *(f"    {line}" for line in sources_of(sentence))]
    return "\n".join(rows)


def as_text(account: Account, *, sources: bool = False) -> str:
    blocks, dated = [account["title"], account["remark"]], is_dated(account)
    for number, story in enumerate(account["stories"], 1):
        heading = f"{number}. {story['title']['text']} ({hours_of(story, dated=dated)})"
        blocks.append(
            f"{number}. {story_with_sources(story)}" if sources else f"{heading}\n{paragraph(story)}"
        )
    return "\n\n".join(filter(None, blocks))


def lesser(account: Account) -> str:
    return counted(account["untold"], "lesser story", "lesser stories") if account["untold"] else ""


def by_feeling(regards: list[Regard]) -> Iterator[tuple[bool, str, list[Regard]]]:
    """Yield a row each for a person's likes and dislikes: is it their first, the arrow, and whom."""
    for _, group in groupby(regards, lambda each: each["who"]["id"]):
        own = sorted(group, key=lambda each: -abs(each["regard"]))
        sides = [
            (LIKES, [e for e in own if e["regard"] > 0]),
            (DISLIKES, [e for e in own if e["regard"] < 0]),
        ]
        for index, (arrow, felt) in enumerate(side for side in sides if side[1]):
            yield index == 0, arrow, felt


def branches(rumour: Rumour) -> Iterator[tuple[str, Hearer]]:
    """Yield each who heard it, with the lines of the tree that stand before their name."""
    path = rumour["path"]

    def has_sibling(index: int, depth: int) -> bool:
        return next((each["depth"] for each in path[index + 1 :] if each["depth"] <= depth), 0) == depth

    for index, hearer in enumerate(path):
        trunk = "".join(
            "│   " if has_sibling(index, depth) else "    " for depth in range(1, hearer["depth"])
        )
        twig = ("├─▶ " if has_sibling(index, hearer["depth"]) else "└─▶ ") if hearer["depth"] else ""
        yield trunk + twig, hearer


def drawings(account: Account) -> str:
    blocks = []
    if regards := account["regards"]:
        width = max(len(each["who"]["name"]) for each in regards)
        rows = [f"Who likes whom now ({LIKES} likes, {DISLIKES} dislikes; from -10 to +10)"]
        for is_first, arrow, felt in by_feeling(regards):
            whom = ", ".join(f"{each['whom']['name']} {each['regard']:+}" for each in felt)
            rows.append(f"  {felt[0]['who']['name'] if is_first else '':{width}} {arrow} {whom}")
        blocks.append("\n".join(rows))
    for rumour in account["rumours"]:
        rows = [f"  {lines}{hearer['name']} {hearer['at'][11:16]}" for lines, hearer in branches(rumour)]
        blocks.append("\n".join([f"Who told whom: “{rumour['words']}”", *rows]))
    return "\n\n".join(blocks)
