"""What servers say about a model. The protocol has only its name, so each has added fields of its own."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from miniworld.models.choice import billions_in
from miniworld.models.reasoning import shows_reasoning

#: vLLM's, then OpenRouter's and Together's, Groq's and Mistral's.
_CONTEXT_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length")


@dataclass(frozen=True)
class Report:
    """None stands for what the server has not said."""

    billions: float | None = None
    bytes: int | None = None
    context_tokens: int | None = None
    chat: bool | None = None
    thinking: bool | None = None
    tools: bool = False
    schema: bool = False
    is_llama_server: bool = False


def _object(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and value > 0 else None


def from_listing(entry: Mapping[str, Any]) -> Report:
    """Reads an entry of `/v1/models`."""
    meta, abilities = _object(entry.get("meta")), _object(entry.get("capabilities"))
    parameters = entry.get("supported_parameters") or ()
    of_ray_serve = _object(entry.get("metadata")).get("max_request_context_length")
    contexts = [meta.get("n_ctx"), *map(entry.get, _CONTEXT_FIELDS), of_ray_serve]
    return Report(
        billions=(_count(meta.get("n_params")) or 0) / 1e9 or None,
        bytes=_count(meta.get("size")),
        context_tokens=next(filter(None, map(_count, contexts)), None),
        chat=abilities.get("completion_chat"),
        thinking="reasoning" in parameters if parameters else abilities.get("reasoning"),
        tools="tools" in parameters or bool(abilities.get("function_calling")),
        schema="structured_outputs" in parameters or entry.get("owned_by") in ("llamacpp", "vllm"),
        is_llama_server=entry.get("owned_by") == "llamacpp",
    )


def with_llama_props(report: Report, props: Mapping[str, Any]) -> Report:
    """Adds llama-server's `/props`, where the context is that of one slot."""
    context = _count(_object(props.get("default_generation_settings")).get("n_ctx"))
    template = props.get("chat_template")
    return replace(
        report,
        context_tokens=context or report.context_tokens,
        thinking=shows_reasoning(template) if isinstance(template, str) else None,
        tools=bool(_object(props.get("chat_template_caps")).get("supports_tools")),
    )


def with_lm_studio(report: Report, name: str, listing: Mapping[str, Any]) -> Report:
    """Adds LM Studio's `/api/v1/models`, where the context is the one that the model was loaded with."""
    for entry in map(_object, listing.get("models") or ()):
        instances = [_object(each) for each in entry.get("loaded_instances") or ()]
        if entry.get("key") == name or any(each.get("id") == name for each in instances):
            contexts = [_count(_object(each.get("config")).get("context_length")) for each in instances]
            abilities = _object(entry.get("capabilities"))
            return replace(
                report,
                thinking="reasoning" in abilities or None,
                billions=billions_in(entry.get("params_string")),
                context_tokens=min(filter(None, contexts), default=None),
                tools=bool(abilities.get("trained_for_tool_use")),
                schema=True,
            )
    return report
