"""The character set that a telnet client asks for (RFC 2066). Without one, the text is UTF-8."""

import codecs
from asyncio import BaseTransport
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import telnetlib3
from telnetlib3.telopt import CHARSET

from miniworld.typography import plain_marks

# In each of these, ASCII's line ends and controls are themselves and nothing else.
_OFFERED = (
    "UTF-8", "LATIN1", "ISO-8859-1", "ISO-8859-2", "ISO-8859-15", "CP1250", "CP1251", "CP1252", "KOI8-R",
    "CP437", "GBK", "GB2312", "GB18030", "BIG5", "SHIFT_JIS", "CP932", "EUC-JP", "EUC-KR", "CP949",
)  # fmt: skip
_USUAL = "utf-8"


def _codec(name: str) -> str | None:
    with suppress(LookupError, ValueError):
        codec = codecs.lookup(name).name
        return codec if codec in (codecs.lookup(offered).name for offered in _OFFERED) else None
    return None


class Negotiator(telnetlib3.TelnetServer):  # type: ignore[misc]
    codec = _USUAL

    def connection_made(self, transport: BaseTransport) -> None:
        super().connection_made(transport)
        writer: Any = self.writer
        writer.set_ext_send_callback(CHARSET, self._choose)

    def on_request_charset(self) -> list[str]:
        return list(_OFFERED)

    def on_charset(self, charset: str) -> None:
        self.codec = _codec(charset) or _USUAL

    def _choose(self, offers: Sequence[str] | None = None) -> list[str] | str | None:
        """Pick from a client's own list. Older versions of the library also ask here for ours."""
        if offers is None:
            return self.on_request_charset()
        chosen = min(filter(_codec, offers), key=lambda name: _codec(name) != _USUAL, default=None)
        self.on_charset(chosen or _USUAL)
        return chosen

    def encode(self, text: str) -> bytes:
        try:
            return text.encode(self.codec)
        except UnicodeEncodeError:
            return b"".join(char.encode(self.codec, "ignore") or _stand_in(char) for char in text)


def _stand_in(char: str) -> bytes:
    return plain_marks(char).encode("ascii", "replace")
