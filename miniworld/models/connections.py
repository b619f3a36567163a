"""What every HTTP back end needs: addresses, client options, and errors in words."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import ipaddress
import ssl
from collections.abc import AsyncGenerator, Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx

from miniworld.models.protocol import ModelError
from miniworld.models.refusals import complaint

CONNECT_SECONDS = 3.0
#: For a listing, which needs no model.
LIST_SECONDS = 10.0
#: A large model on a slow disk.
LOAD_SECONDS = 600.0
_END_SECONDS = 0.2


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


def model_client(url: str, key: str | None, timeout: float, *, in_bulk: bool) -> httpx.AsyncClient:
    """Makes the client for a model server. `in_bulk` says that many calls will be in flight."""
    options = client_options(url, max(LOAD_SECONDS, timeout))
    if in_bulk and url.startswith("http://") and is_loopback(url):
        from miniworld.models.direct import DirectTransport  # aiohttp takes a quarter of a second to import.

        options["transport"] = DirectTransport()
    headers = {"Content-Type": "application/json"} | authorization(key)
    return httpx.AsyncClient(base_url=url, headers=headers, **options)


@functools.lru_cache(maxsize=64)
def address_of(base: str, path: str) -> httpx.URL:
    """Joins them once, as httpx would for every call."""
    return httpx.URL(f"{base.rstrip('/')}/{path}")


def authorization(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key and key.isascii() else {}


async def optional(client: httpx.AsyncClient, path: str) -> dict[str, Any]:
    """Fetches a JSON object that not every server offers; empty from one that does not."""
    with contextlib.suppress(ValueError, httpx.HTTPError):
        answer = await client.get(path, timeout=LIST_SECONDS)
        if answer.is_success and isinstance(said := answer.json(), dict):
            return said
    return {}


async def lines(answer: httpx.Response) -> AsyncGenerator[bytes]:
    """Yields the lines of a stream. `aiter_lines` would also split at Unicode separators in a reply."""
    rest = b""
    async for data in answer.aiter_bytes():
        *whole, rest = (rest + data).split(b"\n")
        for line in whole:
            yield line
    yield rest


async def read_out(rest: AsyncGenerator[bytes]) -> None:
    """Reads the end of a stream whose last event has come, so that the connection can be used again."""
    with contextlib.suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(_END_SECONDS):
            async for _ in rest:
                pass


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
