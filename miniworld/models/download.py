"""Finds a model's files: in a folder, in the hub's cache, or by downloading them."""

import contextlib
import io
import json
import re
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from miniworld.models.protocol import ModelError

DOWNLOADING = "Downloading"
CHOOSE_ANOTHER = "Choose another: miniworld config embedded_model NAME"
# Weights as safetensors only: the older pickle format can run code.
_WANTED = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja", "*.tiktoken"]
_UNWANTED = ["*/*", "consolidated*"]


def size_in_words(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def on_disk(name: str) -> Path | None:
    """The folder that holds the whole model, if this machine has one. It touches no network."""
    if not is_hub_name(name):
        folder = Path(name).expanduser()
        return folder if _is_whole(folder) else None
    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(name, "config.json")
    except ValueError:  # The hub has further rules for names.
        return None
    return Path(cached).parent if isinstance(cached, str) and _is_whole(Path(cached).parent) else None


def size_to_fetch(name: str) -> int:
    return sum(file.file_size for file in _files(name) if file.will_download)


def fetch(name: str, report: Callable[[str], None]) -> Path:
    if folder := on_disk(name):
        return folder
    if not is_hub_name(name):
        cause = f"{name} is neither a hub name nor a folder with a tokenizer and safetensors weights."
        raise ModelError(cause, CHOOSE_ANOTHER, "model")
    import huggingface_hub

    files = _files(name)
    progress = _Progress(name, sum(file.file_size for file in files if file.will_download), report)
    with _explained(name):
        for file in sorted(files, key=lambda file: file.file_size):
            path = huggingface_hub.hf_hub_download(name, file.filename, tqdm_class=progress.bar())
    return Path(path).parent


def _files(name: str) -> list[Any]:
    import huggingface_hub

    with _explained(name):
        quiet = _Progress(name, 0, lambda text: None).bar()
        files: list[Any] = huggingface_hub.snapshot_download(
            name, dry_run=True, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, tqdm_class=quiet
        )
    if not any(file.filename.endswith(".safetensors") for file in files):
        raise ModelError(f"{name} has no safetensors weights.", CHOOSE_ANOTHER, "model")
    return files


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub client's errors share no base class.
        raise _explain(name, error) from error


class _Progress:
    def __init__(self, name: str, total: int, report: Callable[[str], None]) -> None:
        self._name = name.rpartition("/")[2]
        self._total = max(total, 1)
        self._report = report
        self._done = 0.0
        self._reported = 0.0
        self.add(0)

    def add(self, size: float) -> None:
        self._done = min(self._done + size, self._total)
        if time.monotonic() - self._reported > 0.25 or self._done == self._total:
            self._reported = time.monotonic()
            self._report(
                f"{DOWNLOADING} {self._name}: {self._done / self._total:.0%} of {size_in_words(self._total)}"
            )

    def bar(self) -> type:
        """The hub client reports progress only to a tqdm class."""
        import huggingface_hub.utils

        tqdm = huggingface_hub.utils.tqdm

        def begin(bar: Any, *args: Any, **kwargs: Any) -> None:
            self.add(kwargs.get("initial", 0))
            tqdm.__init__(bar, *args, **{**kwargs, "file": io.StringIO(), "disable": True})

        return type("Bar", (tqdm,), {"__init__": begin, "update": lambda bar, n=1: self.add(n or 0)})


def _explain(name: str, error: BaseException) -> ModelError:
    cause: BaseException | None = error
    while cause:
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if status in (401, 403, 404):
            remedy = "Check the name. If it has a licence to accept, do that and set HF_TOKEN."
            return ModelError(f"The hub does not offer {name} ({status}).", remedy, "model")
        if isinstance(cause, OSError) and cause.filename and cause.strerror:
            return ModelError(
                f"Cannot store {name}: {cause.strerror}.", "Set HF_HOME to a better place.", "model"
            )
        cause = cause.__cause__
    return ModelError(f"Cannot download {name}.", "Connect to the internet, or start Ollama.", "model")


def is_hub_name(name: str) -> bool:
    """Such a name is never a folder: the current one may be a stranger's vault. Write `./name` for that."""
    return bool(re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name, re.ASCII))


def _is_whole(folder: Path) -> bool:
    """False for what an interrupted download leaves."""
    try:
        names = {path.name for path in folder.iterdir() if path.exists()}
        index = "model.safetensors.index.json"
        shards = json.loads((folder / index).read_bytes())["weight_map"].values() if index in names else None
    except (OSError, ValueError, KeyError):
        return False
    has_tokenizer = bool(names & {"tokenizer.json", "tokenizer.model", "vocab.json"})
    return has_tokenizer and names >= {"config.json", *(shards or ["model.safetensors"])}
