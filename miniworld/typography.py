"""The marks that word processors, phones and East Asian keyboards put in place of plain ones."""

import re
import unicodedata

SPACES = "\xa0\u1680\u2000-\u200a\u202f\u205f\u3000"
INVISIBLE = "\xad\u200b\u200e\u200f\u2060\ufeff"
DASHES = "‐‑‒–—―−﹘﹣－"
#: What begins a list item, besides markdown's own `-`, `*` and `+`.
BULLETS = DASHES + "•◦‣⁃∙·・･●○■□▪▫◆◇►▸▶➤→＊＋\uf0a7\uf0b7"
#: A text in quotes of any language. Autocorrection often curls only one of the two.
IN_QUOTES = (
    r'"[^"\n]*"|“[^”"\n]*[”"]|["„”＂][^"“”＂\n]*["“”＂]|«[^»\n]*»|»[^«\n]*«|‹[^›\n]*›|「[^」\n]*」|『[^』\n]*』'
    r"|(?<!\w)['‘‚’](?:[^'‘’\n]|(?<=\w)['’](?=\w))*['‘’](?!\w)"
)

_PLAIN = {
    **{0xFF01 + offset: chr(0x21 + offset) for offset in range(94)},
    **dict.fromkeys((0xA0, 0x1680, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000), " "),
    **dict.fromkeys(map(ord, DASHES), "-"),
    **dict.fromkeys(map(ord, "‘’‚‛ʼ′´"), "'"),
    **dict.fromkeys(map(ord, "“”„‟″«»「」『』"), '"'),
    **dict.fromkeys(map(ord, INVISIBLE)),
    **str.maketrans({"、": ",", "。": ".", "…": "...", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="}),
}
# People put these in a file's name because the plain ones would end it, or a link to it.
_IN_NAMES = {code: plain for code, plain in _PLAIN.items() if chr(code) not in "／＼＃｜÷"}
_IN_QUOTES = re.compile(IN_QUOTES)


def plain_marks(text: str) -> str:
    """Spell quotes, dashes, spaces and full-width forms in ASCII. It is for reading, never for showing."""
    return text if text.isascii() else text.translate(_PLAIN)


def name_key(name: str) -> str:
    """Give a name as it is compared, which is in any letter case and any typography."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).translate(_IN_NAMES)
    return " ".join(name.casefold().split())


def unquoted(text: str) -> str:
    """Take off the quotes, if one pair holds the whole text."""
    if not _IN_QUOTES.fullmatch(text):
        return text
    # French sets its quotes off with spaces.
    return text[1:-1].strip() if text[0] in "«‹" else text[1:-1]
