#!/usr/bin/env python3
"""Saves the Q and K that a pretrained model makes of a text, for the suite `pretrained`."""

import argparse
from pathlib import Path
from typing import Any

import torch
import transformers

TOKENS = 8192


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("texts", type=Path, nargs="+", help=f"{TOKENS} tokens or more in all")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--layers", type=int, nargs="+", default=[7, 22])
    arguments = parser.parse_args()

    text = "\n".join(path.read_text(encoding="utf-8") for path in arguments.texts)
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    tokens = tokenizer(text, return_tensors="pt", truncation=True, max_length=TOKENS).input_ids
    if tokens.shape[1] < TOKENS:
        parser.error(f"the texts have only {tokens.shape[1]} tokens")

    layers = {}
    sdpa = transformers.AttentionInterface()["sdpa"]

    def record(module: Any, q: torch.Tensor, k: torch.Tensor, *rest: Any, **named: Any) -> Any:
        if module.layer_idx in arguments.layers:
            layers[module.layer_idx] = [x.transpose(1, 2).bfloat16().contiguous() for x in (q, k)]
        return sdpa(module, q, k, *rest, **named)

    transformers.AttentionInterface.register("record", record)
    model = transformers.AutoModel.from_pretrained(
        arguments.model, attn_implementation="record", dtype=torch.float32
    )
    with torch.no_grad():
        model(tokens)
    torch.save(layers, arguments.output)


if __name__ == "__main__":
    main()
