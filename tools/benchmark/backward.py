#!/usr/bin/env python3
"""Times the backward pass beside its peers on a Hopper GPU, through autograd."""

import argparse
import functools
import itertools
import sys
from collections.abc import Iterator

import cases
import fa3
import peers
import torch
import torch._functorch.config
from cases import Case
from fa3._runtime import timing
from fa3._runtime.timing import Attend

WORK_OVER_FORWARD = 2.5
"""Five matmuls count, whatever a contender computes again."""
LENGTHS = (1024, 4096, 16384)


def _plain(case: Case) -> Case:
    case.calls = {"fa3": functools.partial(fa3.flash_attn_func, causal=bool(case.mask_mod))}
    return cases.beside(case, peers.CUDNN, peers.FLASH3)


def grid() -> Iterator[Case]:
    for size, causal, length in itertools.product(cases.HEAD_SIZES, (False, True), LENGTHS):
        yield _plain(cases.on_grid(size, causal, length))


def grouped() -> Iterator[Case]:
    for batch, length, heads, size in ((1, 8192, (32, 8), 128), (2, 4096, (64, 8), 64)):
        inputs = cases.draw_inputs(batch, length, heads, size)
        yield _plain(cases.plain(f"{heads[0]}/{heads[1]} heads of {size}", inputs, causal=True))


def variants() -> Iterator[Case]:
    for case in cases.variants():
        if peers.FLEX not in case.theirs:
            continue
        batch, length, _, _ = case.input_sets[0][0].shape
        blocks = peers.list_blocks(case.mask_mod, length, batch)
        attend = functools.partial(fa3.flex_attention, score_mod=case.score_mod, block_mask=blocks)
        case.calls = {"fa3": peers.heads_first(attend)}
        yield case


SUITES = {suite.__name__: suite for suite in (grid, grouped, variants)}


def measure(case: Case) -> dict[str, float]:
    """Returns each contender's TFLOP/s. All must agree with fa3's gradients."""
    qkv = [x.requires_grad_() for x in case.input_sets[0]]
    d_output = torch.randn_like(qkv[0])
    attends: dict[str, Attend] = case.calls | {name: make() for name, make in case.theirs.items()}
    passes = {
        name: functools.partial(torch.autograd.grad, attend(*qkv), qkv, d_output, retain_graph=True)
        for name, attend in attends.items()
    }
    ours = torch.cat([x.flatten() for x in passes["fa3"]()]).float()
    for name, backward in passes.items():
        theirs = torch.cat([x.flatten() for x in backward()]).float()
        if not (ours - theirs).norm() < torch.finfo(d_output.dtype).eps * theirs.norm():
            sys.exit(f"fa3 and {name} disagree for {case.name}")
    seconds = timing.time_bursts({name: timing.Load(x) for name, x in passes.items()})
    return {name: WORK_OVER_FORWARD * case.work / x for name, x in seconds.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    suites = parser.parse_args().suites
    if not torch.cuda.is_available():
        sys.exit("the benchmark needs a Hopper GPU")
    torch.manual_seed(0)
    # Each forward pass is differentiated many times.
    torch._functorch.config.donated_buffer = False
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, in TFLOP/s")
    for case in itertools.chain.from_iterable(SUITES[suite]() for suite in suites):
        rates = " | ".join(f"{name} {rate:.0f}" for name, rate in measure(case).items())
        print(f"  {case.name:28} {rates}", flush=True)


if __name__ == "__main__":
    main()
