"""Documents that share a row give what each does alone."""

import itertools

import fa3
import pytest
import torch
from tiny_models import (
    assert_close,
    attend,
    attend_densely,
    make_inputs,
    make_pair,
    make_qkv,
    transformers,
)

OFFSETS = [0, 5, 6, 14]
POSITIONS = [*range(5), 0, *range(8)]
NUMBERS = [0] * 5 + [1] + [2] * 8


def describe(hint, device):
    offsets = torch.tensor(OFFSETS, dtype=torch.int32, device=device)
    return {
        "cu_seq_lens": {"cu_seq_lens_q": offsets, "cu_seq_lens_k": offsets.clone()}
        | {"max_length_q": 8, "max_length_k": 8},
        "position_ids": {"position_ids": torch.tensor([POSITIONS], device=device)},
        "seq_idx": {"seq_idx": torch.tensor([NUMBERS], device=device)},
    }[hint]


def run_apart(model, tokens, offsets=OFFSETS):
    """Rotary positions are relative, so it does not matter whether they restart."""
    return torch.cat([model(tokens[:, a:b]).logits for a, b in itertools.pairwise(offsets)], 1)


@pytest.mark.parametrize("state", ["no cache", "cache", "static cache", "mask of ones"])
@pytest.mark.parametrize("hint", ["cu_seq_lens", "position_ids", "seq_idx"])
def test_a_decoder(device, hint, state):
    ours, theirs = make_pair("gemma2" if state == "cache" else "llama", device)
    tokens = make_inputs("none", device)["input_ids"][:1]
    arguments = describe(hint, device) | {"use_cache": state != "no cache"}
    if state == "static cache":
        arguments["past_key_values"] = transformers.StaticCache(ours.config, 20)
    if state == "mask of ones":
        arguments["attention_mask"] = torch.ones_like(tokens)
    assert_close(ours(tokens, **arguments).logits, run_apart(theirs, tokens))


def test_an_encoder(device):
    ours, theirs = make_pair("bert", device)
    tokens = make_inputs("none", device)["input_ids"][:1]
    arguments = describe("cu_seq_lens", device) | describe("position_ids", device)
    assert_close(ours(tokens, **arguments).logits, run_apart(theirs, tokens))


def test_a_model_that_computes_on_its_mask(device):
    ours, theirs = make_pair("doge", device)
    tokens = make_inputs("none", device)["input_ids"][:1]
    assert_close(ours(tokens, **describe("cu_seq_lens", device)).logits, run_apart(theirs, tokens))


def test_rows_that_are_packed_and_padded(device):
    ours, theirs = make_pair("llama", device)
    tokens, mask = make_inputs("left", device).values()
    positions = torch.tensor([POSITIONS, [0] * 5 + [*range(6), *range(3)]], device=device)
    logits = ours(tokens, mask, positions).logits
    assert_close(logits[:1], run_apart(theirs, tokens[:1]))
    assert_close(logits[1:, 5:], run_apart(theirs, tokens[1:], [5, 11, 14]))


def test_the_first_document_continues_the_cache(device):
    ours, theirs = make_pair("llama", device)
    tokens = make_inputs("none", device)["input_ids"][:1]
    cache = ours(tokens[:, :3]).past_key_values
    positions = torch.tensor([POSITIONS[3:]], device=device)
    logits = ours(tokens[:, 3:], position_ids=positions, past_key_values=cache).logits
    assert_close(logits, run_apart(theirs, tokens)[:, 3:])


def test_positions_that_skip_or_repeat_are_one_document(device):
    tokens = make_inputs("none", device)["input_ids"][:1]
    positions = torch.tensor([[2, 3, 4, 4, 4, 5, *range(20, 28)]], device=device)
    ours, theirs = make_pair("llama", device)
    with fa3.record_kernels() as kernels:
        logits = ours(tokens, position_ids=positions).logits
    assert_close(logits, theirs(tokens, position_ids=positions).logits)
    assert "tensor.extract" not in kernels[0].ir


@pytest.mark.parametrize("state", ["no cache", "cache", "padding"])
def test_positions_that_fall_start_a_document(device, state):
    ours, theirs = make_pair("llama", device)
    tokens = make_inputs("none", device)["input_ids"][:1]
    positions = torch.tensor([[*range(5), *range(2, 11)]], device=device)
    mask = torch.tensor([[1] * 13 + [0]], device=device) if state == "padding" else None
    logits = ours(tokens, mask, positions, use_cache=state != "no cache").logits
    assert_close(logits[:, :13], run_apart(theirs, tokens, [0, 5, 13]))


def test_a_gap_does_not_start_a_document(device):
    tokens, mask = make_inputs("gaps", device).values()
    positions = (mask.cumsum(-1) - 1) * mask
    pair = make_pair("llama", device)
    assert_close(*(x(tokens, mask, positions).logits[mask.bool()] for x in pair))


def test_a_document_of_seq_idx_may_be_in_pieces(device):
    qkv, numbers = make_qkv(device), torch.arange(14) // 3 % 2
    output = attend(qkv, is_causal=False, seq_idx=numbers[None].to(device))
    assert_close(output, attend_densely(qkv, numbers[:, None] == numbers))


@pytest.mark.parametrize("shape", [(14,), (1, 13), (2, 14), (1, 14, 1)], ids=str)
def test_a_seq_idx_of_another_shape(shape):
    arguments = describe("position_ids", "cpu") | {"seq_idx": torch.zeros(shape, dtype=torch.int32)}
    with pytest.raises(ValueError, match=r"seq_idx must be \[1, 14\]"):
        attend(make_qkv("cpu"), is_causal=True, **arguments)
    for name in ("llama", "bloom"):
        with pytest.raises(ValueError, match=r"seq_idx must be \[1, 14\]"):
            make_pair(name, "cpu")[0](make_inputs("none", "cpu")["input_ids"][:1], **arguments)


def test_a_dense_mask_overrides_positions(device):
    tokens = make_inputs("none", device)["input_ids"][:1]
    mask = torch.full((1, 1, 14, 14), -torch.inf, device=device).triu(1)
    arguments, pair = describe("position_ids", device), make_pair("llama", device)
    assert_close(*(x(tokens, mask.to(x.dtype), **arguments).logits for x in pair))


@pytest.mark.parametrize(
    ("batch", "keys", "query_offsets", "key_offsets"),
    [
        (1, 14, OFFSETS, OFFSETS),
        (1, 20, OFFSETS, [0, 1, 12, 20]),
        (2, 14, *[[0, 3, 14, 14, 28]] * 2),
    ],
)
def test_a_tower_without_a_mask(device, batch, keys, query_offsets, key_offsets):
    qkv = make_qkv(device, batch, keys=keys)
    offsets = [torch.tensor(x, device=device) for x in (query_offsets, key_offsets)]
    of_queries, of_keys = (torch.repeat_interleave(x.diff()).view(batch, 1, -1) for x in offsets)
    output = attend(qkv, is_causal=False, cu_seq_lens_q=offsets[0], cu_seq_lens_k=offsets[1])
    assert_close(output, attend_densely(qkv, of_queries[..., None] == of_keys[..., None, :]))


@pytest.mark.parametrize(
    ("query_offsets", "key_offsets"),
    [
        *[(x, x) for x in ([0, 14, 27], [1, 14, 28], [0, 14, 9, 28], [0, 5, 28])],
        ([0, 14, 20, 28], [0, 14, 21, 28]),
    ],
)
def test_wrong_offsets(device, query_offsets, key_offsets):
    arguments = {"is_causal": True}
    arguments["cu_seq_lens_q"] = torch.tensor(query_offsets, device=device)
    arguments["cu_seq_lens_k"] = torch.tensor(key_offsets, device=device)
    if device == "cuda":
        assert attend(make_qkv(device, 2), **arguments).isnan().all()
    else:
        with pytest.raises(ValueError, match="cu_seq_lens_q"):
            attend(make_qkv(device, 2), **arguments)


@pytest.mark.parametrize("name", ["llama", "bloom", "doge"])
def test_wrong_offsets_that_the_host_cannot_read_give_nan(monkeypatch, name):
    monkeypatch.setattr(fa3._functions.packing, "can_read", lambda _: False)
    tokens, offsets = make_inputs("none", "cpu")["input_ids"], torch.tensor([0, 5, 28])
    ours, _ = make_pair(name, "cpu", num_hidden_layers=1)
    assert ours(tokens, cu_seq_lens_q=offsets, cu_seq_lens_k=offsets).logits.isnan().all()


def test_offsets_for_the_queries_alone():
    with pytest.raises(TypeError, match="cu_seq_lens_k"):
        attend(make_qkv("cpu"), cu_seq_lens_q=torch.tensor(OFFSETS))


@pytest.mark.parametrize("hint", ["cu_seq_lens", "position_ids"])
def test_compiled(hint):
    ours, theirs = make_pair("llama", "cpu", num_hidden_layers=1)
    tokens = make_inputs("none", "cpu")["input_ids"][:1]
    torch.compiler.reset()
    compiled = torch.compile(ours, fullgraph=True, backend="eager")
    assert_close(compiled(tokens, **describe(hint, "cpu")).logits, run_apart(theirs, tokens))


@pytest.mark.gpu
def test_a_cuda_graph_follows_the_positions():
    ours, theirs = make_pair("llama", "cuda")
    tokens = make_inputs("none", "cuda")["input_ids"][:1]
    packed, positions = torch.tensor([POSITIONS]).cuda(), torch.arange(14).cuda()[None]
    ours(tokens, position_ids=packed)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        logits = ours(tokens, position_ids=positions).logits
    graph.replay()
    assert_close(logits, theirs(tokens).logits)
    positions.copy_(packed)
    graph.replay()
    assert_close(logits, run_apart(theirs, tokens))


@pytest.mark.gpu
@pytest.mark.filterwarnings("default")
def test_the_host_synchronizes_once_for_all_layers(recwarn):
    ours, _ = make_pair("llama", "cuda", num_hidden_layers=4)
    arguments = describe("position_ids", "cuda")
    tokens = make_inputs("none", "cuda")["input_ids"][:1]
    ours(tokens, **arguments)
    torch.cuda.set_sync_debug_mode("warn")
    try:
        ours(tokens, **arguments)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert sum("called a synchronizing" in str(x.message) for x in recwarn) < 4
