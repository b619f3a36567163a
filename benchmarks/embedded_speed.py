"""Speed and perplexity of the embedded model in each number format, on the CPU.

python -m benchmarks.embedded_speed README.md
"""

import argparse
import math
import statistics
import time
from pathlib import Path

import torch
import transformers

from miniworld.config import Config
from miniworld.models import download
from miniworld.models.embedded import int8

READ, WRITE = 256, 24


def measure(network, switch, tokens):
    """Reads a prompt, then steps through the next tokens one at a time as writing does."""
    cache = {"cache": transformers.DynamicCache(config=network.config)}
    started = time.perf_counter()
    switch.on = False
    output = network(tokens[:, :READ], logits_to_keep=1, **cache)
    read = time.perf_counter()
    losses, switch.on = [], True
    for at in range(READ, READ + WRITE):
        losses.append(-output.logits[0, -1].float().log_softmax(-1)[tokens[0, at]].item())
        output = network(tokens[:, at : at + 1], **cache)
    return READ / (read - started), WRITE / (time.perf_counter() - read), statistics.mean(losses)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="any English text of a few pages")
    parser.add_argument("--model", default=Config.embedded_model.default)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    folder = download.fetch(options.model, print)
    text = options.text.read_text(encoding="utf-8")
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt").input_ids
    networks = {}
    for name in ("float32", "float32 + int8", "bfloat16", "bfloat16 + int8"):
        network = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=name.split()[0])
        if switch := int8.speed_up(network.requires_grad_(False)) if "int8" in name else int8.Switch():
            networks[name] = network, switch
    results = {name: [] for name in networks}
    with torch.inference_mode():
        for number in range(options.rounds):
            for name, (network, switch) in networks.items():
                results[name].append(measure(network, switch, tokens[:, number * 97 :]))
    print("| Format | Reads, tokens/s | Writes, tokens/s | Perplexity |\n|---|---|---|---|")
    for name, rounds in results.items():
        reads, writes, losses = zip(*rounds, strict=True)
        speeds = f"{statistics.median(reads):.0f} | {statistics.median(writes):.1f}"
        print(f"| {name} | {speeds} | {math.exp(statistics.mean(losses)):.1f} |")


if __name__ == "__main__":
    main()
