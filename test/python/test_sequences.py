"""Packed and padded batches, whose offsets and lengths are read on the device."""

import functools
import itertools
import math
from pathlib import Path

import contract
import fa3
import pytest
import torch
from programs import Attention

VARIANTS = Path(__file__).parents[2] / "examples" / "variants"
ALL = ("query_offsets", "query_lengths", "key_offsets", "key_lengths")
PACKED = ("query_offsets", "key_offsets")


@functools.cache
def compiled(attention, options=""):
    return fa3.compile(attention.text(), options=options)


def integers(values, device):
    return torch.tensor(list(values), dtype=torch.int32, device=device)


class Side:
    """The queries or the keys of a batch. Each sequence is followed by unused rows of NaN."""

    def __init__(self, attention, name, lengths):
        self.is_packed = f"{name}_offsets" in attention.sequences
        spare = 5 if f"{name}_lengths" in attention.sequences else 0
        self.lengths = lengths
        self.offsets = list(itertools.accumulate((n + spare for n in lengths), initial=3))
        self.size = self.offsets[-1] + 130 if self.is_packed else max(lengths) + spare
        self.values = {f"{name}_offsets": self.offsets, f"{name}_lengths": lengths}

    def select(self, tensor, b, dim=1):
        """Sequence b as a batch of one. `dim` is its position's dimension then."""
        if self.is_packed:
            return tensor[None].narrow(dim, self.offsets[b], self.lengths[b])
        return tensor[b : b + 1].narrow(dim, 0, self.lengths[b])

    def place(self, parts):
        outer = [self.size] if self.is_packed else [len(parts), self.size]
        whole = parts[0].new_full([*outer, *parts[0].shape[2:]], math.nan)
        for b, part in enumerate(parts):
            self.select(whole, b).copy_(part)
        return whole


def run_and_check(attention, device, query_lengths, key_lengths, options="", **sizes):
    """Each sequence must equal dense attention on it alone, and all other rows be empty."""
    queries, keys = Side(attention, "query", query_lengths), Side(attention, "key", key_lengths)
    dense = Attention(**vars(attention) | {"sequences": ()})
    parts = [
        contract.random_inputs(dense, device, seed, b=1, m=m, n=n, **sizes)
        for seed, (m, n) in enumerate(zip(query_lengths, key_lengths, strict=True))
    ]
    q, k, v = zip(*parts, strict=True)
    values = [integers((queries.values | keys.values)[x], device) for x in attention.sequences]
    function = compiled(attention, options)
    output, lse = function(queries.place(q), keys.place(k), keys.place(v), *values)
    for b, inputs in enumerate(parts):
        own = queries.select(output, b), queries.select(lse, b, -1)
        contract.check(dense, own, *inputs)
        own[0].fill_(0)
        own[1].fill_(-math.inf)
    assert not output.any()
    assert lse.isneginf().all()


@pytest.mark.parametrize(
    "sequences",
    [
        PACKED,
        ALL,
        ("query_lengths", "key_lengths"),
        ("query_offsets", "key_lengths"),
        ("query_lengths", "key_offsets"),
    ],
    ids="+".join,
)
@pytest.mark.parametrize(
    "fields",
    [{"mask": "bottom_right"}, {"layout": "bshgd", "head_size": 72, "dtype": "f16"}],
    ids=["causal", "grouped"],
)
def test_ragged_batches(device, sequences, fields):
    attention = Attention(sequences=sequences, **fields)
    run_and_check(attention, device, [129, 0, 7, 64], [140, 9, 0, 263], h=1, g=2)
    if device == "cuda":
        lengths = [1, 63, 64, 65, 127, 128, 129, 1000, 8, 2500]
        run_and_check(attention, device, lengths, lengths, h=8)
        run_and_check(attention, device, lengths, lengths[::-1], h=8)


@pytest.mark.parametrize(
    "options", ["persist=0", "software-pipeline=0 ping-pong=0", "block-m=64 block-n=48 v-stages=1"]
)
def test_options(device, options):
    attention = Attention(mask="100", sequences=ALL)
    run_and_check(attention, device, [70, 200], [300, 77], options, h=1)


@pytest.mark.parametrize(("head_size", "value_size"), [(64, 64), (192, 128), (256, 256)])
def test_head_sizes(device, head_size, value_size):
    attention = Attention(head_size=head_size, value_size=value_size, sequences=PACKED)
    run_and_check(attention, device, [70, 131], [130, 77], h=1)


def test_empty_sequences_before_a_long_one(device):
    attention = Attention(head_size=64, mask="bottom_right", sequences=PACKED)
    run_and_check(attention, device, [0, 0, 1023], [0, 1, 2045], h=1)


@pytest.mark.parametrize(("tokens", "offsets"), [(0, [0]), (0, [0, 0]), (5, [0]), (5, [0, 0, 0])])
def test_no_tokens_in_any_sequence(device, tokens, offsets):
    x = torch.ones(tokens, 2, 128, dtype=torch.bfloat16, device=device)
    offsets = integers(offsets, device)
    output, lse = compiled(Attention(sequences=PACKED))(x, x, x, offsets, offsets)
    assert output.shape == x.shape
    assert not output.any()
    assert lse.isneginf().all()


def test_a_cache_with_nan_beyond_its_lengths(device):
    function = fa3.compile((VARIANTS / "cache.mlir").read_text())
    q, k, v = contract.random_inputs(Attention(), device, b=4, h=1, m=20, n=128)
    lengths = integers([32, 64, 96, 48], device)
    unused = (torch.arange(128, device=device) >= lengths[:, None])[..., None, None]
    outputs = [
        function(q, k.masked_fill(unused, x), v.masked_fill(unused, x), lengths)
        for x in (math.nan, 0)
    ]
    assert torch.equal(*outputs)
    attention = Attention(mask="bottom_right", lse=False)
    contract.check(attention, outputs[0][3:], q[3:], k[3:, :48], v[3:, :48])


@pytest.mark.parametrize("options", ["", "key-splits=2"])
@pytest.mark.parametrize(
    ("clause", "values"),
    [
        ("query_offsets", [0, 90, 2**31 - 1]),
        ("query_lengths", [90, 111]),
        ("query_lengths", [90, -1]),
        ("key_offsets", [0, 90, 201]),
        ("key_offsets", [0, 90, 89]),
        ("key_lengths", [90, 2**31 - 1]),
        ("key_lengths", [90, -5]),
        ("key_starts", [0, 111]),
        ("key_starts", [0, -1]),
    ],
)
def test_a_value_out_of_range_makes_its_sequence_nan(device, options, clause, values):
    right = dict.fromkeys(PACKED, (0, 90, 200)) | {"key_starts": (0, 0)}
    names = (*ALL, "key_starts")
    function = compiled(Attention(head_size=16, sequences=names), options)
    (x,) = contract.draw(device, (200, 1, 16))

    def run(given):
        return function(x, x, x, *(integers(given.get(name, (90, 110)), device) for name in names))

    (output, lse), (expected, expected_lse) = run(right | {clause: values}), run(right)
    assert torch.equal(output[:90], expected[:90])
    assert torch.equal(lse[:, :90], expected_lse[:, :90])
    assert output[90:].isnan().all()
    assert lse[:, 90:].isnan().all()


@pytest.mark.parametrize("offsets", [[0, 150, 70, 200], [0, 70, 200, 0, 0], [*range(500), 498]])
def test_query_offsets_that_decrease_make_all_rows_nan(device, offsets):
    (x,) = contract.draw(device, (600, 1, 16))
    offsets = integers(offsets, device)
    function = compiled(Attention(head_size=16, sequences=PACKED), "block-m=64 block-n=16")
    assert all(result.isnan().all() for result in function(x, x, x, offsets, offsets))


@pytest.mark.parametrize("options", ["", "pack-heads=true"])
@pytest.mark.parametrize("position", ["%i", "%j"])
def test_a_sequence_longer_than_a_tensor_that_it_indexes_is_nan(device, position, options):
    attention = Attention(
        head_size=16,
        layout="bshgd",
        static={"g": 2},
        sequences=PACKED,
        arguments=("%bias: tensor<?xf32>",),
        score=f"%read = tensor.extract %bias[{position}] : tensor<?xf32>\n"
        "%new = arith.addf %score, %read : f32",
    )
    q, kv = contract.draw(device, (61, 1, 2, 16), (61, 1, 16))
    offsets, bias = integers([0, 30, 61], device), torch.zeros(30, device=device)
    output, _ = compiled(attention, options)(q, kv, kv, offsets, offsets, bias)
    assert output[:30].isfinite().all()
    assert output[30:].isnan().all()


def test_sizes_that_disagree(device):
    x = torch.zeros(9, 1, 128, dtype=torch.bfloat16, device=device)
    offsets, lengths = integers([0, 4, 9], device), integers([4, 5, 0], device)
    with pytest.raises(ValueError, match=r"argument 4 \(query_lengths\) has size 3 in dimension 0"):
        compiled(Attention(sequences=ALL))(x, x, x, offsets, lengths, offsets, lengths)


@pytest.mark.gpu
def test_wild_offsets_end_in_nan():
    x = torch.randn(5000, 4, 128, dtype=torch.bfloat16, device="cuda")
    offsets = torch.randint(-100, 6000, (50,), generator=torch.manual_seed(0)).int().cuda()
    assert compiled(Attention(sequences=PACKED))(x, x, x, offsets, offsets)[0].isnan().all()
    run_and_check(Attention(sequences=PACKED), "cuda", [5], [5])


@pytest.mark.gpu
def test_80000_sequences_of_16_tokens():
    attention = Attention(mask="bottom_right", lse=False)
    inputs = contract.random_inputs(attention, "cuda", b=80000, h=1, m=16, n=16)
    function = fa3.compile((VARIANTS / "packed.mlir").read_text())
    output = function(*(x.flatten(0, 1) for x in inputs), integers(range(0, 1280001, 16), "cuda"))
    contract.check(attention, output.view_as(inputs[0]), *inputs)


@pytest.mark.gpu
def test_a_graph_follows_the_lengths_on_a_dirty_workspace():
    function = compiled(Attention(mask="bottom_right", sequences=("key_lengths",)))
    inputs = contract.random_inputs(Attention(), "cuda", b=3, h=64, m=5, n=32768)
    lengths = integers([128] * 3, "cuda")
    function(*inputs, lengths)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        replayed = function(*inputs, lengths)
    for values in ([128] * 3, [32768, 1, 4001], [0, 20000, 129]):
        lengths.copy_(integers(values, "cuda"))
        graph.replay()
        assert all(map(torch.equal, replayed, function(*inputs, lengths)))


@pytest.mark.gpu
def test_two_streams_do_not_share_a_counter():
    function = compiled(Attention(mask="bottom_right", sequences=PACKED))
    offsets = integers([0, 900, 1000, 3000], "cuda")
    cases = [torch.randn(3000, 16, 128, dtype=torch.bfloat16, device="cuda") for _ in range(2)]
    serial = [function(x, x, x, offsets, offsets)[0] for x in cases]
    torch.cuda.synchronize()
    streams, matches = [torch.cuda.Stream() for _ in cases], []
    for _ in range(100):
        for stream, x, expected in zip(streams, cases, serial, strict=True):
            with torch.cuda.stream(stream):
                matches.append((function(x, x, x, offsets, offsets)[0] == expected).all())
    torch.cuda.synchronize()
    assert torch.stack(matches).all()
