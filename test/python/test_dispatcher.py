"""The ops as PyTorch's tools for training see them."""

import functools

import fa3
import pytest
import torch
from contract import draw
from fa3._functions import ops
from test_pytorch import FUNCTIONS, differentiate, flash
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint, create_selective_checkpoint_contexts
from torch.utils.flop_counter import FlopCounterMode, sdpa_backward_flop_count, sdpa_flop_count


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, op, types, arguments=(), keywords=None):
        if op.namespace == "fa3":
            self.calls.append((op, arguments))
        return op(*arguments, **keywords or {})


@FUNCTIONS
def test_opcheck(device, attend):
    (x,) = draw(device, (2, 12, 6, 16))
    with Recorder() as recorder:
        differentiate(attend, x)
    (forward, given), (backward, saved) = recorder.calls
    given, saved = torch.utils._pytree.tree_map_only(torch.Tensor, torch.detach, (given, saved))
    torch.library.opcheck(forward, (*[x.requires_grad_() for x in given[:3]], *given[3:]))
    torch.library.opcheck(backward, saved)


@pytest.mark.parametrize(("saved", "passes"), [([], 3), ([torch.ops.fa3.attention.default], 2)])
def test_selective_checkpointing(monkeypatch, saved, passes):
    (x,) = draw("cpu", (2, 12, 6, 16))
    expected, calls, run = differentiate(flash, x), [], ops.run
    monkeypatch.setattr(ops, "run", lambda *given: calls.append(given) or run(*given))
    contexts = functools.partial(create_selective_checkpoint_contexts, saved)
    attend = functools.partial(checkpoint, flash, use_reentrant=False, context_fn=contexts)
    assert torch.equal(differentiate(attend, x), expected)
    assert len(calls) == passes


def test_autocast_gives_gradients_in_float32(device):
    (x,) = draw(device, (1, 2, 12, 16))

    def attend(x):
        return fa3.scaled_dot_product_attention(x, x.detach(), x.detach())

    with torch.autocast(device, torch.bfloat16):
        gradient = differentiate(attend, x.float())
    assert torch.equal(gradient, differentiate(attend, x).float())


def test_the_profiler_shows_each_call_once():
    (x,) = draw("cpu", (2, 12, 6, 16))
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        flash(x)
    assert [x.name for x in profile.events() if "fa3" in x.name] == ["fa3::attention"]
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        differentiate(flash, x)
    assert {"fa3::attention", "fa3::attention_backward"} <= {x.name for x in profile.events()}


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_flops_are_counted_as_pytorch_s(device):
    shapes = (2, 4, 10, 16), (2, 4, 12, 16), (2, 4, 12, 8)
    q, k, v = (x.to(device).requires_grad_() for x in draw("cpu", *shapes))
    expected = sdpa_flop_count(*shapes) + sdpa_backward_flop_count((2, 4, 10, 8), *shapes)
    for attend in (
        lambda: fa3.scaled_dot_product_attention(q, k[:, :2], v[:, :2], enable_gqa=True),
        lambda: fa3.flash_attn_func(*[x.transpose(1, 2) for x in (q, k, v)], causal=True),
    ):
        with FlopCounterMode(display=False) as counter:
            attend().sum().backward()
        assert counter.get_total_flops() == expected


def test_flops_of_sequences_go_by_their_lengths():
    x, cache = draw("cpu", (10, 2, 16), (4, 16, 2, 16))
    offsets, table = torch.tensor([0, 3, 10]), torch.tensor([[0, 1], [2, 3]])
    with FlopCounterMode(display=False) as counter:
        fa3.flash_attn_varlen_func(x, x, x, offsets, offsets, 7, 7)
    assert counter.get_total_flops() == 4 * (3 * 3 + 7 * 7) * 2 * 16
    for lengths, keys in ((offsets[1:], 13), (None, 64)):
        with FlopCounterMode(display=False) as counter:
            fa3.flash_attn_with_kvcache(
                x[:2, None], cache, cache, cache_seqlens=lengths, page_table=table
            )
        assert counter.get_total_flops() == 4 * keys * 2 * 16
