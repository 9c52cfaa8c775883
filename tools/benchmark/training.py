#!/usr/bin/env python3
"""Times forward plus backward with learned biases and dropout, and a model's training step."""

import argparse
import functools
import itertools
import sys
from collections.abc import Callable, Sequence
from typing import Any

import cases
import fa3
import peers
import torch
from fa3._runtime import timing
from fa3._runtime.timing import Attend
from package import DEVICE, DTYPE, PREFILL_LENGTHS, make_llama
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention
from transformers.models.t5.modeling_t5 import T5Attention

BATCH, HEADS, LENGTH, T5_BUCKETS, RATE = 4, 16, 4096, 32, 0.1
Step = Callable[[], Sequence[Tensor]]


def make_steps(attends: dict[str, Attend], size: int, *parameters: Tensor) -> dict[str, Step]:
    qkv = [x.requires_grad_() for x in cases.draw_inputs(BATCH, LENGTH, (HEADS, HEADS), size)[0]]
    d_output = torch.randn_like(qkv[0])

    def step(attend: Attend) -> Sequence[Tensor]:
        gradients: Sequence[Tensor] = torch.autograd.grad(
            attend(*qkv), [*qkv, *parameters], d_output
        )
        return gradients

    return {name: functools.partial(step, x) for name, x in attends.items()}


def show(title: str, steps: dict[str, Step]) -> None:
    seconds = timing.time_bursts({name: timing.Load(x) for name, x in steps.items()})
    cells = []
    for name, step in steps.items():
        torch.cuda.reset_peak_memory_stats()
        step()
        gigabytes = torch.cuda.max_memory_allocated() / 1e9
        cells.append(f"{name} {seconds[name] * 1e3:.2f} ms, {gigabytes:.2f} GB")
    print(f"  {title:26} " + " | ".join(cells))


def show_learned(title: str, size: int, parameter: Tensor, score_mod: Any) -> None:
    ours = functools.partial(fa3.flex_attention, score_mod=score_mod, mask_mod=peers.is_causal)
    theirs = peers.flex(peers.list_blocks(peers.is_causal, LENGTH), score_mod)
    steps = make_steps({"fa3": peers.heads_first(ours), peers.FLEX: theirs}, size, parameter)
    for x, y in zip(*[step() for step in steps.values()], strict=True):
        if not (x - y).float().norm() < 4 * torch.finfo(DTYPE).eps * y.float().norm():
            sys.exit(f"fa3 and {peers.FLEX} disagree for {title}")
    show(title, steps)


def bias() -> None:
    x = torch.randn(1, HEADS, LENGTH, LENGTH, dtype=DTYPE, device=DEVICE, requires_grad=True)
    show_learned("bias [1, H, S, S], D=128", 128, x, lambda s, b, h, i, j: s + x[0, h, i, j])


def t5() -> None:
    x = torch.randn(T5_BUCKETS, HEADS, device=DEVICE, requires_grad=True)
    distances = torch.arange(-LENGTH, LENGTH, device=DEVICE)
    buckets = T5Attention._relative_position_bucket(distances, False, T5_BUCKETS).int()
    show_learned("T5 table, D=64", 64, x, lambda s, b, h, i, j: s + x[buckets[j - i + LENGTH], h])


def dropout() -> None:
    functions = {"fa3": fa3.scaled_dot_product_attention, peers.CUDNN: scaled_dot_product_attention}
    for size, causal in itertools.product((64, 128), (False, True)):
        attends = {
            name: peers.heads_first(functools.partial(x, dropout_p=RATE, is_causal=causal))
            for name, x in functions.items()
        }
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            show(f"D={size} {'causal' if causal else 'full'}", make_steps(attends, size))


def llama() -> None:
    model = make_llama(layers=1).model.train()

    def step(implementation: str, states: Tensor) -> Sequence[Tensor]:
        model.set_attn_implementation(implementation)
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION):
            output = model(inputs_embeds=states, use_cache=False).last_hidden_state
        trained = [states, *model.layers.parameters()]
        gradients: Sequence[Tensor] = torch.autograd.grad(output, trained, states)
        return gradients

    for length in PREFILL_LENGTHS:
        shape = 1, length, model.config.hidden_size
        states = torch.randn(shape, dtype=DTYPE, device=DEVICE, requires_grad=True)
        names = {"fa3": "fa3", peers.CUDNN: "sdpa"}
        show(f"{length} tokens", {k: functools.partial(step, x, states) for k, x in names.items()})


SUITES = {suite.__name__: suite for suite in (bias, t5, dropout, llama)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("the benchmark needs a Hopper GPU")
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for suite in arguments.suites:
        print(suite)
        SUITES[suite]()


if __name__ == "__main__":
    main()
