"""Each function compiles to one graph, whichever of its sizes and numbers change."""

import fa3
import numpy as np
import pytest
import torch
from contract import draw
from torch.nn.attention.bias import causal_lower_right
from torch.nn.attention.flex_attention import AuxRequest


def flash(x, scale, cap):
    return fa3.flash_attn_func(x, x, x, scale, window_size=(x.shape[1] // 2, 1), softcap=cap)


def packed(x, scale, cap):
    offsets = torch.arange(x.shape[0] + 1, device=x.device) * x.shape[1]
    x, longest = x.flatten(0, 1), offsets.diff().max()
    settings = {"softmax_scale": scale, "softcap": cap, "num_splits": 2}
    return fa3.flash_attn_varlen_func(x, x, x, offsets, offsets, longest, longest, **settings)


def decode(x, scale, cap):
    offsets = torch.arange(x.shape[0] + 1, device=x.device)
    k_cache, v_cache, new = x.clone(), x.clone(), x[:, 0]
    output = fa3.flash_attn_with_kvcache(
        *(new, k_cache, v_cache, new, new),
        cache_seqlens=x.shape[1] - 2,
        cu_seqlens_q=offsets,
        cu_seqlens_k_new=offsets,
        max_seqlen_q=offsets.diff().max(),
        softmax_scale=scale,
        softcap=cap,
    )
    return output, k_cache


def sdpa(x, scale, _):
    return fa3.scaled_dot_product_attention(x, x, x, x[..., :1] > -1, scale=scale)


def flex(x, scale, _):
    return fa3.flex_attention(x, x, x, scale=scale, return_aux=AuxRequest(lse=True))[1].lse


def merge(x, scale, _):
    lse = x[..., 0].mT.float()
    return fa3.merge_attention([x, -x], [lse, lse * 0.5])


FUNCTIONS = [flash, packed, decode, sdpa, flex, merge]


def compile_anew(function, device, **settings):
    torch.compiler.reset()
    backend = "inductor" if device == "cuda" else "aot_eager"
    return torch.compile(function, fullgraph=True, backend=backend, **settings)


def recompiling(may):
    return torch.compiler.set_stance("default" if may else "fail_on_recompile")


def assert_close(x, y):
    """A number that is no constant may cost another rounding."""
    torch.testing.assert_close(x, y, rtol=2**-7, atol=2**-8)


@pytest.mark.parametrize("attend", FUNCTIONS)
def test_dynamic_sizes_and_floats(device, attend):
    compiled = compile_anew(attend, device, dynamic=True)
    for n in range(3):
        (x,) = draw(device, (3 + 2 * n, 10 + 2 * n, 4, 16))
        with recompiling(n == 0):
            assert_close(compiled(x, 0.1 + n / 8, 0.5 + n), attend(x, 0.1 + n / 8, 0.5 + n))


def test_floats_become_dynamic_once_they_change(device):
    compiled = compile_anew(fa3.flash_attn_func, device)
    (x,) = draw(device, (1, 8, 1, 16))
    for n, cap in enumerate([0.5, 2.0, *np.linspace(3, 50, 12).tolist(), 0.0, 7, 8, 9]):
        settings = {"softmax_scale": 0.25 + n / 8, "softcap": cap}
        with recompiling(not 2 <= n < 14):
            assert_close(compiled(x, x, x, **settings), fa3.flash_attn_func(x, x, x, **settings))


def test_numbers_that_are_computed_or_of_other_types(device):
    def attend(x, window, splits):
        scale = 1 / np.sqrt(x.shape[-1] * 2)
        first = fa3.flash_attn_func(x, x, x, scale, window_size=(window, 0), num_splits=splits)
        return first, fa3.flash_attn_func(x, x, x, x.shape[1] ** -0.5, x.shape[1] > 1, softcap=2)

    compiled = compile_anew(attend, device, dynamic=True)
    for n in (2, 3):
        (x,) = draw(device, (1, 4 * n, 1, 16))
        assert_close(compiled(x, n, n), attend(x, n, n))


def test_a_causal_bias(device):
    compiled = compile_anew(fa3.scaled_dot_product_attention, device)
    for keys in (12, 14):
        q, k = draw(device, (1, 2, 4, 16), (1, 2, keys, 16))
        bias = causal_lower_right(4, keys)
        assert torch.equal(compiled(q, k, k, bias), fa3.scaled_dot_product_attention(q, k, k, bias))


@pytest.mark.parametrize(("attend", "strict"), [*((x, True) for x in FUNCTIONS), (decode, False)])
def test_export(attend, strict):
    class Layer(torch.nn.Module):
        def forward(self, x):
            return attend(x, 0.3, 5.0)

    x, longer = draw("cpu", (3, 10, 4, 16), (3, 14, 4, 16))
    shapes = [{1: torch.export.Dim.DYNAMIC}]
    program = torch.export.export(Layer(), (x,), dynamic_shapes=shapes, strict=strict)
    torch.testing.assert_close(program.module()(longer), Layer()(longer), rtol=0, atol=0)


@pytest.mark.gpu
def test_inductor_s_cuda_graphs_do_not_freeze_a_float():
    torch.compiler.reset()
    compiled = torch.compile(lambda x, cap: flash(x * 2, 0.3, cap) * 2, mode="reduce-overhead")
    (x,) = draw("cuda", (2, 40, 4, 16))
    for cap in range(1, 9):
        assert_close(compiled(x, cap / 2).clone(), flash(x * 2, 0.3, cap / 2) * 2)
