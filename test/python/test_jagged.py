"""Jagged nested tensors, against each of their sequences alone."""

import fa3
import pytest
import torch
from contract import draw
from torch.nested import nested_tensor_from_jagged


def sdpa(*qkv):
    heads_first = [x.transpose(1, 2) for x in qkv]
    output = fa3.scaled_dot_product_attention(*heads_first, is_causal=True, enable_gqa=True)
    return output.transpose(1, 2)


def flash(*qkv):
    return fa3.flash_attn_func(*qkv, window_size=(4, 1), softmax_scale=0.2)


@pytest.mark.parametrize("attend", [sdpa, flash])
@pytest.mark.parametrize("lengths", [None, [2, 0, 11]])
def test_outputs_and_gradients(device, attend, lengths):
    *values, d_output = draw(device, (20, 4, 16), (30, 2, 16), (30, 2, 16), (20, 4, 16))
    q, k, v = [x.requires_grad_() for x in values]
    rows, keys = (torch.tensor(x, device=device) for x in ([0, 5, 5, 20], [0, 3, 10, 30]))
    lengths = lengths and torch.tensor(lengths, device=device)
    queries = nested_tensor_from_jagged(q, rows, lengths)
    output = attend(queries, *[nested_tensor_from_jagged(x, keys) for x in (k, v)])
    assert output.shape == queries.shape

    expected = torch.zeros_like(d_output)
    for b, length in enumerate(rows.diff() if lengths is None else lengths):
        own, theirs = slice(rows[b], rows[b] + length), slice(keys[b], keys[b + 1])
        expected[own] = attend(q[None, own], k[None, theirs], v[None, theirs])[0]
    torch.testing.assert_close(output.values(), expected, atol=0.02, rtol=0.02)
    gradients = [torch.autograd.grad(x, values, d_output) for x in (output.values(), expected)]
    torch.testing.assert_close(*gradients, atol=0.03, rtol=0.02)


def test_compiles_to_one_graph():
    torch.compiler.reset()
    x = torch.nested.nested_tensor(draw("cpu", (3, 2, 16), (7, 2, 16)), layout=torch.jagged)
    compiled = torch.compile(lambda x: sdpa(x, x, x) + x, fullgraph=True, backend="aot_eager")
    assert torch.equal(compiled(x).values(), (sdpa(x, x, x) + x).values())


def test_mistakes():
    x, y, z = [
        torch.nested.nested_tensor(draw("cpu", *[(n, 2, 16) for n in lengths]), layout=torch.jagged)
        for lengths in ((3, 7), (7, 3), (10,))
    ]
    with pytest.raises(ValueError, match="share their offsets"):
        flash(x, x, y)
    with pytest.raises(ValueError, match="batch sizes must agree"):
        flash(z, x, x)
    with pytest.raises(ValueError, match="jagged along dimension 2"):
        fa3.scaled_dot_product_attention(x, x, x)
    with pytest.raises(NotImplementedError, match="no attn_mask"):
        fa3.scaled_dot_product_attention(x, x, x, torch.ones(1))
    with pytest.raises(NotImplementedError, match="return_attn_probs"):
        fa3.flash_attn_func(x, x, x, return_attn_probs=True)
