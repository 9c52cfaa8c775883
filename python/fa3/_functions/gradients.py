"""What a backward pass takes from autograd and gives back, with or without the dispatcher."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._tracing.region import CUSTOM_GRADIENT
from .call import Sequences
from .variant import Regions


def list_parameters(regions: Regions, sequences: Sequences, needs: Sequence[bool]) -> list[int]:
    """Takes whether each tensor of the regions needs a gradient. Raises if a call has none."""
    if CUSTOM_GRADIENT in regions.score:
        raise NotImplementedError(
            "fa3 cannot follow the backward of a torch.autograd.Function in a score; write it "
            "with detach(), as in `x + (x.round() - x).detach()`"
        )
    if sequences.pages is not None:
        raise NotImplementedError("fa3 has no gradients with a page_table or cache_batch_idx")
    if sequences.picks is not None:
        raise NotImplementedError("fa3 has no gradients with indices; write them as a mask_mod")
    if sequences.qv is not None:
        raise NotImplementedError("fa3 has gradients with qv only if nothing is appended")
    return [number for number, needed in enumerate(needs) if needed and regions.has_slope(number)]


def list_given(results: Sequence[Tensor], gradients: Sequence[Tensor | None]) -> list[Tensor]:
    """Returns the output, the LSE, the output's gradient, and any of the LSE."""
    first = torch.zeros_like(results[0]) if gradients[0] is None else gradients[0]
    return [*results[:2], first, *[x for x in gradients[1:2] if x is not None]]


def place_gradients(
    gradients: Sequence[Tensor], parameters: Sequence[int], count: int
) -> list[Tensor | None]:
    """Returns an entry for each of `count` tensors."""
    found = dict(zip(parameters, gradients, strict=True))
    return [found.get(number) for number in range(count)]
