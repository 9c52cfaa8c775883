"""What the arguments of the running model of Transformers ask of its attention.

Many models hand `position_ids`, `seq_idx`, `cu_seq_lens_*` or `output_attentions` neither to their
mask nor to the attention function. So model_watch.py notes them in a `ForwardPass`:

1. A mask that is made during the pass takes the packed documents in. From there on they travel
   with the mask, also into a layer that gradient checkpointing runs again after the pass.
2. Otherwise, an attention function that is handed the same argument keeps them apart.
3. If the pass ends with neither, and a row does hold several documents, the call raises.

A pass belongs to a thread. Dynamo traces a `threading.local`, but not a `ContextVar`.
"""

import threading
from typing import Any

from .packing import Hints


class Packing:
    """What the caller of a model has said about packed documents."""

    def __init__(self, hints: Hints, shape: tuple[int, int] | None) -> None:
        self.hints = hints
        self.shape = shape
        """The batch size and the number of tokens, if the model takes tokens."""
        self.is_honoured = False
        self.obstacle = ""
        """What lets the documents mix whatever self-attention does, if anything."""

    def is_for(self, batch: int, queries: int) -> bool:
        return self.shape is None or self.shape == (batch, queries)


class ForwardPass:
    def __init__(self, packing: Packing | None, wants_weights: bool) -> None:
        self.packing, self.wants_weights = packing, wants_weights
        self.memo: Any = None
        """For layers without a mask, what `MaskSource.memo` is for the others."""


class _Thread(threading.local):
    def __init__(self) -> None:
        self.forward_pass: ForwardPass | None = None
        """That of the innermost model that is running."""


thread = _Thread()
