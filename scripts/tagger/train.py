"""Fits the tagger's weights: `python -m scripts.tagger.train`. It needs no GPU."""

import argparse
import json
from pathlib import Path
from random import Random

import torch
from safetensors.torch import load_file, save_file
from sentence_transformers import SentenceTransformer
from torch.nn.functional import cross_entropy

from miniworld.config import Config
from miniworld.minds.understanding.shapes import Errand, Kind, Role, Tone
from miniworld.models.embedders.tagger import ROLE, WEIGHTS, Tagger
from scripts.tagger.examples import Example, Writer

LABELS = {"kind": list(Kind), "tone": list(Tone), "errand": list(Errand), ROLE: list(Role)}
# The lowest layers stay as they are, which spares their backward pass.
_ADAPTED = tuple(f"encoder.layer.{number}." for number in range(2, 6))
_RANK, _BATCH, _IGNORED = 16, 24, -100


def fresh_weights(embedder: SentenceTransformer) -> dict[str, torch.Tensor]:
    weights = {}
    for name, layer in embedder[0].auto_model.named_modules():
        if name.startswith(_ADAPTED) and isinstance(layer, torch.nn.Linear):
            weights[f"{name}.down"] = torch.randn(layer.in_features, _RANK) / layer.in_features**0.5
            weights[f"{name}.up"] = torch.zeros(_RANK, layer.out_features)
    for head, labels in LABELS.items():
        weights[head] = torch.randn(embedder[0].auto_model.config.hidden_size, len(labels)) * 0.02
        weights[f"{head}.bias"] = torch.zeros(len(labels))
    return weights


def loss_of(tagger: Tagger, batch: list[Example]) -> torch.Tensor:
    logits, starts = tagger.scores([example.words for example in batch])
    roles = torch.full(logits[ROLE].shape[:2], _IGNORED)
    for row, example in enumerate(batch):
        for word, token in starts[row].items() if example.roles else ():
            roles[row, token] = LABELS[ROLE].index(example.roles[word])
    loss = cross_entropy(logits.pop(ROLE).flatten(0, 1), roles.flatten(), reduction="sum") / 4
    for head, scores in logits.items():
        answers = (getattr(example, head) for example in batch)
        wanted = torch.tensor([LABELS[head].index(answer) if answer else _IGNORED for answer in answers])
        loss = loss + cross_entropy(scores, wanted, reduction="sum", label_smoothing=0.03)
    return loss / len(batch)


def batches_of(examples: list[Example], random: Random) -> list[list[Example]]:
    """Batch lines of like length, which wastes little on padding."""
    batches = []
    for start in range(0, len(examples), 24 * _BATCH):
        pool = sorted(examples[start : start + 24 * _BATCH], key=lambda example: len(example.words))
        batches += [pool[at : at + _BATCH] for at in range(0, len(pool), _BATCH)]
    random.shuffle(batches)
    return batches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=40_000, help="how many to train on, each once")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--resume", type=Path, help="weights to go on from, at half the rate")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    embedder = SentenceTransformer(Config.embedder.default, device="cpu").requires_grad_(False)
    first = load_file(options.resume) if options.resume else fresh_weights(embedder)
    weights = {name: weight.float().requires_grad_() for name, weight in first.items()}
    tagger = Tagger(embedder, weights, LABELS)
    batches = batches_of(list(Writer(options.seed).examples(options.lines)), Random(options.seed))
    peak = 1.5e-3 if options.resume else 3e-3
    optimizer = torch.optim.AdamW(weights.values(), lr=peak, betas=(0.9, 0.98), fused=True)
    rate = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 30, 1 - step / len(batches))
    )
    recent = 0.0
    for step, batch in enumerate(batches, 1):
        loss = loss_of(tagger, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 2.0)
        optimizer.step()
        optimizer.zero_grad()
        rate.step()
        recent += loss.item() / 50
        if step % 50 == 0:
            print(f"{step} of {len(batches)}: loss {recent:.3f}", flush=True)
            recent = 0.0
    halved = {name: weight.detach().half() for name, weight in weights.items()}
    save_file(halved, options.out, {"labels": json.dumps(LABELS)})


if __name__ == "__main__":
    main()
