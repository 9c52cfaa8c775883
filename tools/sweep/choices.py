"""Makes several runs of a model take the same top-k choices.

A detector ranks hundreds of proposals by scores that lie closer than float16 resolves, and the rank
decides where a proposal is in the output. Any change of rounding then swaps whole rows, whatever
the weights. With the choices fixed, the outputs are continuous in the attention's result. The
scores that were ranked count as outputs, so a fault that would change a choice still shows.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

Run = Callable[[Any], list[Tensor]]
"""Gives a model's outputs for one input."""


class _Chooser(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """The n-th call of `topk` takes the n-th of `choices`, or adds its own if there is none."""

    def __init__(self, choices: list[Tensor]) -> None:
        super().__init__()
        self._choices = choices
        self.scores: list[Tensor] = []

    def __torch_function__(
        self, function: Any, types: Any, given: Any = (), keywords: Any = None
    ) -> Any:
        keywords = keywords or {}
        result = function(*given, **keywords)
        if function not in (torch.topk, Tensor.topk):
            return result
        scores = given[0] if given else keywords["input"]
        if len(self.scores) == len(self._choices):
            self._choices.append(result.indices)
        indices = self._choices[len(self.scores)].to(scores.device)
        self.scores.append(scores.float().cpu())
        dim = given[2] if len(given) > 2 else keywords.get("dim", -1)
        return torch.return_types.topk((scores.gather(dim, indices), indices))


def fix_choices(run: Run) -> Run:
    """Returns a run in which every model chooses as the first one did."""
    choices: list[Tensor] = []

    def run_with_choices(model: Any) -> list[Tensor]:
        with _Chooser(choices) as chooser:
            outputs = run(model)
        return [*outputs, *chooser.scores]

    return run_with_choices
