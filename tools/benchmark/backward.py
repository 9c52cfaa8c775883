#!/usr/bin/env python3
"""Times the backward pass beside its peers on a Hopper GPU, through autograd."""

import argparse
import functools
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import cases
import fa3
import peers
import plot
import torch
import torch._functorch.config
from benchmark import show, summarize
from cases import Case
from fa3._runtime import timing
from fa3._runtime.timing import Attend
from torch import Tensor

WORK_OVER_FORWARD = 2.5
"""Five matmuls count, whatever a contender computes again."""
LENGTHS, SUSTAINED_LENGTH = (1024, 4096, 16384), 4096
ABLATIONS = (
    "query-gradient=recompute",
    "query-gradient=unordered",
    "query-gradient=ordered key-order=backward",
    "software-pipeline=false",
    "fold-statistics=false",
    "fold-statistics=false prefetch-gathers=false",
)


def _plain(case: Case, names: Sequence[str] = (peers.CUDNN, peers.FLASH3)) -> Case:
    case.calls = {"fa3": functools.partial(fa3.flash_attn_func, causal=bool(case.mask_mod))}
    return cases.beside(case, *names)


def grid() -> Iterator[Case]:
    for size, causal, length in itertools.product(cases.HEAD_SIZES, (False, True), LENGTHS):
        case = _plain(cases.on_grid(size, causal, length))
        case.sustained = causal and length == SUSTAINED_LENGTH
        yield case


def grouped() -> Iterator[Case]:
    for batch, length, heads, size in ((1, 8192, (32, 8), 128), (2, 4096, (64, 8), 64)):
        inputs = cases.draw_inputs(batch, length, heads, size)
        yield _plain(cases.plain(f"{heads[0]}/{heads[1]} heads of {size}", inputs, causal=True))


def wide() -> Iterator[Case]:
    for causal in False, True:
        inputs = cases.draw_inputs(1, 8192, (4, 4), 512)
        name = f"D=512 {'causal' if causal else 'full'} S=8192"
        yield _plain(cases.plain(name, inputs, causal), [peers.EFFICIENT])


def variants() -> Iterator[Case]:
    for case in cases.variants():
        if peers.FLEX not in case.theirs:
            continue
        batch, length, _, _ = case.input_sets[0][0].shape
        blocks = peers.list_blocks(case.mask_mod, length, batch)
        attend = functools.partial(fa3.flex_attention, score_mod=case.score_mod)
        masks = {"fa3": {"block_mask": blocks}, "fa3, mask_mod": {"mask_mod": case.mask_mod}}
        case.calls = {
            name: peers.heads_first(functools.partial(attend, **x)) for name, x in masks.items()
        }
        yield case


def ablation() -> Iterator[Case]:
    for size, causal in ((64, False), (128, False), (128, True)):
        case = cases.beside(_plain(cases.on_grid(size, causal, SUSTAINED_LENGTH)))
        case.settings = ABLATIONS
        yield case
    case = cases.beside(_plain(cases.on_grid(256, False, SUSTAINED_LENGTH)))
    case.settings = "query-gradient=recompute", "divide-sums=false", "fold-statistics=false"
    yield case


def packed() -> Iterator[Case]:
    case, (lengths, offsets) = cases.packed(), cases.draw_lengths()
    sequences = offsets, offsets, int(lengths.max()), int(lengths.max())

    # Unlike indexing, these views have gradients that copy nothing.
    def attend(*qkv: Tensor) -> Tensor:
        q, k, v = (x.squeeze(0) for x in qkv)
        output: Tensor = fa3.flash_attn_varlen_func(q, k, v, *sequences, causal=True)
        return output.unsqueeze(0)

    case.calls = {"fa3": attend}
    yield case


SUITES = {suite.__name__: suite for suite in (grid, grouped, wide, packed, variants, ablation)}
PLAIN_SUITES = "grid", "grouped", "ablation"


def compile_plain(case: Case, d_output: Tensor, options: str) -> Callable[[], Sequence[Tensor]]:
    """Returns a plain case's backward pass under pipeline options, which autograd cannot take."""
    q, k, v = (x.detach() for x in case.input_sets[0])
    output, lse = fa3.flash_attn_func(q, k, v, causal=bool(case.mask_mod), return_attn_probs=True)
    size, group = q.shape[3], q.shape[2] // k.shape[2]
    text = f"""
    !q = tensor<?x?x?x{group}x{size}xbf16>
    !kv = tensor<?x?x?x{size}xbf16>
    !lse = tensor<?x?x{group}x?xf32>
    func.func @backward(%q: !q, %k: !kv, %v: !kv, %o: !q, %lse: !lse, %do: !q) -> (!q, !kv, !kv) {{
      %dq, %dk, %dv = attn.backward ins(%q, %k, %v : !q, !kv, !kv)
          forward(%o, %lse : !q, !lse) gradients(%do : !q) outs(%q, %k, %v : !q, !kv, !kv)
          layout(bshd) scale({size**-0.5}) {"causal" if case.mask_mod else ""}
      return %dq, %dk, %dv : !q, !kv, !kv
    }}"""
    q, output, d_output = (x.unflatten(2, (-1, group)) for x in (q, output, d_output))
    arguments = q, k, v, output, lse.unflatten(1, (-1, group)), d_output
    return functools.partial(cases.compile_once(text, options), *arguments)


def measure(case: Case, chosen_peers: list[str], settings: Sequence[str]) -> dict[str, Any]:
    """Returns each contender's TFLOP/s by kind of timing. All must agree with fa3's gradients."""
    qkv = [x.requires_grad_() for x in case.input_sets[0]]
    d_output = torch.randn_like(qkv[0])
    attends: dict[str, Attend] = case.calls | {
        name: make() for name, make in case.theirs.items() if name in chosen_peers
    }
    passes: dict[str, Callable[[], Sequence[Tensor]]] = {
        name: functools.partial(torch.autograd.grad, attend(*qkv), qkv, d_output, retain_graph=True)
        for name, attend in attends.items()
    }
    passes |= {
        options: compile_plain(case, d_output, options) for options in [*settings, *case.settings]
    }
    ours = torch.cat([x.flatten() for x in passes["fa3"]()]).float()
    for name, backward in passes.items():
        theirs = torch.cat([x.flatten() for x in backward()]).float()
        if not (ours - theirs).norm() < torch.finfo(d_output.dtype).eps * theirs.norm():
            sys.exit(f"fa3 and {name} disagree for {case.name}")
    loads = {name: timing.Load(x) for name, x in passes.items()}
    seconds = {"burst": timing.time_bursts(loads)}
    if case.sustained:
        loads["fa3"].sustained()  # The clock takes long to settle after idling.
        seconds["sustained"] = {name: x.sustained() for name, x in loads.items()}
    return {"name": case.name, "unit": case.unit} | {
        kind: {name: WORK_OVER_FORWARD * case.work / time for name, time in times.items()}
        for kind, times in seconds.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument(
        "--also", action="append", default=[], metavar="OPTIONS", help="time these options too"
    )
    installed = peers.find_installed()
    parser.add_argument("--peers", nargs="*", choices=installed, default=installed)
    parser.add_argument("--plot", type=Path, help="draw the grid here, with Matplotlib")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("the benchmark needs a Hopper GPU")
    torch.manual_seed(0)
    # Each forward pass is differentiated many times.
    torch._functorch.config.donated_buffer = False
    machine = f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}"
    print(machine)
    for suite in arguments.suites:
        print(suite)
        rows = []
        for case in SUITES[suite]():
            rows.append(measure(case, arguments.peers, arguments.also * (suite in PLAIN_SUITES)))
            show(rows[-1])
        summarize(rows)
        if arguments.plot and suite == "grid":
            plot.draw_grid(rows, f"The backward pass. {machine}", arguments.plot)


if __name__ == "__main__":
    main()
