#!/usr/bin/env python3
"""Trains a small Llama on packed documents, with fa3 and with PyTorch's SDPA, and plots the losses.

A document is a paragraph of the given files, and a token is one of its bytes.
"""

import argparse
import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import fa3
import torch
from matplotlib import pyplot
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModelForCausalLM, LlamaConfig

IGNORED = -100
"""The label that Transformers' loss leaves out."""


def pack(documents: list[bytes], length: int) -> Iterator[dict[str, Tensor]]:
    """Yields rows of `length` tokens. Positions that start again at 0 keep documents apart."""
    shuffler = random.Random(0)
    while True:
        row: list[tuple[int, int]] = []
        while len(row) < length:
            row += enumerate(shuffler.choice(documents))
        positions, tokens = torch.tensor(row[:length]).T[:, None]
        # No token predicts the first of the next document.
        labels = tokens.masked_fill(positions == 0, IGNORED)
        yield {"input_ids": tokens, "position_ids": positions, "labels": labels}


def train(attention: str, documents: list[bytes], settings: argparse.Namespace) -> list[float]:
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=256,
        hidden_size=64 * settings.heads,
        intermediate_size=192 * settings.heads,
        num_hidden_layers=settings.layers,
        num_attention_heads=settings.heads,
        use_cache=False,
    )
    model = AutoModelForCausalLM.from_config(config, attn_implementation=attention)
    model.to(settings.device).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
    rows = itertools.islice(pack(documents, settings.length), settings.steps)
    losses = []
    for row in (progress := tqdm(rows, attention, settings.steps)):
        with torch.autocast(settings.device, torch.bfloat16):
            loss = model(**{name: x.to(settings.device) for name, x in row.items()}).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        progress.set_postfix(loss=f"{losses[-1]:.3f}", refresh=False)
    return losses


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=argparse.FileType("rb"), help="text to learn")
    parser.add_argument("--plot", type=Path, default="loss.png")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    for name, default in {"steps": 200, "length": 8192, "layers": 4, "heads": 4}.items():
        parser.add_argument(f"--{name}", type=count, default=default)
    settings = parser.parse_args()
    if settings.device == "cuda" and not torch.cuda.is_available():
        parser.error("there is no GPU; try --device cpu --length 256 --layers 1 --heads 1")
    texts = [file.read().replace(b"\r\n", b"\n") for file in settings.files]
    documents = [x for text in texts for x in text.split(b"\n\n") if len(x) > 1]
    if not documents:
        parser.error("the files hold no text")

    fa3.register_with_transformers()
    for attention, style in (("fa3", "-"), ("sdpa", "--")):
        losses = train(attention, documents, settings)
        print(f"{attention}: the loss went from {losses[0]:.3f} to {losses[-1]:.3f}")
        pyplot.plot(range(1, len(losses) + 1), losses, style, label=attention)
    pyplot.xlabel("Step")
    pyplot.ylabel("Loss, in nats for each byte")
    pyplot.legend()
    pyplot.savefig(settings.plot)


if __name__ == "__main__":
    main()
