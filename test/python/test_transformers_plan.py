"""Ordinary masks become sequences and bounds, once for each forward pass."""

import re

import fa3
import pytest
import torch
from tiny_models import (
    PADDINGS,
    assert_close,
    attend,
    make_inputs,
    make_pair,
    make_qkv,
    transformers,
)
from torch.utils._python_dispatch import TorchDispatchMode

POSITIONS = [*range(5), 0, *range(8)]
SOLVED = "tiles wholly inside run no mask code|all of them run the mask, except where"


@pytest.fixture(autouse=True)
def forbid_tracing(monkeypatch):
    monkeypatch.delattr(fa3._functions.hugging_face, "attend_with_mods")


def run_in_steps(model, tokens, mask, cache):
    """A prefill, one that continues the cache, and a decoding step."""
    outputs = [
        model(tokens[:, a:b], None if mask is None else mask[:, :b], past_key_values=cache).logits
        for a, b in ((0, 10), (10, 13), (13, 14))
    ]
    return torch.cat(outputs, 1)[... if mask is None else mask.bool()]


@pytest.mark.parametrize("cache", ["dynamic", "static"])
@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("name", ["llama", "mistral", "llama4_text"])
def test_causal_windows_and_chunks(device, name, padding, cache):
    def run(model):
        if cache == "static":
            return run_in_steps(model, tokens, mask, transformers.StaticCache(model.config, 20))
        return run_in_steps(model, tokens, mask, transformers.DynamicCache(config=model.config))

    tokens, mask = make_inputs(padding, device).values()
    ours, theirs = make_pair(name, device, num_hidden_layers=1)
    with fa3.record_kernels() as kernels:
        assert_close(run(ours), run(theirs))
    assert ("key_starts" in kernels[0].ir) == (padding != "none")
    for kernel in kernels:
        assert re.search(SOLVED, kernel.remarks)
        assert ("j >=" in kernel.remarks) == (name != "llama")
        assert "element by element" not in kernel.remarks


@pytest.mark.parametrize(("name", "hidden"), [("llama", 5), ("mistral", 10), ("llama4_text", 13)])
def test_nan_in_cached_keys_that_a_bound_hides(device, name, hidden):
    ours, _ = make_pair(name, device, num_hidden_layers=1)
    tokens, mask = make_inputs("left", device).values()
    outputs = []
    for filling in (0, torch.nan):
        cache = transformers.DynamicCache()
        ours(tokens[:, :13], mask[:, :13], past_key_values=cache)
        cache.layers[0].values[1, :, :hidden] = filling
        outputs.append(ours(tokens[:, 13:], mask, past_key_values=cache).logits)
    assert torch.equal(*outputs)


@pytest.mark.parametrize("name", ["llama", "gemma2"])
@pytest.mark.parametrize("use_cache", [False, True])
@pytest.mark.parametrize("hint", ["position_ids", "cu_seq_lens", "seq_idx", "padded"])
def test_documents_become_packed_sequences(device, name, use_cache, hint):
    ours, theirs = make_pair(name, device)
    tokens = make_inputs("none", device)["input_ids"]
    positions = torch.tensor([POSITIONS, range(14)], device=device)
    offsets = torch.tensor([0, 5, 6, 14, 28], device=device)
    arguments = {
        "position_ids": {},
        "cu_seq_lens": {"cu_seq_lens_q": offsets, "cu_seq_lens_k": offsets},
        "seq_idx": {"seq_idx": (positions == 0).cumsum(-1)},
        "padded": {"attention_mask": torch.tensor([[1] * 14, [1] * 12 + [0] * 2], device=device)},
    }[hint]
    with fa3.record_kernels() as kernels:
        logits = ours(tokens, position_ids=positions, use_cache=use_cache, **arguments).logits
    expected = theirs(tokens, position_ids=positions, use_cache=False).logits
    assert_close(logits.flatten(0, 1)[:26], expected.flatten(0, 1)[:26])
    for kernel in kernels:
        assert "query_offsets" in kernel.ir
        assert "tensor.extract" not in kernel.ir


def test_sinks_go_with_packed_sequences(device):
    q, k, v = make_qkv(device)
    seq_idx = torch.tensor([[0] * 5 + [1] * 9], device=device)
    sinks = torch.tensor([1.0, 2.0, 3.0, 4.0], device=device)
    with fa3.record_kernels() as kernels:
        output = attend([0 * q, k, 0 * v + 1], is_causal=True, s_aux=sinks.log(), seq_idx=seq_idx)
    assert "query_offsets" in kernels[0].ir
    seen = torch.tensor([*range(1, 6), *range(1, 10)], device=device)[:, None]
    torch.testing.assert_close(output[0, :, :, 0].float(), seen / (seen + sinks), atol=1e-3, rtol=0)


def test_a_window_on_both_sides(device):
    tokens, mask = make_inputs("right", device).values()
    logits = []
    for model in make_pair("bert", device, sliding_window=3):
        states = torch.empty(2, 14, 0, dtype=model.dtype, device=device)
        create = transformers.masking_utils.create_bidirectional_sliding_window_mask
        logits.append(model(tokens, create(model.config, states, mask)).logits[mask.bool()])
    assert_close(*logits)


def test_the_layers_share_one_plan(monkeypatch):
    make_plan, plans = fa3._functions.model_layout.make_plan, []
    monkeypatch.setattr(
        fa3._functions.model_layout, "make_plan", lambda *x: plans.append(x) or make_plan(*x)
    )
    make_pair("gemma2", "cpu", num_hidden_layers=4)[0](**make_inputs("left", "cpu"))
    assert len(plans) == 2


class OpCounter(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = []

    def __torch_dispatch__(self, function, types, given=(), keywords=None):
        if not function.is_view:
            self.names.append(function.overloadpacket.__name__)
        return function(*given, **keywords or {})


@pytest.mark.parametrize(
    ("padding", "ops"), [(0, []), (3, ["max", "cumsum", "max", "add"])], ids=["whole", "padded"]
)
def test_a_decoding_step_takes_few_ops_and_reads_one_flag(padding, ops):
    is_token = (torch.arange(14) >= padding).expand(2, 14)
    with torch.no_grad(), OpCounter() as counter:
        transformers.AttentionMaskInterface()["fa3"](
            batch_size=2,
            q_length=1,
            kv_length=14,
            q_offset=13,
            mask_function=transformers.masking_utils.causal_mask_function,
            attention_mask=is_token,
        )
    assert counter.names == ["all", "_local_scalar_dense", *ops, "full"]


@pytest.mark.gpu
@pytest.mark.filterwarnings("default")
def test_a_decoding_step_synchronizes_once(recwarn):
    ours, _ = make_pair("llama", "cuda")
    tokens, mask = make_inputs("left", "cuda").values()
    cache = ours(tokens[:, :12], mask[:, :12]).past_key_values
    ours(tokens[:, 12:13], mask[:, :13], past_key_values=cache)
    torch.cuda.set_sync_debug_mode("warn")
    try:
        logits = ours(tokens[:, 13:], mask, past_key_values=cache).logits
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert sum("called a synchronizing" in str(x.message) for x in recwarn) == 1
    assert_close(logits, ours(tokens, mask).logits[:, 13:].float())
