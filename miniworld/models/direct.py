"""Carries httpx's requests to a server on this machine over aiohttp, at a fraction of the CPU time.

httpx's own transport parses HTTP in Python and polls every idle connection for each request, which with
many calls in flight is a sixth of a turn. It is kept wherever there may be a proxy or TLS.
"""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

import aiohttp
import httpx


@contextmanager
def _as_httpx_errors() -> Iterator[None]:
    try:
        yield
    except aiohttp.ConnectionTimeoutError as error:
        raise httpx.ConnectTimeout(str(error)) from error
    except aiohttp.ServerTimeoutError as error:
        raise httpx.ReadTimeout(str(error)) from error
    except aiohttp.ClientConnectorError as error:
        raise httpx.ConnectError(str(error)) from error
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
        raise httpx.ReadError(str(error)) from error


class _Body(httpx.AsyncByteStream):
    def __init__(self, answer: aiohttp.ClientResponse) -> None:
        self._answer = answer

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with _as_httpx_errors():
            while data := await self._answer.content.readany():
                yield data

    async def aclose(self) -> None:
        # One that was read to its end has been given back already. Closing any other stops the model.
        self._answer.close()


class DirectTransport(httpx.AsyncBaseTransport):
    def __init__(self) -> None:
        self._session: aiohttp.ClientSession | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        self._session = self._session or aiohttp.ClientSession(
            # Servers drop a connection after as little as five idle seconds.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
        )
        limits = request.extensions["timeout"]
        with _as_httpx_errors():
            answer = await self._session.request(
                request.method,
                str(request.url.copy_with(userinfo=b"") if request.url.userinfo else request.url),
                headers=request.headers.multi_items(),
                data=request.content or None,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(sock_connect=limits["connect"], sock_read=limits["read"]),
            )
        return httpx.Response(answer.status, headers=answer.raw_headers, stream=_Body(answer))

    async def aclose(self) -> None:
        if self._session:
            await self._session.close()
