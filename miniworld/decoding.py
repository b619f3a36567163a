"""Turns the bytes of a file that a person saved into text."""

import locale
import os
import re

# Notepad's "ANSI" is the machine's own code page. Elsewhere, such a file most likely came from the West.
_ANSI = locale.getencoding() if os.name == "nt" else "cp1252"
_LONE_RETURN = re.compile(r"\r(?!\n)")


def decoded(data: bytes) -> tuple[str, str] | None:
    """Give the text and its encoding, or None if it is not text. Lines end in LF or CRLF."""
    from charset_normalizer import from_bytes  # Not every command reads a file.

    # The sample is one character, so the first encoding that fits is taken and odd text is never "corrected".
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", _ANSI],
        preemptive_behaviour=False,
    ).best()
    return None if match is None else (_LONE_RETURN.sub("\n", str(match)), match.encoding)
