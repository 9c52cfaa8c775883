"""Each argument that a model passes is honoured, harmless, or refused by name."""

import types

import pytest
import torch
from tiny_models import assert_close, attend, attend_densely, make_inputs, make_pair, make_qkv
from torch.nn.attention.flex_attention import BlockMask

transformers = pytest.importorskip("transformers")

EAGER = 'use attn_implementation="eager"'
QUERIES, KEYS = torch.arange(14)[:, None], torch.arange(14)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("sinks", torch.zeros(4)),
        ("s_aux", torch.zeros(2, 4)),
        ("cache", object()),
        ("head_mask", torch.ones(4)),
        ("output_attentions", True),
        ("indices", torch.zeros(1, 3, 2, dtype=torch.long)),
        ("block_indices", torch.zeros(1, 2, 14, 2, dtype=torch.long)),
        ("cu_seqlens", torch.tensor([0, 5, 14])),
        ("yet_to_be_invented", 0),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_refused(name, value):
    with pytest.raises(NotImplementedError, match=f"{name}.*{EAGER}"):
        attend(make_qkv("cpu"), **{name: value})


def test_an_unknown_argument_of_a_model():
    ours, _ = make_pair("llama", "cpu")
    with pytest.raises(NotImplementedError, match=f"document_ids.*{EAGER}"):
        ours(**make_inputs("none", "cpu"), document_ids=torch.zeros(2, 14))


def test_an_unknown_argument_of_the_mask_function():
    with pytest.raises(NotImplementedError, match=f"dilation.*{EAGER}"):
        transformers.AttentionMaskInterface()["fa3"](
            batch_size=1, q_length=2, kv_length=2, mask_function=lambda *_: True, dilation=2
        )


def test_what_tokenizers_and_trainers_pass(device):
    inputs = make_inputs("right", device)
    tokens = inputs["input_ids"]
    inputs |= {"token_type_ids": 0 * tokens, "labels": tokens, "num_items_in_batch": 26}
    inputs |= {"output_hidden_states": True, "output_attentions": False, "head_mask": None}
    inputs |= {"cache_position": torch.arange(14, device=device), "yet_to_be_invented": None}
    assert_close(*(model(**inputs).loss for model in make_pair("llama", device)))


def test_the_kernel_s_limits_say_to_use_eager():
    inputs = make_inputs("none", "cpu")
    with pytest.raises(ValueError, match=f"head sizes.*{EAGER}"):
        make_pair("llama", "cpu", head_dim=640)[0](**inputs)
    with pytest.raises(TypeError, match=f"float32.*{EAGER}"):
        make_pair("llama", "cpu")[0].float()(**inputs)


@pytest.mark.parametrize(
    ("arguments", "is_visible"),
    [
        ({"is_causal": True}, KEYS <= QUERIES),
        ({"is_causal": False}, KEYS >= 0),
        ({}, KEYS >= 0),
        ({"is_causal": True, "sliding_window": 3}, (KEYS <= QUERIES) & (KEYS > QUERIES - 3)),
    ],
)
def test_without_a_mask(device, arguments, is_visible):
    qkv = make_qkv(device)
    assert_close(attend(qkv, **arguments), attend_densely(qkv, is_visible))


def test_sinks(device):
    """Three keys and a sink all score 0."""
    q, k, v = make_qkv(device, keys=3)
    sinks = torch.tensor([0, 0, -torch.inf, 0], device=device)
    output = attend([0 * q, k, torch.ones_like(v)], is_causal=False, s_aux=sinks)
    assert output[0, 0, :, 0].tolist() == [0.75, 0.75, 1, 0.75]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float64], ids=str)
@pytest.mark.parametrize("is_packed", [False, True])
def test_sinks_of_any_type_beside_documents(device, dtype, is_packed):
    q, k, v = make_qkv(device)
    numbers = (KEYS >= 3) if is_packed else 0 * KEYS
    sinks, seq_idx = torch.zeros(4, dtype=dtype, device=device), numbers[None].int().to(device)
    output = attend([0 * q, k, torch.ones_like(v)], s_aux=sinks, seq_idx=seq_idx)
    counts = (numbers[:, None] == numbers).sum(-1)
    torch.testing.assert_close(output[0, :, 0, 0].cpu(), (counts / (counts + 1)).half())


def test_indices(device):
    qkv = make_qkv(device)
    picks = torch.cat([QUERIES, QUERIES // 2, QUERIES + 1, -QUERIES.sign()], 1).clamp(max=13)
    output = attend(qkv, is_causal=True, indices=picks[None].int().to(device))
    assert_close(output, attend_densely(qkv, (KEYS == QUERIES) | (KEYS == QUERIES // 2)))


def test_block_indices(device):
    """The first two heads see the query's own block, and the others block 0 too."""
    qkv = make_qkv(device)
    picks = torch.stack([torch.cat([QUERIES // 4, 0 * QUERIES + x], 1) for x in (-1, 0)])
    module = types.SimpleNamespace(config=types.SimpleNamespace(index_block_size=4))
    output = attend(qkv, None, module, is_causal=True, block_indices=picks[None].to(device))
    is_picked = (KEYS // 4 == QUERIES // 4) | ((KEYS < 4) & (torch.arange(4).view(4, 1, 1) >= 2))
    assert_close(output, attend_densely(qkv, is_picked & (KEYS <= QUERIES)))


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_block_mask_s_lists(device, is_packed):
    """Each block on the diagonal is listed as full, so the mask's function never applies."""
    qkv, places = make_qkv(device, queries=128, keys=128), torch.arange(128)
    counts = torch.ones(1, 1, 2, dtype=torch.int32, device=device)
    indices = torch.tensor([[[[0, 1], [1, 0]]]], dtype=torch.int32, device=device)
    mask = BlockMask.from_kv_blocks(
        0 * counts, indices, counts, indices, BLOCK_SIZE=64, mask_mod=lambda b, h, i, j: j <= i
    )
    numbers, arguments = places // 64, {}
    if is_packed:
        numbers = numbers + 2 * (places >= 100)
        offsets = torch.tensor([0, 100, 128], device=device)
        arguments = {"cu_seq_lens_q": offsets, "cu_seq_lens_k": offsets}
    output = attend(qkv, mask, **arguments)
    assert_close(output, attend_densely(qkv, numbers[:, None] == numbers))
