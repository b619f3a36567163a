"""Where an Ollama server is, and the `ollama` client set up so that it cannot hang or be led astray."""

from __future__ import annotations

import contextlib
import ipaddress
import os
from typing import TYPE_CHECKING

from miniworld.models.connections import client_options

if TYPE_CHECKING:
    import ollama

_PORT = 11434
_HOSTED = "ollama.com"


def address(host: str | None) -> str:
    """The full address of a host as Ollama's own tools read it; by default `$OLLAMA_HOST`."""
    text = (host or os.environ.get("OLLAMA_HOST") or "").strip().strip("\"'").strip()
    scheme, has_scheme, rest = text.partition("://") if "://" in text else ("http", "", text)
    where, slash, path = rest.partition("/")
    login, at, where = where.rpartition("@")
    name, port = _name_and_port(where)
    if not has_scheme and name.lower() == _HOSTED and port in ("", "443"):
        scheme = "https"
    elif not has_scheme:
        port = port or str(_PORT)
    url = f"{scheme}://{login}{at}{name}{':' if port else ''}{port}{slash}{path}"
    return url.rstrip("/").removesuffix("/v1").removesuffix("/api")


def _name_and_port(where: str) -> tuple[str, str]:
    """Splits an address into a host that can be connected to, and a port or "" if it has no valid one."""
    has_port = "]:" in where or where.count(":") == 1
    name, _, port = where.rpartition(":") if has_port else (where, "", "")
    with contextlib.suppress(ValueError):
        number = ipaddress.ip_address(name.strip("[]") or "0.0.0.0")
        # `0.0.0.0` and `::` tell the server where to listen; Windows cannot connect to them.
        if number.version == 4:
            name = "127.0.0.1" if number.is_unspecified else str(number)
        else:
            name = "[::1]" if number.is_unspecified else f"[{number}]"
    return name, port if port.isascii() and port.isdigit() and int(port) < 2**16 else ""


def connect(host: str | None, timeout: float) -> ollama.AsyncClient:
    import ollama

    url = address(host)
    return ollama.AsyncClient(url, **client_options(url, timeout))
