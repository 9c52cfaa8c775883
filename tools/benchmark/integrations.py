#!/usr/bin/env python3
"""Times a step of unedited code on fa3, beside the same step on that code's default attention."""

import argparse
import contextlib
import functools
import itertools
import math
import statistics
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import fa3
import torch
import transformers
from package import DEVICE, DTYPE, make_llama, time_once
from torch import Tensor
from torch.nn.attention import restore_flash_attention_impl
from torch.nn.attention.varlen import varlen_attn

ROUNDS = 5
SECONDS = 0.1
"""A round repeats a step for about so long, as a loop of training or sampling would."""
Step = Callable[[], object]
Switch = Callable[[], contextlib.AbstractContextManager[None]]
"""Puts fa3 in the place of the default attention, for a while."""


def draw(*shape: int) -> Tensor:
    return torch.randn(shape, dtype=DTYPE, device=DEVICE)


@contextlib.contextmanager
def behind_pytorch() -> Iterator[None]:
    fa3.register_with_pytorch(DEVICE)
    yield
    restore_flash_attention_impl()


def switch_by_name(choose: Callable[[str], object], ours: str, default: str) -> Switch:
    @contextlib.contextmanager
    def switch() -> Iterator[None]:
        choose(ours)
        yield
        choose(default)

    return switch


def repeat(step: Step, count: int) -> None:
    for _ in range(count):
        step()


def show(title: str, step: Step, switch: Switch) -> None:
    """The time is that of the wall, so a step that the host bounds shows as such."""
    seconds: dict[str, list[float]] = {"fa3": [], "default": []}
    for _, name in itertools.product(range(ROUNDS), seconds):
        with switch() if name == "fa3" else contextlib.nullcontext():
            step()
            count = math.ceil(SECONDS / time_once(step))
            seconds[name].append(time_once(functools.partial(repeat, step, count)) / count)
    cells = [f"{name} {statistics.median(x) * 1e3:.2f} ms" for name, x in seconds.items()]
    print(f"{title}: {' | '.join(cells)}")


def show_training(title: str, model: Any, inputs: Tensor) -> None:
    trained = list(model.to(DEVICE, DTYPE).parameters())
    show(title, lambda: torch.autograd.grad(model(inputs).sum(), trained), behind_pytorch)


def encoder() -> None:
    layer = torch.nn.TransformerEncoderLayer(1024, 16, 4096, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 4)
    show_training("Training 4 layers of TransformerEncoder, 8 x 2048", model, draw(8, 2048, 1024))


def vit() -> None:
    import timm

    model = timm.create_model("vit_base_patch16_224")
    show_training("Training timm's ViT-B/16, 128 images", model, draw(128, 3, 224, 224))


def varlen() -> None:
    lengths = torch.randint(100, 2000, (32,)).tolist()
    offsets = torch.tensor([0, *itertools.accumulate(lengths)], dtype=torch.int32, device=DEVICE)
    qkv = [draw(sum(lengths), 16, 128).requires_grad_() for _ in range(3)]

    def step() -> object:
        output = varlen_attn(*qkv, offsets, offsets, *[max(lengths)] * 2, window_size=(-1, 0))
        return torch.autograd.grad(output, qkv, output.detach())

    show("varlen_attn and its gradients, 32 sequences", step, behind_pytorch)


def diffusion() -> None:
    fa3.register_as_flash_attention_3()
    from diffusers import WanTransformer3DModel

    model = WanTransformer3DModel(num_attention_heads=12, ffn_dim=8960, num_layers=4)
    model.to(DEVICE, DTYPE)
    inputs = draw(1, 16, 8, 64, 64), torch.ones(1, device=DEVICE), draw(1, 512, 4096)
    switch = switch_by_name(model.set_attention_backend, "_flash_3", "native")
    with torch.no_grad():
        show("4 layers of diffusers' Wan, 8192 tokens", lambda: model(*inputs), switch)


def batching() -> None:
    model = make_llama(layers=4)
    prompts = [[1] * length for length in torch.randint(100, 2000, (32,)).tolist()]
    generation = transformers.GenerationConfig(max_new_tokens=32, do_sample=False, eos_token_id=-1)
    show(
        "generate_batch on 4 layers of Llama 3 8B, 32 prompts",
        lambda: model.generate_batch(prompts, generation, progress_bar=False),
        switch_by_name(model.set_attn_implementation, "fa3", "sdpa"),
    )


SUITES = {suite.__name__: suite for suite in (encoder, vit, varlen, diffusion, batching)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("the benchmark needs a Hopper GPU")
    warnings.filterwarnings("error", "fa3 leaves an attention")
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for suite in arguments.suites:
        SUITES[suite]()


if __name__ == "__main__":
    main()
