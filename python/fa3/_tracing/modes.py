"""Finds out whether one of PyTorch's own tracers or transforms is watching a call."""

import torch
from torch import _C
from torch.autograd import forward_ad
from torch.compiler import is_compiling

HAS_DYNAMIC_FLOATS = torch.__version__ >= "2.8"


def is_symbolic(x: float) -> bool:
    """Whether torch.compile may be building a graph that serves other values of `x` too."""
    if not is_compiling():
        return False
    if not HAS_DYNAMIC_FLOATS:  # Dynamo cannot tell yet, and will specialize the op on `x`.
        return True
    from torch.fx.experimental.symbolic_shapes import has_static_value

    return not has_static_value(x)


def refuse_transforms() -> None:
    """Raises under those that would pass an op of ours by. torch.compile cannot trace this."""
    if forward_ad._current_level >= 0:
        raise NotImplementedError("fa3 has no forward-mode derivatives")
    if _C._are_functorch_transforms_active():
        raise NotImplementedError("fa3 does not work under vmap, grad and the rest of torch.func")


def is_traced() -> bool:
    """Whether something follows every op of PyTorch's that is called now."""
    if is_compiling():
        return True
    refuse_transforms()
    return bool(_C._len_torch_dispatch_stack() or _C._is_tracing())


def is_in_autograd_function() -> bool:
    """Unlike `torch.no_grad()`, a `Function` switches forward-mode gradients off too."""
    if torch.compiler.is_dynamo_compiling():
        return False
    return not _C._is_fwd_grad_enabled() and not torch.is_inference_mode_enabled()
