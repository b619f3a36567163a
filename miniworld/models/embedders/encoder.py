"""The object in the embedder's worker process."""

import os
from pathlib import Path
from typing import Any

from miniworld.models.embedders.backends import label_for

# Lines of like length are batched together, and small batches waste the least on padding.
_BATCH = 16


class Encoder:
    def __init__(self, name: str, device: str) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
        # Half the cores: with the rest busy on the world and the model, more threads would only spin.
        os.environ.setdefault("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) // 2)))
        # The current folder may be a stranger's vault, where a folder could pose as the hub's model.
        if name.startswith((".", "~")):
            name = str(Path(name).expanduser().resolve())
        os.chdir(Path(__file__).parent)
        from sentence_transformers import SentenceTransformer

        self._name = name
        self._tagger: Any = None
        where = None if device == "auto" else device
        try:
            self._model: Any = SentenceTransformer(name, device=where, local_files_only=True)
        except (OSError, ValueError):  # Not downloaded yet, or only in part.
            self._model = SentenceTransformer(name, device=where)

    def embed(self, texts: list[str], query: bool) -> bytes:
        encode = self._model.encode_query if query else self._model.encode_document
        label = label_for(Path(self._name).name, query) or None
        vectors = encode(texts, prompt=label, batch_size=_BATCH, show_progress_bar=False)
        packed: bytes = vectors.astype("float32").tobytes()
        return packed

    def tag(self, lines: list[list[str]]) -> Any:
        from miniworld.models.embedders.tagger import Tagger

        self._tagger = self._tagger or Tagger.load(self._model)
        return self._tagger.tag(lines)

    def embed_names(self, names: list[str]) -> bytes:
        from miniworld.models.embedders.tagger import as_names, name_weights

        plain = self._model.encode(names, batch_size=_BATCH, show_progress_bar=False, convert_to_tensor=True)
        packed: bytes = as_names(plain.float().cpu(), name_weights()).numpy().tobytes()
        return packed
