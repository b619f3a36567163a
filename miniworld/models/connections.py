"""What every HTTP back end needs: addresses, client options, and errors in words."""

from __future__ import annotations

import contextlib
import functools
import ipaddress
import json
import re
import ssl
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx

from miniworld.models.protocol import Fault, ModelError, too_long

CONNECT_SECONDS = 3.0
#: For a listing, which needs no model.
LIST_SECONDS = 10.0
#: A large model on a slow disk.
LOAD_SECONDS = 600.0


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def place(url: str) -> str:
    """Host and port, without any password that the address holds."""
    return urlsplit(url).netloc.rpartition("@")[2]


@functools.cache
def _trust_nobody() -> ssl.SSLContext:
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def client_options(url: str, timeout: float) -> dict[str, Any]:
    """Arguments for an httpx client: explicit timeouts, and no proxy between us and this machine."""
    options: dict[str, Any] = {
        "timeout": httpx.Timeout(timeout, connect=CONNECT_SECONDS),
        "trust_env": not is_loopback(url),
        "follow_redirects": False,  # Prompts go to the server that the user named, and to no other.
        "limits": httpx.Limits(max_connections=None),
    }
    if url.startswith("http://"):
        options["verify"] = _trust_nobody()  # Unused without TLS, and loading certificates stalls the loop.
    return options


def complaint(body: object) -> str:
    """The one line that matters in a server's error."""
    if isinstance(body, str):
        with contextlib.suppress(ValueError):
            body = json.loads(body)
    while isinstance(body, dict) and (
        inner := body.get("error") or body.get("message") or body.get("detail")
    ):
        body = inner
    words = " ".join("".join(c if c.isprintable() else " " for c in str(body)).split())
    return words[:240].rstrip(".") or "no reason given"


def refusal(label: str, model: str, status: int, words: str) -> ModelError:
    """What an HTTP error means for us."""
    if status in (401, 403):
        return ModelError(
            f"{label} refused access ({status}).", "Check the API key in the environment.", "server"
        )
    if status in (429, 503):
        return ModelError(f"{label} is busy: {words}.", "Agents will try again.", "busy")
    if re.search(r"context (length|size|window)|too long|maximum context", words, re.IGNORECASE):
        return too_long(model)
    if re.search(r"memory", words, re.IGNORECASE):
        remedy = "Choose a smaller one: miniworld config model NAME"
        return ModelError(f"{label} cannot run {model}: {words}.", remedy, "model")
    if not model or 300 <= status < 400:
        return ModelError(
            f"{label} answered {status}: {words}.", "Check its address: miniworld doctor", "server"
        )
    ours = status in (400, 413, 422) or re.search(r"schema|grammar", words, re.IGNORECASE)
    fault: Fault = "request" if ours else "model"
    return ModelError(f"{label} failed with {model}: {words}.", "See the server's log.", fault)


@contextlib.contextmanager
def explained(label: str, remedy: str) -> Iterator[None]:
    """Turns whatever a connection or a strange answer raises into a `ModelError`."""
    try:
        yield
    except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout) as error:
        detail = f" ({complaint(error)})" if "SSL" in str(error) else ""
        raise ModelError(f"{label} is not answering{detail}.", remedy, "server") from error
    except (httpx.TimeoutException, TimeoutError) as error:
        raise ModelError(f"{label} is not answering in time.", remedy, "server") from error
    except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
        raise ModelError(f"{label} broke off the connection.", remedy, "server") from error
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{label} gave an answer that its protocol does not allow.",
            "Check its address: miniworld doctor",
            "server",
        ) from error
