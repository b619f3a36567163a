"""The state of the models in words: for the status line, `@llm-status` and the model picker."""

from __future__ import annotations

from miniworld.daemons.hub import Level
from miniworld.daemons.shoggoth.scheduler import Scheduler
from miniworld.models.download import DOWNLOADING, size_in_words
from miniworld.models.embedded.backend import EmbeddedModel
from miniworld.models.pool import NO_HOST, OFF
from miniworld.models.stations import Station

_RESTING = "Agents are resting."


def _short(name: str | None) -> str:
    return (name or "").replace("\\", "/").rstrip("/").rpartition("/")[2].removesuffix(":latest")


def status_line(scheduler: Scheduler) -> tuple[str, Level, str]:
    """The text for wizards, its level, and the text for everyone else."""
    pool = scheduler.pool
    activity = next((station.activity for station in pool.stations if station.activity), "")
    # A failure stays in view while we try again, unless a download shows that it is over.
    if (problem := scheduler.problem) and not activity.startswith(DOWNLOADING):
        return (
            str(problem),
            "ok" if problem is OFF else "warning" if problem.fault == "busy" else "error",
            _RESTING,
        )
    if activity:
        return activity, "busy", "The model is loading."
    if not pool.working:
        return (
            ("Looking for a model", "busy", "The model is loading.")
            if pool.started
            else ("Model idle", "ok", "")
        )
    names = ", ".join(dict.fromkeys(_short(station.model()) for station in pool.working))
    kind = pool.working[0].backend.kind
    where = f"{len(pool.working)} of {len(pool.stations)} servers" if len(pool.stations) > 1 else kind
    troubles = [scheduler.mishap, *(station.problem or station.detour for station in pool.stations)]
    if scheduler.config.host:  # The user has said that there is a server.
        troubles += [station.problem or station.why_no_model() for station in pool.passed_over]
    if trouble := next(filter(None, troubles), None):
        return f"{names} ({where}). {trouble}", "warning", names
    return f"{names} ({where})", "ok", names


def full_status(scheduler: Scheduler, stations: list[Station]) -> str:
    config, usage = scheduler.config, scheduler.usage
    if not stations:
        return str(scheduler.problem or NO_HOST)
    lines = [line for station in stations for line in _about(station)]
    lines.append(f"Queue: {scheduler.running} running, {scheduler.waiting} waiting")
    if answered := usage.answered:
        lines += [
            f"Calls: {answered:,} answered, {usage.seconds / answered:.1f} s each; "
            f"{usage.failures:,} failed, {usage.empty:,} empty",
            f"Tokens: {usage.prompt_tokens:,} in prompts, {usage.output_tokens:,} in replies"
            + (f", {usage.reasoning_tokens:,} of them reasoning" if usage.reasoning_tokens else ""),
        ]
    caps = (config.calls_per_hour, config.tokens_per_hour)
    for what, used, cap in zip(("calls", "tokens"), usage.last_hour, caps, strict=True):
        if cap:
            lines.append(f"Last hour: {used:,} of {cap:,} {what}")
    lines += [str(trouble) for trouble in (usage.problem, scheduler.mishap) if trouble]
    return "\n".join(lines)


def _about(station: Station) -> list[str]:
    backend, name = station.backend, station.model()
    if station.problem or name is None:
        return [str(station.problem or station.why_no_model())]
    model = station.prepared(name)
    state = model.summary if model else station.activity or "not loaded yet"
    lines = [f"{backend.label}: {name}, {state}"]
    if station.detour:
        lines.append(f"  {station.detour}")
    if isinstance(backend, EmbeddedModel) and model:
        caches = f"{size_in_words(backend.cache_bytes)} of {size_in_words(backend.cache_budget)}"
        lines.append(f"  Runs on {backend.running_on}; prompt caches hold {caches}")
    elif note := backend.cache_note(name):
        lines.append(f"  {note}")
    return lines
