"""Times calls on a GPU that throttles under load. docs/performance.md explains the method."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

ROUNDS, IDLE_SECONDS, BURST_SECONDS, SUSTAINED_SECONDS = 5, 0.05, 0.01, 1.0

Attend = Callable[..., Any]


class Load:
    """Work for the GPU, which `enqueue` starts and which makes so many `calls`."""

    def __init__(self, enqueue: Callable[[], object], calls: int = 1) -> None:
        self._enqueue, self._calls = enqueue, calls
        self._estimate = self._time(2)

    def _time(self, repeats: int) -> float:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        self._enqueue()
        start.record()
        for _ in range(repeats):
            self._enqueue()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / repeats / 1000

    def _seconds_per_call(self, duration: float) -> float:
        return self._time(max(2, round(duration / self._estimate))) / self._calls

    def burst(self) -> float:
        time.sleep(IDLE_SECONDS)
        return self._seconds_per_call(BURST_SECONDS)

    def sustained(self) -> float:
        self._seconds_per_call(SUSTAINED_SECONDS)
        return self._seconds_per_call(SUSTAINED_SECONDS)


class Contender(Load):
    """A call on each set of inputs, captured in a CUDA graph with all that it launches."""

    def __init__(self, attend: Attend, input_sets: Sequence[Sequence[Any]]) -> None:
        attend(*input_sets[0])
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            self.outputs = [attend(*inputs) for inputs in input_sets]
        super().__init__(graph.replay, len(input_sets))


def time_bursts(contenders: Mapping[str, Load], rounds: int = ROUNDS) -> dict[str, float]:
    """Returns each contender's median seconds per call, over rounds in rotating order."""
    names = list(contenders)
    samples: dict[str, list[float]] = {name: [] for name in names}
    for round in range(rounds):
        first = round % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(contenders[name].burst())
    return {name: statistics.median(samples[name]) for name in names}
