"""fa3.scaled_dot_product_attention beside PyTorch's."""

import math

import fa3
import pytest
import torch
from contract import check_bhsd, draw, largest
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.bias import causal_lower_right, causal_upper_left


def compare(*tensors, **keywords):
    output = fa3.scaled_dot_product_attention(*tensors, **keywords)
    wide = [x.double() if x.is_floating_point() else x for x in tensors]
    with sdpa_kernel(SDPBackend.MATH):
        exact = torch.nn.functional.scaled_dot_product_attention(*wide, **keywords)
    assert (output.shape, output.dtype) == (exact.shape, tensors[0].dtype)
    assert largest(output - exact) <= torch.finfo(output.dtype).eps * largest(tensors[2])
    return output


@pytest.mark.parametrize(
    ("query", "key", "keywords"),
    [
        ((2, 3, 70, 32), (2, 3, 90, 32), {"is_causal": True}),
        ((2, 3, 90, 32), (2, 3, 70, 32), {"is_causal": True, "scale": -0.2}),
        ((2, 6, 20, 32), (2, 2, 30, 32), {"enable_gqa": True}),
        ((2, 3, 20, 32), (1, 1, 30, 32), {}),
        ((20, 32), (30, 32), {}),
        ((3, 20, 32), (30, 32), {}),
        ((2, 2, 3, 20, 32), (2, 1, 3, 30, 32), {}),
        ((2, 3, 20, 20), (2, 3, 30, 20), {}),
        ((0, 3, 20, 32), (0, 3, 30, 32), {}),
        ((2, 3, 20, 32), (2, 3, 0, 32), {}),
    ],
)
def test_shapes(device, query, key, keywords):
    compare(*draw(device, query, key, key), **keywords)


@pytest.mark.parametrize("shape", [(20, 30), (2, 1, 1, 30), (4, 20, 1), (2, 4, 20, 30), (30,)])
@pytest.mark.parametrize("dtype", [torch.bool, torch.float16, torch.float32])
def test_masks(device, shape, dtype):
    q, k, v, mask = draw(device, (2, 4, 20, 32), *[(2, 2, 30, 32)] * 2, shape, dtype=torch.float16)
    compare(q, k, v, mask > -0.5 if dtype == torch.bool else mask.to(dtype), enable_gqa=True)


@pytest.mark.filterwarnings("ignore:Lower right causal bias")
@pytest.mark.parametrize(("queries", "keys"), [(4, 12), (70, 70), (12, 4)])
@pytest.mark.parametrize("make", [causal_lower_right, causal_upper_left])
def test_causal_biases(device, make, queries, keys):
    q, k, v = draw(device, (2, 4, queries, 16), *[(2, 2, keys, 16)] * 2)
    shift = keys - queries if make is causal_lower_right else 0
    output = fa3.scaled_dot_product_attention(q, k, v, make(queries, keys), enable_gqa=True)
    check_bhsd(output, q, k, v, modify=lambda s, i, j: s.masked_fill(j > i + shift, -math.inf))


@pytest.mark.parametrize("heads", [(6, 2, 6), (6, 6, 3), (12, 2, 3), (6, 1, 2), (6, 3, 1)])
def test_keys_and_values_with_different_heads(device, heads):
    compare(*draw(device, *[(2, count, 20, 16) for count in heads]), enable_gqa=True)


def test_the_output_is_laid_out_like_the_query(device):
    (x,) = draw(device, (2, 20, 20, 16))
    assert compare(x, x, x).is_contiguous()
    assert compare(x.transpose(1, 2), x, x).transpose(1, 2).is_contiguous()
    # As in nn.MultiheadAttention.
    for heads in 1, 20:
        y = x.view(-1, 2, heads, 16).permute(1, 2, 0, 3)
        assert compare(y, y, y).permute(2, 0, 1, 3).is_contiguous()
    shared = x[:1].transpose(1, 2).expand(2, -1, -1, -1)
    assert compare(shared, x, x).transpose(1, 2).is_contiguous()


def test_autocast(device):
    (x,) = draw(device, (1, 2, 20, 16), dtype=torch.float32)
    with torch.autocast(device, torch.bfloat16):
        output = fa3.scaled_dot_product_attention(x, x, x)
    assert torch.equal(output, compare(*[x.bfloat16()] * 3))


def test_autocast_rounds_the_mask(device):
    x, mask = draw(device, (1, 2, 20, 16), (20, 20), dtype=torch.float32)
    mask += 1000
    with torch.autocast(device, torch.bfloat16):
        output = fa3.scaled_dot_product_attention(x, x, x, mask)
    assert torch.equal(output, compare(*[x.bfloat16()] * 3, mask.bfloat16()))


def test_refusals():
    q, k = draw("cpu", (1, 4, 8, 16), (1, 2, 8, 16))
    with pytest.raises(ValueError, match="enable_gqa=True"):
        fa3.scaled_dot_product_attention(q, k, k)
    with pytest.raises(ValueError, match="does not broadcast"):
        fa3.scaled_dot_product_attention(q, q, q, torch.zeros(8, 7))
    with pytest.raises(TypeError, match="attn_mask must be"):
        fa3.scaled_dot_product_attention(q, q, q, torch.zeros(8, 8, dtype=torch.int64))
