"""A mistake that the host can see is an error that names the argument, and writes nothing."""

import math

import fa3
import numpy as np
import pytest
import torch
from contract import draw
from torch.nn.attention.bias import causal_lower_right, causal_upper_left
from torch.nn.attention.flex_attention import AuxRequest, BlockMask, create_block_mask
from torch.testing._internal.two_tensor import TwoTensor

pytestmark = pytest.mark.filterwarnings("ignore:.*(prototype stage|beta state)")


def integers(*values):
    return torch.tensor(values, dtype=torch.int32)


def is_past(b, h, i, j):
    return j <= i


def make_call(name):
    """Returns a function, and good arguments that include each tensor that it takes."""
    q, k, v, angles, mask = draw("cpu", *[(2, 4, 2, 16)] * 3, (32, 8), (2, 2))
    k_cache, v_cache = draw("cpu", *[(2, 16, 2, 16)] * 2)
    flash, torch_s = {"q": q, "k": k, "v": v}, {"query": q, "key": k, "value": v}
    packed = {name: x.flatten(0, 1) for name, x in flash.items()}
    offsets, lengths = integers(0, 4, 8), integers(3, 4)
    cache = {"k_cache": k_cache, "v_cache": v_cache, "cache_seqlens": lengths}
    cache |= {"rotary_cos": angles.cos(), "rotary_sin": angles.sin()}
    places = {"cache_batch_idx": integers(1, 0), "page_table": integers([0], [1])}
    places |= {"cache_leftpad": integers(0, 1), "rotary_seqlens": lengths}
    varlen = {"cu_seqlens_q": offsets, "cu_seqlens_k": offsets, "max_seqlen_q": 4}
    varlen |= {"max_seqlen_k": 4, "seqused_q": lengths, "seqused_k": lengths}
    parts = {"outputs": torch.stack([q, k]), "lses": torch.zeros(2, 2, 2, 4)}
    return {
        "flash": (fa3.flash_attn_func, flash),
        "varlen": (fa3.flash_attn_varlen_func, packed | varlen),
        "cache": (fa3.flash_attn_with_kvcache, flash | cache),
        "pages": (
            fa3.flash_attn_with_kvcache,
            packed | cache | places | {"cu_seqlens_q": offsets, "cu_seqlens_k_new": offsets},
        ),
        "sdpa": (fa3.scaled_dot_product_attention, torch_s | {"attn_mask": mask}),
        "flex": (fa3.flex_attention, torch_s),
        "merge": (fa3.merge_attention, parts),
    }[name]


def assert_refused(call, changes, message, error=(TypeError, ValueError)):
    function, arguments = make_call(call)
    with pytest.raises(error, match=message):
        function(**arguments | changes)
    for name, x in make_call(call)[1].items():
        assert not torch.is_tensor(x) or torch.equal(arguments[name], x)


TENSORS = [
    (call, name)
    for call in ("flash", "varlen", "pages", "sdpa", "flex", "merge")
    for name, x in make_call(call)[1].items()
    if torch.is_tensor(x)
]


class Symbolic(torch.Tensor):
    @classmethod
    def __torch_function__(cls, *arguments, **keywords):
        return super().__torch_function__(*arguments, **keywords)


NO_DATA = {
    "string": lambda x: "x",
    "sparse": lambda x: x.to_sparse(),
    "nested": lambda x: torch.nested.nested_tensor([x, x]),
    "jagged": lambda x: torch.nested.nested_tensor([x, x], layout=torch.jagged),
    "zeros with no memory": lambda x: torch._efficientzerotensor(x.shape, dtype=x.dtype),
    "a meaning of its own": lambda x: x.as_subclass(Symbolic),
}


@pytest.mark.parametrize(("call", "name"), TENSORS)
def test_what_is_no_plain_tensor(call, name):
    for change in NO_DATA.values():
        assert_refused(call, {name: change(make_call(call)[1][name])}, f"^{name}")


@pytest.mark.parametrize(("call", "name"), TENSORS)
def test_a_tensor_on_another_device(call, name):
    arguments = make_call(call)[1]
    is_first = name == next(iter(arguments))
    assert_refused(call, {name: arguments[name].to("meta")}, "on meta" if is_first else f"^{name}")


@pytest.mark.parametrize(
    ("call", "name"), [(c, n) for c, n in TENSORS if make_call(c)[1][n].dtype == torch.int32]
)
def test_integers_of_the_wrong_type_or_size(call, name):
    x = make_call(call)[1][name]
    for wrong in (x.float(), x.short(), x[0], x[None]):
        assert_refused(call, {name: wrong}, f"^{name} must be int32 or int64", TypeError)
    assert_refused(call, {name: x[:0]}, f"^{name}", ValueError)
    if name != "page_table":  # With cache_batch_idx, it may have any number of rows.
        for wrong in (x[:-1], torch.cat([x, x[-1:]])):
            assert_refused(call, {name: wrong}, name, ValueError)


@pytest.mark.parametrize("call", ["flash", "varlen", "cache"])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("softmax_scale", [math.nan, math.inf, 1e39, "1", True, torch.ones(2), 1j]),
        ("softcap", [-1.0, math.nan, math.inf, 1e39, None]),
        ("window_size", [5, None, (5,), (1, 2, 3), (-2, 0), (0, -5), (1.5, 0), (None, 0)]),
        ("attention_chunk", [-1, 2.5, None]),
        ("num_splits", [1.5, 1025]),
        ("sm_margin", [-1, 0.5]),
        ("causal", [0.125, "False", torch.ones(2, 2)]),
        ("pack_gqa", ["auto"]),
    ],
)
def test_wrong_settings(call, name, values):
    for value in values:
        assert_refused(call, {name: value}, f"^{name}")


def blocks(**changes):
    block_mask = create_block_mask(is_past, None, None, 2, 2, "cpu")
    vars(block_mask).update(changes)
    return {"block_mask": block_mask}


X = torch.zeros(2, 4, 2, 16, dtype=torch.bfloat16)
TABLE = torch.ones(8, 8)
SHORT_TABLES = {"rotary_cos": TABLE, "rotary_sin": TABLE}
NO_APPEND = dict.fromkeys(["k", "v", "rotary_cos", "rotary_sin"])


@pytest.mark.parametrize(
    ("call", "changes", "message"),
    [
        ("flash", {"k": X[:1], "v": X[:1]}, r"batch sizes.* the key \[1, 4, 2, 16\]"),
        ("varlen", {"q": X}, "q must have 3 dimensions to go with cu_seqlens_q"),
        ("cache", {"cache_seqlens": 14}, "cache_seqlens=14 and 4 new keys .* room for 16"),
        ("cache", {"cache_seqlens": -5}, "cache_seqlens must be at least 0"),
        ("cache", {"cache_seqlens": 2**32 + 1}, "cache_seqlens=4294967297"),
        ("cache", {"cache_seqlens": 1.5}, "cache_seqlens must be an integer"),
        ("cache", NO_APPEND | {"cache_seqlens": 17}, "cache_seqlens=17"),
        ("pages", {"cache_seqlens": 17}, "cache_seqlens=17"),
        ("cache", SHORT_TABLES | {"cache_seqlens": 5}, "rotary_cos .* 8 positions, .* for 9"),
        ("pages", dict.fromkeys(SHORT_TABLES, TABLE[:0]), "rotary_cos .* 0 positions"),
        ("cache", dict.fromkeys(SHORT_TABLES, TABLE.long()), "rotary_cos .* floats"),
        ("cache", {"rotary_cos": TABLE}, "rotary_cos and rotary_sin must be"),
        ("cache", {"rotary_sin": None}, "rotary_cos and rotary_sin"),
        ("cache", {"k_cache": X[:1], "v_cache": X[:1]}, "k_cache has 1 rows, too few for 2"),
        ("cache", {"k_cache": X[0]}, "k_cache and v_cache must have 4 dimensions"),
        ("cache", {"v_cache": X[:, :1].expand(2, 16, 2, 16)}, "v_cache is expanded"),
        ("cache", {"page_table": integers([0])}, r"page_table is \[1, 1\], .* calls for 2"),
        ("cache", {"k": X[:1]}, "k has a batch size of 1"),
        ("cache", {"k": X.half()}, "k must be .* to fit k_cache"),
        ("cache", {"v": X[:, :3]}, "v must be .* to fit v_cache"),
        ("pages", {"max_seqlen_q": -1}, "max_seqlen_q"),
        ("sdpa", {"attn_mask": torch.ones(3, 2, 2)}, r"attn_mask is \[3, 2, 2\].*\[2, 4, 2, 2\]"),
        ("sdpa", {"attn_mask": torch.ones(3, 1, 1, 2)}, "attn_mask is .* does not broadcast"),
        ("sdpa", {"attn_mask": torch.ones(2, 2, 4, 2, 2)}, "attn_mask is .* does not broadcast"),
        ("sdpa", {"attn_mask": causal_lower_right(2, 3)}, "attn_mask is a bias for 2 queries"),
        ("sdpa", {"attn_mask": causal_upper_left(2, 2), "is_causal": True}, "is_causal"),
        ("sdpa", {"query": causal_upper_left(2, 2)}, "query is a CausalBias"),
        ("sdpa", {"value": X[:, :2]}, "the value 2; pass enable_gqa=True"),
        ("sdpa", {"value": X[:, :3], "enable_gqa": True}, "no multiple of the value's 3"),
        ("sdpa", {"key": X.repeat(2, 1, 1, 1)}, "batches of the query .* do not broadcast"),
        ("sdpa", {"scale": math.nan}, "^scale"),
        ("flex", {"scale": "0.1"}, "^scale"),
        ("flex", {"score_mod": blocks()["block_mask"]}, "score_mod must be a function"),
        ("flex", {"mask_mod": TABLE}, "mask_mod must be a function"),
        ("flex", {"kernel_options": True}, "kernel_options"),
        ("flex", {"return_aux": True}, "return_aux must be an AuxRequest"),
        ("flex", {"return_aux": AuxRequest(), "return_lse": True}, "return_aux replaces"),
        ("flex", {"block_mask": TABLE}, "block_mask must be a BlockMask"),
        ("flex", blocks() | {"mask_mod": is_past}, "block_mask has a mask_mod of its own"),
        ("flex", blocks(seq_lengths=(2, 3)), r"block_mask is for the lengths \(2, 3\)"),
        ("flex", blocks(BLOCK_SIZE=(0, 16)), "block_mask.BLOCK_SIZE"),
        ("flex", blocks(BLOCK_SIZE=(1, 16)), r"block_mask.kv_num_blocks must be \[batch, heads, 2"),
        ("flex", blocks(kv_indices=torch.zeros(1, 1, 1, 1)), "block_mask.kv_indices must hold"),
        ("flex", blocks(full_kv_indices=None), "block_mask.full_kv_indices must be a tensor"),
        ("flex", {"block_mask": BlockMask.to(blocks()["block_mask"], "meta")}, "block_mask.* meta"),
        ("merge", {"outputs": [X[..., :0]] * 2}, "outputs must have a head size"),
        ("merge", {"outputs": []}, "outputs is empty"),
        ("merge", {"outputs": [X, X[:1]]}, r"outputs\[1\] is \[1, 4, 2, 16\]"),
        ("merge", {"outputs": [X]}, "outputs stack to .* and lses to"),
        ("merge", {"lses": torch.zeros(2, 2, 4, 2)}, "outputs stack to .* and lses to"),
        ("merge", {"lses": torch.zeros(2, 2, 2, 4).half()}, "lses must be float32"),
    ],
)
def test_wrong_arguments(call, changes, message):
    assert_refused(call, changes, message)


def test_the_forward_results_of_a_backward_pass():
    (x,) = draw("cpu", (1, 4, 2, 16))
    given = dict.fromkeys(("d_output", "q", "k", "v", "output"), x) | {"lse": torch.zeros(1, 2, 4)}
    for name in ("d_output", "output", "lse"):
        for wrong in (given[name].double(), given[name].transpose(1, 2)):
            with pytest.raises(ValueError, match=f"^{name} must be"):
                fa3.flash_attn_backward(**given | {name: wrong})


def test_a_captured_tensor_is_checked_too():
    bias = causal_lower_right(2, 2)
    with pytest.raises((TypeError, fa3.CompileError), match="CausalBias"):
        fa3.flex_attention(X, X, X, lambda s, b, h, i, j: s + bias[0, i, j])


class Wrapper(TwoTensor):
    """Knows no op but those that it has a rule for."""

    @classmethod
    def __torch_dispatch__(cls, op, *_):
        raise NotImplementedError(f"no rule for {op}")


def test_a_wrapper_is_handed_the_op():
    x, y = draw("cpu", *[(1, 4, 2, 16)] * 2)
    both = fa3.flash_attn_func(TwoTensor(x, y), x, x)
    assert torch.equal(both.a, fa3.flash_attn_func(x, x, x))
    assert torch.equal(both.b, fa3.flash_attn_func(y, x, x))
    with pytest.raises(TypeError, match="the key is a Wrapper"):
        fa3.flash_attn_func(x, Wrapper(x, y), x)


@pytest.mark.parametrize(("call", "name"), [x for x in TENSORS if x[0] != "flash"])
def test_a_negated_view_is_read_as_its_values(device, call, name):
    def attend(change):
        function, given = make_call(call)
        given = {key: x.to(device) if torch.is_tensor(x) else x for key, x in given.items()}
        return function(**given | {name: change(given[name])})

    expected = attend(lambda x: x)
    torch.testing.assert_close(attend(lambda x: torch._neg_view(-x)), expected, rtol=0, atol=0)


def test_numbers_of_other_types(device):
    (x,) = draw(device, (1, 20, 2, 16))
    expected = fa3.flash_attn_with_kvcache(
        x, x, x, cache_seqlens=9, softmax_scale=0.5, causal=True, window_size=(3, 0), softcap=2.0
    )
    settings = {"softmax_scale": np.float32(0.5), "causal": np.True_, "softcap": 2}
    settings |= {"cache_seqlens": np.int64(9), "window_size": np.array([3, 0])}
    assert torch.equal(fa3.flash_attn_with_kvcache(x, x, x, **settings), expected)


def test_a_scale_near_the_default_is_kept():
    (x,) = draw("cpu", (1, 4, 1, 16))
    with fa3.record_kernels() as kernels:
        for scale in (None, 0.25, 0.25 * (1 + 2**-23)):
            fa3.flash_attn_func(x, x, x, scale)
    assert kernels[0].ir == kernels[1].ir != kernels[2].ir
