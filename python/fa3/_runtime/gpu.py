"""Runs a function on GPU tensors, op by op."""

from typing import Any

import torch

from . import ops
from .errors import CompileError
from .plan import Plan


class GpuProgram:
    def __init__(self, plan: Plan, sm_margin: int = 0) -> None:
        self._plan = plan
        *steps, last = plan.steps
        prepared = [(step, ops.prepare(step, plan, sm_margin)) for step in steps]
        self._steps = [(step, run) for step, run in prepared if run is not None]
        refused = [step for step, run in prepared if run is None]
        refused += [last] if last.op != "func.return" else []
        names = ", ".join(f"{step.op} at {step.location}" for step in refused)
        self.obstacle = names and (
            f"fa3.compile cannot run these ops on the GPU: {names}. Do that work in PyTorch."
        )
        """Why this function runs only on CPU tensors, or an empty string."""

    def run(self, device: torch.device, arguments: list[Any]) -> list[Any]:
        if self.obstacle:
            raise CompileError(self.obstacle)
        values = dict(zip(self._plan.arguments, arguments, strict=True))
        for step, run in self._steps:
            results = run(device, *(values[number] for number in step.operands))
            values.update(zip(step.results, results, strict=True))
        return [values[number] for number in self._plan.steps[-1].operands]
