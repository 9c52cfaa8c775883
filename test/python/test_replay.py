"""Calls that repeat an earlier call's launches."""

import math

import fa3
import pytest
import torch
from contract import draw
from fa3 import _kernels, _launch, _native, _replay
from torch.nn.attention.flex_attention import AuxRequest, and_masks, create_block_mask

LENGTHS = [[300, 7], [5, 0], [299, 300]]
ROWS = torch.tensor([1, 0])
WINDOW = torch.tensor(9), 3


def decode(q, cache, lengths, **settings):
    return fa3.flash_attn_with_kvcache(q[:, :1], cache, cache, cache_seqlens=lengths, **settings)


def by_heads(q, k, *others, **settings):
    q, k = q.transpose(1, 2), k.transpose(1, 2)
    return fa3.scaled_dot_product_attention(q, k, k, *others, enable_gqa=True, **settings)


def flex(q, k, *others, **settings):
    q, k = q.transpose(1, 2), k.transpose(1, 2)
    return fa3.flex_attention(q, k, k, *others, enable_gqa=True, **settings)


def is_past(b, h, i, j):
    return j <= i


def in_blocks(q, k, lengths, size=128):
    mask_mod = and_masks(is_past, lambda b, h, i, j: j < lengths[b])
    return flex(q, k, block_mask=create_block_mask(mask_mod, 2, None, 300, 300, q.device, size))


def by_doubles(q, k, lengths):
    doubles = lengths.double()
    return flex(q, k, lambda s, b, *_: s / (1 + doubles[b]))


def by_first_length(q, k, lengths):
    return flex(q, k, mask_mod=lambda b, h, i, j: j < lengths[b] + int(lengths[0]))


def by_parameter(q, k, lengths, records):
    slopes = torch.nn.Parameter(lengths / 300)
    with torch.set_grad_enabled(records):
        return flex(q, k, lambda s, b, *_: s * slopes[b])


REPEATED = {
    "flash": lambda q, k, _: fa3.flash_attn_func(q, k, k, 0.3, True, return_attn_probs=True),
    "window": lambda q, k, _: fa3.flash_attn_func(k, k, q[:, :, 2:], window_size=(9, 3)),
    "mask": lambda q, k, _: by_heads(q, k, k[:, None, None, :, 0, 0].contiguous()),
    "split": lambda q, k, lengths: decode(q, k, lengths, num_splits=3),
    "a list": lambda q, k, _: fa3.flash_attn_func(q, k, k, window_size=[9, 3]),
    "traced": lambda q, k, _: flex(q, k, lambda s, *_: torch.tanh(s / math.pi), mask_mod=is_past),
    "captured": lambda q, k, lengths: flex(q, k, mask_mod=lambda b, h, i, j: j < lengths[b]),
    "captured number": lambda q, k, lengths: flex(q, k, lambda s, *_, n=lengths[0]: s / n),
    "parameter": lambda *x: by_parameter(*x, records=False),
    "captured doubles": by_doubles,
    "blocks": in_blocks,
    "aux": lambda q, k, _: flex(q, k, return_aux=AuxRequest(lse=True))[0],
    "chosen rows": lambda q, k, lengths: decode(q, k, lengths, cache_batch_idx=ROWS.to(q.device)),
}
MADE_IN_FULL = {
    "padded": lambda q, k, _: fa3.flash_attn_func(q[..., :9], k[..., :9], k),
    "copied": lambda q, k, _: fa3.flash_attn_func(q, k, k[..., ::2]),
    "captured, and read by the host": by_first_length,
    "a tensor in a list": lambda q, k, _: fa3.flash_attn_func(q, k, k, window_size=list(WINDOW)),
    "read by the host": lambda q, k, lengths: fa3.flash_attn_func(q, k, k, lengths[:1] / 300),
    "a tensor as a size": lambda q, k, lengths: fa3.flash_attn_func(
        q, k, k, attention_chunk=lengths[:1]
    ),
    "one tensor as two": lambda q, k, lengths: decode(q, k, lengths, softmax_scale=lengths[:1]),
    "a tensor in a tuple": lambda q, k, _: fa3.flash_attn_func(q, k, k, window_size=WINDOW),
    "small blocks": lambda *x: in_blocks(*x, size=32),
    "negated": lambda q, k, _: fa3.flash_attn_func(torch._neg_view(q), k, k),
    "one length": lambda q, k, _: decode(q, k, 9),
    "appended": lambda q, k, lengths: decode(q, k, lengths // 2, k=k[:, :1] + 1, v=k[:, :1] + 2),
}


def draw_arguments(device, number):
    q, k = draw(device, (2, 300, 4, 16), (2, 300, 2, 16))
    return q * (number + 1), k + number, torch.tensor(LENGTHS[number], device=device)


@pytest.fixture
def replays(monkeypatch):
    """Lists the replays that are made."""
    made, call = [], _replay._Replay.__call__
    monkeypatch.setattr(_replay._Replay, "__call__", lambda *x: made.append(x[0]) or call(*x))
    return made


@pytest.fixture
def launches(monkeypatch):
    """Takes the GPU's path with CPU tensors, and lists each launch's addresses in its place."""

    def run(text, options, arguments, *_):
        return _kernels._get_program(text, options, 0).run(arguments[0].device, arguments)

    made = []
    monkeypatch.setattr(_kernels, "run", run)
    monkeypatch.setattr(_launch, "find_stream", lambda _: 0)
    monkeypatch.setattr(
        _replay, "_allocate_tensor", lambda *x: torch.empty_strided(*x[:2], dtype=x[2])
    )
    monkeypatch.setattr(_replay, "_allocate_bytes", lambda *_: 0x1000)
    monkeypatch.setattr(_replay, "_free_bytes", lambda _: None)
    monkeypatch.setattr(
        _native._library,
        "fa3KernelLaunch",
        lambda _, words, count, *__: made.append(words[: 4 * count.value : 4]) or 0,
    )
    return made


@pytest.mark.parametrize("name", REPEATED | MADE_IN_FULL)
def test_only_launches_are_repeated(name, launches, replays):
    attend = (REPEATED | MADE_IN_FULL)[name]
    first, second = draw_arguments("cpu", 0), draw_arguments("cpu", 1)
    attend(*first)
    launches.clear()
    replays.clear()
    result = attend(*second)
    assert len(replays) == (name in REPEATED)
    addresses = {address for launch in launches for address in launch}
    assert second[1].data_ptr() in addresses or name == "padded"
    assert not addresses & {x.data_ptr() for x in first}
    assert (result[0] if name == "flash" else result).data_ptr() in launches[-1]


def test_a_changed_capture_is_traced_again(launches, replays):
    q, k, _ = draw_arguments("cpu", 0)

    def is_near(b, h, i, j):
        return i - j < window

    counts = []
    for window in (5, 5, 6, 5, 6):  # noqa: B007
        flex(q, k, mask_mod=is_near)
        counts.append(len(replays))
    assert counts == [0, 1, 1, 2, 3]
    assert replays[0] is replays[1] is not replays[2]


def test_a_parameter_that_needs_a_gradient_is_not_replayed(launches, replays):
    arguments = draw_arguments("cpu", 0)
    by_parameter(*arguments, records=False)
    replays.clear()
    for _ in range(2):
        result = by_parameter(*arguments, records=True)
    assert not replays
    with pytest.raises(NotImplementedError, match="no derivatives"):
        result.sum().backward()


def test_tensors_that_were_one_are_told_apart(launches):
    q, k, v = draw("cpu", *[(1, 7, 1, 16)] * 3)
    for operands in ((q, q, q), (q, k, k), (q, k, v), (v, q, k), (v, k, k)):
        fa3.flash_attn_func(*operands)
        assert launches[-1][:3] == [x.data_ptr() for x in operands]


def test_the_parts_of_a_split_do_not_overlap(launches):
    for _ in range(2):
        REPEATED["split"](*draw_arguments("cpu", 0))
    parts, lses, totals = launches[-2][-3:]
    assert launches[-1][:3] == [parts, lses, totals]
    assert lses - parts >= 3 * 8 * 16 * 4
    assert totals - lses >= 3 * 8 * 4


@pytest.mark.gpu
@pytest.mark.parametrize("name", REPEATED | MADE_IN_FULL)
def test_a_later_call_gives_what_a_first_one_would(name, replays):
    attend = (REPEATED | MADE_IN_FULL)[name]
    for number in range(3):
        result = attend(*draw_arguments("cuda", number))
        with fa3.record_kernels():
            expected = attend(*draw_arguments("cuda", number))
        torch.testing.assert_close(result, expected, rtol=0, atol=0)
    assert (len(replays) >= 2) == (name in REPEATED)


@pytest.mark.gpu
def test_a_later_view_may_need_a_copy():
    (memory,) = draw("cuda", (1, 50, 2, 24))
    for first in (0, 8, 1):
        x = memory[..., first : first + 16]
        assert torch.equal(fa3.flash_attn_func(x, x, x), fa3.flash_attn_func(*[x.clone()] * 3))
