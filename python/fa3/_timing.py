"""Times calls on a GPU that throttles under load. docs/performance.md explains the method."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any

import torch

ROUNDS, IDLE_SECONDS, BURST_SECONDS, SUSTAINED_SECONDS = 5, 0.05, 0.01, 1.0

Attend = Callable[..., Any]


class Contender:
    """A call on each set of inputs, captured in a CUDA graph with all that it launches."""

    def __init__(self, attend: Attend, input_sets: Sequence[Sequence[Any]]) -> None:
        attend(*input_sets[0])
        self._graph, self._calls = torch.cuda.CUDAGraph(), len(input_sets)
        with torch.cuda.graph(self._graph):
            self.outputs = [attend(*inputs) for inputs in input_sets]
        self._estimate = self._time(2)

    def _time(self, replays: int) -> float:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        self._graph.replay()
        start.record()
        for _ in range(replays):
            self._graph.replay()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) / replays / 1000

    def _seconds_per_call(self, duration: float) -> float:
        return self._time(max(2, round(duration / self._estimate))) / self._calls

    def burst(self) -> float:
        time.sleep(IDLE_SECONDS)
        return self._seconds_per_call(BURST_SECONDS)

    def sustained(self) -> float:
        self._seconds_per_call(SUSTAINED_SECONDS)
        return self._seconds_per_call(SUSTAINED_SECONDS)


def time_bursts(contenders: dict[str, Contender], rounds: int = ROUNDS) -> dict[str, float]:
    """Returns each contender's median seconds per call, over rounds in rotating order."""
    names = list(contenders)
    samples: dict[str, list[float]] = {name: [] for name in names}
    for round in range(rounds):
        first = round % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(contenders[name].burst())
    return {name: statistics.median(samples[name]) for name in names}
