#!/usr/bin/env python3
"""Times fa3 beside cuDNN on a Hopper GPU. docs/performance.md explains the method."""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import fa3
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

TOKENS, WIDTH = 16384, 2048
ROUNDS, IDLE_SECONDS, BURST_SECONDS, SUSTAINED_SECONDS = 5, 0.05, 0.01, 1.0
DTYPES = {"bf16": torch.bfloat16, "f16": torch.float16}

Attend = Callable[[torch.Tensor, torch.Tensor, torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class Shape:
    head_size: int
    causal: bool
    length: int

    @property
    def sizes(self) -> tuple[int, int, int, int]:
        return TOKENS // self.length, self.length, WIDTH // self.head_size, self.head_size

    @property
    def teraflop(self) -> float:
        return 4 * TOKENS * WIDTH * self.length / (1 + self.causal) / 1e12


def compile_fa3(head_size: int, causal: bool, dtype: str, options: str) -> Attend:
    """One kernel serves every batch size, length and number of heads."""
    text = f"""
    !t = tensor<?x?x?x{head_size}x{dtype}>
    func.func @attention(%q: !t, %k: !t, %v: !t) -> !t {{
      %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t)
          layout(bshd) scale({head_size**-0.5}) {"causal" if causal else ""}
      return %o : !t
    }}"""
    return fa3.compile(text, options=options)


def pytorch(backend: SDPBackend, causal: bool) -> Attend:
    def attend(*inputs: torch.Tensor) -> torch.Tensor:
        q, k, v = (x.transpose(1, 2) for x in inputs)
        with sdpa_kernel(backend):
            return scaled_dot_product_attention(q, k, v, is_causal=causal).transpose(1, 2)

    return attend


class Contender:
    """One call, captured in a CUDA graph with all the launches that it makes."""

    def __init__(self, attend: Attend, inputs: list[torch.Tensor]) -> None:
        attend(*inputs)
        self._graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self._graph):
            self.output = attend(*inputs)
        self._estimate = self._time(2)

    def _time(self, calls: int) -> float:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        self._graph.replay()
        start.record()
        for _ in range(calls):
            self._graph.replay()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / calls / 1000

    def seconds_per_call(self, duration: float) -> float:
        return self._time(max(2, round(duration / self._estimate)))

    def burst(self) -> float:
        time.sleep(IDLE_SECONDS)
        return self.seconds_per_call(BURST_SECONDS)

    def sustained(self) -> float:
        self.seconds_per_call(SUSTAINED_SECONDS)
        return self.seconds_per_call(SUSTAINED_SECONDS)


def check_outputs(
    contenders: dict[str, Contender], inputs: list[torch.Tensor], causal: bool
) -> None:
    """Compares the last head of what was timed with f32 attention."""
    q, k, v = (x[-1:, :, -1:].float() for x in inputs)
    exact = pytorch(SDPBackend.MATH, causal)(q, k, v)
    for name, contender in contenders.items():
        error = ((contender.output[-1:, :, -1:] - exact).norm() / exact.norm()).item()
        if not error < torch.finfo(inputs[0].dtype).eps:
            sys.exit(f"{name} is wrong: its relative error is {error:.2e}")


def measure(
    shape: Shape, dtype: str, attends: dict[str, Attend], sustained: bool
) -> dict[str, dict[str, float]]:
    """Returns TFLOP/s by kind of timing and contender."""
    # Q, K and V are 64 MiB each, so no call finds its inputs in the 50 MB of L2.
    inputs = [torch.randn(shape.sizes, dtype=DTYPES[dtype], device="cuda") for _ in range(3)]
    contenders = {name: Contender(attend, inputs) for name, attend in attends.items()}
    names = list(contenders)
    samples: dict[str, list[float]] = {name: [] for name in names}
    for round in range(ROUNDS):
        first = round % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(contenders[name].burst())
    rates = {"burst": {name: shape.teraflop / statistics.median(samples[name]) for name in names}}
    if sustained:
        rates["sustained"] = {name: shape.teraflop / contenders[name].sustained() for name in names}
    check_outputs(contenders, inputs, shape.causal)
    return rates


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--head-sizes", type=int, nargs="+", default=[64, 128])
    parser.add_argument("--lengths", type=int, nargs="+", default=[1024, 2048, 4096, 8192, 16384])
    parser.add_argument("--sustained-lengths", type=int, nargs="*", default=[8192])
    parser.add_argument("--dtype", choices=DTYPES, default="bf16")
    parser.add_argument(
        "--also", action="append", default=[], metavar="OPTIONS", help="time these options too"
    )
    parser.add_argument("--json", type=Path, help="write the results here")
    arguments = parser.parse_args()
    if any(length <= 0 or TOKENS % length for length in arguments.lengths):
        parser.error(f"each length must divide {TOKENS}")
    if any(size <= 0 or WIDTH % size for size in arguments.head_sizes):
        parser.error(f"each head size must divide {WIDTH}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if not torch.cuda.is_available():
        sys.exit("the benchmark needs a Hopper GPU")
    torch.manual_seed(0)
    machine = f"{torch.cuda.get_device_name()}, cuDNN {torch.backends.cudnn.version()}"
    settings = {"fa3": ""} | {f"fa3 {options}": options for options in arguments.also}
    print(f"{machine}, {arguments.dtype}. TFLOP/s of: cuDNN | {' | '.join(settings)}")

    rows = []
    for head_size in arguments.head_sizes:
        ratios: dict[str, list[float]] = {name: [] for name in settings}
        for causal in (False, True):
            attends = {"cuDNN": pytorch(SDPBackend.CUDNN_ATTENTION, causal)} | {
                name: compile_fa3(head_size, causal, arguments.dtype, options)
                for name, options in settings.items()
            }
            for length in arguments.lengths:
                shape = Shape(head_size, causal, length)
                sustained = length in arguments.sustained_lengths
                rates = measure(shape, arguments.dtype, attends, sustained)
                rows.append(asdict(shape) | rates)
                for name in settings:
                    ratios[name].append(rates["burst"][name] / rates["burst"]["cuDNN"])
                for kind, figures in rates.items():
                    label = (
                        f"D={head_size} {'causal' if causal else 'full':6} S={length:<5} {kind:9}"
                    )
                    print(label, *(f"{rate:5.0f}" for rate in figures.values()), flush=True)
        for name in settings:
            mean = statistics.geometric_mean(ratios[name])
            print(f"D={head_size} geometric mean over cuDNN, burst: {mean:.3f} for {name}")
    if arguments.json:
        report = {"version": 1, "machine": machine, "dtype": arguments.dtype, "results": rows}
        arguments.json.write_text(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
