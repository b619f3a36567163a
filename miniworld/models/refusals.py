"""What a server's error means for us: whose fault it is, and how long to wait."""

from __future__ import annotations

import contextlib
import json
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from miniworld.models.protocol import Fault, ModelError, too_long

#: Credit comes back when somebody pays, so there is little point in asking often.
_QUOTA_SECONDS = 300.0
_LONGEST_WAIT = 86_400.0
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}

_MODERATED = re.compile(r"moderat|flagged|guardrail|content[_ ](?:filter|policy|management)", re.IGNORECASE)
_QUOTA = re.compile(r"quota|credits?\b|usage limit|insufficient (?:balance|funds)", re.IGNORECASE)
_RATE_LIMIT = re.compile(r"rate[_ -]?limit|too many requests|overloaded", re.IGNORECASE)
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too long|maximum context", re.IGNORECASE)
_ADVICE = re.compile(r"(?:again|retry) (?:in|after) ((?:\d+(?:\.\d+)? ?(?:ms|[smh]))+)", re.IGNORECASE)


class Rejected(ModelError):
    """A server would not take a request that it might take in another form."""

    status = 0
    #: The whole of the error, which may name the field at fault.
    body = ""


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


def status_within(event: Mapping[str, Any]) -> int:
    """The status of an error that came inside a stream, after the response had begun with 200."""
    error = event["error"] if isinstance(event["error"], dict) else {}
    for code in (error.get("code"), error.get("status"), event.get("status")):
        if re.fullmatch(r"[45]\d\d", str(code)):
            return int(str(code))
    words = json.dumps(event["error"])
    return 429 if _RATE_LIMIT.search(words) or _QUOTA.search(words) else 500


def moderated(label: str, words: str) -> ModelError:
    return ModelError(
        f"{label} stopped a turn by its content rules: {words}.",
        "Other turns go on. A model on your own machine has no such filter.",
    )


def declined(model: str, words: str) -> ModelError:
    return ModelError(f"{model} declined to answer: {complaint(words)}.", "If that goes on, choose another.")


def refusal(
    label: str, model: str, status: int, body: str, headers: Mapping[str, str], how_to_log_in: str
) -> ModelError:
    """Explains an HTTP error. `model` is empty if the request was not about one."""
    words, wait = complaint(body), _wait(headers, body)
    if status != 401 and _MODERATED.search(body):
        return moderated(label, words)
    if status == 402 or (status in (400, 403, 429) and _QUOTA.search(words) and not wait):
        remedy = "Add credit, wait for it to be renewed, or choose another server."
        return ModelError(
            f"{label} says that your quota is used up: {words}.", remedy, "busy", wait or _QUOTA_SECONDS
        )
    if status in (401, 403):
        return ModelError(f"{label} refused access ({status}): {words}.", how_to_log_in, "server")
    if status in (429, 503, 529):
        when = f" in {wait:.0f} s" if wait >= 1 else ""
        return ModelError(f"{label} is busy: {words}.", f"Agents will try again{when}.", "busy", wait)
    if _TOO_LONG.search(words):
        return too_long(model)
    if re.search(r"memory", words, re.IGNORECASE):
        remedy = "Choose a smaller one: miniworld config model NAME"
        return ModelError(f"{label} cannot run {model}: {words}.", remedy, "model")
    if not model or 300 <= status < 400:
        remedy = "Check its address: miniworld doctor"
        return ModelError(f"{label} answered {status}: {words}.", remedy, "server")
    ours = status in (400, 413, 422) or re.search(r"schema|grammar|samplers", words, re.IGNORECASE)
    fault: Fault = "request" if ours else "model"
    rejected = Rejected(f"{label} failed with {model}: {words}.", "See the server's log.", fault)
    rejected.status, rejected.body = status, body
    return rejected


def _wait(headers: Mapping[str, str], body: str) -> float:
    """The seconds that the server asks for, in a header or else in its message; 0 if it does not say."""
    after, advice = headers.get("retry-after", "").strip(), _ADVICE.search(body)
    seconds = 0.0
    if re.fullmatch(r"\d+(\.\d+)?", after):
        seconds = float(after)
    elif after:
        with contextlib.suppress(ValueError, OverflowError):
            seconds = parsedate_to_datetime(after).timestamp() - time.time()
    elif advice:
        parts = re.findall(r"([\d.]+) ?(ms|[smh])", advice[1].lower())
        seconds = sum(float(number) * _SECONDS[unit] for number, unit in parts)
    return min(max(seconds, 0.0), _LONGEST_WAIT)
