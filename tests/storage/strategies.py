"""Values that are rich in what markdown, YAML and file systems give a meaning to."""

from hypothesis import strategies as st

from miniworld.world.text import clean

_AWKWARD = [
    *"\\\n\n  \t#%[]()|`~<>&;:-\"'{},!*^=?/.",
    *["%%", "[[", "]]", "## ", "# ", "## GM\n", "## Profile\n", "---\n", "```", "```query\n", "<!--", "-->"],
    *[
        "(kind:: x)",
        " ^m3",
        "&#32;",
        "<<<<<<< ",
        "- ",
        "12:30 ",
        "#3",
        "no",
        "null",
        "CON",
        "a",
        "A",
        "é",
        "李",
    ],
    *["1", "1.5", "true", ".md", "\xa0", "`= x`", "[a](b)", "![[a]]", "#tag", "{{date}}"],
]
texts = st.lists(st.sampled_from(_AWKWARD), max_size=10).map("".join) | st.text(max_size=8).map(clean)
names = texts.map(lambda text: " ".join(text.split())).filter(bool)
_scalars = (
    texts | st.integers(-(10**20), 10**20) | st.booleans() | st.floats(allow_nan=False, allow_infinity=False)
)
data = st.recursive(
    _scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names, inner, max_size=3),
    max_leaves=5,
)
