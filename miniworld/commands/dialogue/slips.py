"""Slips of the fingers."""

_LONG_WORD = 7  # letters


def _within(typed: str, word: str, edits: int) -> bool:
    same = next((at for at, (a, b) in enumerate(zip(typed, word, strict=False)) if a != b), None)
    if same is None:
        return abs(len(typed) - len(word)) <= edits
    typed, word = typed[same:], word[same:]
    mended = [(typed[1:], word), (typed, word[1:]), (typed[1:], word[1:])]
    if typed[:2] == word[1::-1]:
        mended.append((typed[2:], word[2:]))
    return edits > 0 and any(_within(*pair, edits - 1) for pair in mended)


def is_slip(typed: str, word: str) -> bool:
    """Tell whether a letter is added, lost, wrong or out of turn, or two are in a long word."""
    edits = 2 if len(word) >= _LONG_WORD else 1
    return len(word) > 1 < len(typed) and abs(len(typed) - len(word)) <= edits and _within(typed, word, edits)
