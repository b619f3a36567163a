"""Answers an aiohttp request with an ASGI application, so that MCP shares the page's port."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from aiohttp import web
from starlette.types import ASGIApp, Message


async def serve_asgi(app: ASGIApp, request: web.Request, extras: Mapping[str, Any]) -> web.StreamResponse:
    unread = [{"type": "http.request", "body": await request.read(), "more_body": False}]
    response = web.StreamResponse(status=500)
    finished = asyncio.Event()

    async def receive() -> Message:
        if unread:
            return unread.pop()
        await finished.wait()
        return {"type": "http.disconnect"}

    async def send(message: Message) -> None:
        with suppress(ConnectionError):
            if message["type"] == "http.response.start":
                response.set_status(message["status"])
                for name, value in message.get("headers", ()):
                    response.headers.add(name.decode("latin-1"), value.decode("latin-1"))
                await response.prepare(request)
            elif message.get("more_body"):
                await response.write(message.get("body", b""))
            else:
                finished.set()
                await response.write_eof(message.get("body", b""))

    scope = {
        "type": "http",
        "asgi": {"version": "3.0"},
        "http_version": f"{request.version.major}.{request.version.minor}",
        "method": request.method,
        "scheme": request.scheme,
        "path": request.path,
        "query_string": request.rel_url.raw_query_string.encode(),
        "headers": [(name.lower(), value) for name, value in request.raw_headers],
        **extras,
    }
    work = asyncio.ensure_future(app(scope, receive, send))
    try:
        await asyncio.shield(work)
    finally:
        # aiohttp cancels a handler whose client has gone, but an ASGI application expects to be told.
        finished.set()
        await work
    return response
