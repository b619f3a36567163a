"""The `ollama` client, set up so that it cannot hang or be led astray."""

from __future__ import annotations

import os
from urllib.parse import urlsplit

import ollama

from miniworld.models.connections import client_options

_PORT = 11434


def address(host: str | None) -> str:
    """The full address of a host as Ollama's own tools read it; by default `$OLLAMA_HOST`."""
    text = (host or os.environ.get("OLLAMA_HOST") or "").strip().rstrip("/")
    if "://" not in text:
        where, slash, path = text.partition("/")
        has_port = ":" in where.rpartition("]")[2]
        text = f"http://{where}{'' if has_port else f':{_PORT}'}{slash}{path}"
    parts = urlsplit(text)
    # `OLLAMA_HOST=0.0.0.0` tells the server where to listen; Windows cannot connect to it.
    if parts.hostname in (None, "0.0.0.0"):
        parts = parts._replace(netloc="127.0.0.1" + parts.netloc.removeprefix("0.0.0.0"))
    return parts.geturl().removesuffix("/v1").removesuffix("/api")


def connect(host: str | None, timeout: float) -> ollama.AsyncClient:
    url = address(host)
    return ollama.AsyncClient(url, **client_options(url, timeout))
