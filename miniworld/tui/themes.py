"""The two themes, and each speaker's colour."""

from textual.theme import Theme

# Neighbouring ids, which a world's characters usually have, get hues that lie far apart.
_DARK_SPEAKERS = "f0a3a3 8fd0c4 e8c87e b7a6f0 a5d28a f0a0cf 8ab8f0 f2ac7c 7fd0e8 cfd287"
_LIGHT_SPEAKERS = "b03a42 12756a 8a6208 6a48c0 3d7420 ab3580 2660b0 b0500f 0e6f8e 686c10"
_SPEAKERS = len(_DARK_SPEAKERS.split())


def speaker(id: int | None) -> str:
    """The theme variable that holds this character's colour."""
    return "ink" if id is None else f"speaker-{id % _SPEAKERS}"


def _theme(name: str, speakers: str, *, dark: bool, **colours: str) -> Theme:
    paper, ink, lamp = colours["paper"], colours["ink"], colours["lamp"]
    return Theme(
        name=name,
        dark=dark,
        primary=lamp,
        accent=lamp,
        secondary=colours["way"],
        foreground=ink,
        background=paper,
        surface=paper,
        panel=colours["raised"],
        success=colours["good"],
        warning=lamp,
        error=colours["bad"],
        variables={
            **colours,
            **{f"speaker-{index}": f"#{colour}" for index, colour in enumerate(speakers.split())},
            "scrollbar": colours["rule"],
            "scrollbar-hover": colours["faint"],
            "scrollbar-active": lamp,
            "scrollbar-background": paper,
            "scrollbar-background-hover": paper,
            "scrollbar-background-active": paper,
            "screen-selection-background": colours["chosen"],
            "input-selection-background": colours["chosen"],
            "block-cursor-background": colours["chosen"],
            "block-cursor-foreground": ink,
            "block-cursor-blurred-background": colours["chosen"],
            "block-cursor-text-style": "bold",
        },
    )


DARK = _theme(
    "lamplight",
    _DARK_SPEAKERS,
    dark=True,
    paper="#171a21",
    raised="#1f232c",
    chosen="#394257",
    rule="#363c4a",
    faint="#7f8799",
    soft="#a9afbd",
    ink="#e6e2d8",
    lamp="#e5b567",
    way="#8fb8d8",
    good="#9cc98a",
    bad="#ec8f86",
)
LIGHT = _theme(
    "daylight",
    _LIGHT_SPEAKERS,
    dark=False,
    paper="#faf6ee",
    raised="#f0eadc",
    chosen="#e6d5ac",
    rule="#d3cab8",
    faint="#787163",
    soft="#57534a",
    ink="#26241f",
    lamp="#965f0a",
    way="#2b6690",
    good="#3f7530",
    bad="#b23a30",
)
