"""The network that reads a line: the default embedder, with small adapters and a head for each question.

It runs in the embedder's worker. The scripts in `scripts/tagger/` fit the weights that lie beside it.
"""

import copy
import json
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load_file

WEIGHTS = Path(__file__).with_name("tagger.safetensors")
NAME_WEIGHTS = Path(__file__).with_name("names.safetensors")
#: The head that labels each word. The others label the whole line.
ROLE = "role"
_MOST_TOKENS = 128
_REACH = 0.15


def as_names(vectors: Any, weights: dict[str, Any]) -> Any:
    """Move embeddings so that two names for one thing lie close, and names for two things do not."""
    shift = nearness(vectors, weights["anchors"]) @ weights["shifts"]
    return torch.nn.functional.normalize(vectors + shift, dim=-1)


def nearness(vectors: Any, anchors: Any) -> Any:
    """Give how much each vector follows each word that was trained on. One unlike them all stays put."""
    return ((vectors @ anchors.T - 1) / _REACH).exp()


@cache
def name_weights() -> dict[str, Any]:
    return {name: weight.float() for name, weight in load_file(NAME_WEIGHTS).items()}


class Tagger:
    def __init__(self, embedder: Any, weights: dict[str, Any], labels: dict[str, list[str]]) -> None:
        self.weights, self.labels = weights, labels
        self._tokenizer, plain = embedder.tokenizer, embedder[0].auto_model
        # The copy shares the embedder's weights, and keeps the adapters out of its embeddings.
        self._network = copy.deepcopy(plain, {id(weight): weight for weight in plain.parameters()}).eval()
        for name, layer in self._network.named_modules():
            if f"{name}.down" in weights:
                layer.register_forward_hook(partial(self._adapt, name))

    @classmethod
    def load(cls, embedder: Any, path: Path = WEIGHTS) -> "Tagger":
        with safe_open(path, "pt") as stored:
            names = stored.keys()
            weights = {name: stored.get_tensor(name).float().to(embedder.device) for name in names}
            return cls(embedder, weights, json.loads(stored.metadata()["labels"]))

    def _adapt(self, name: str, _: Any, inputs: Any, output: Any) -> Any:
        return output + inputs[0] @ self.weights[f"{name}.down"] @ self.weights[f"{name}.up"]

    def scores(self, lines: list[list[str]]) -> tuple[dict[str, Any], list[dict[int, int]]]:
        """Give each head's logits for lines of words, and the token at which each word begins."""
        tokens = self._tokenizer(
            lines,
            is_split_into_words=True,
            padding=True,
            truncation=True,
            max_length=_MOST_TOKENS,
            return_tensors="pt",
        ).to(self._network.device)
        states, mask = self._network(**tokens).last_hidden_state, tokens["attention_mask"].unsqueeze(-1)
        whole = (states * mask).sum(1) / mask.sum(1)
        logits = {
            head: (states if head == ROLE else whole) @ self.weights[head] + self.weights[f"{head}.bias"]
            for head in self.labels
        }
        backwards = (reversed(list(enumerate(tokens.word_ids(row)))) for row in range(len(lines)))
        return logits, [{word: token for token, word in row if word is not None} for row in backwards]

    def tag(self, lines: list[list[str]]) -> list[tuple[dict[str, dict[str, float]], list[str]]]:
        """Give, for each line, the odds of every head's labels, and the role of each word."""
        with torch.inference_mode():
            logits, starts = self.scores(lines)
        roles, names = logits.pop(ROLE).argmax(-1).tolist(), self.labels[ROLE]
        odds = {head: scores.softmax(-1).tolist() for head, scores in logits.items()}
        return [
            (
                {head: dict(zip(self.labels[head], odds[head][row], strict=True)) for head in odds},
                [names[roles[row][starts[row][at]] if at in starts[row] else 0] for at in range(len(words))],
            )
            for row, words in enumerate(lines)
        ]
