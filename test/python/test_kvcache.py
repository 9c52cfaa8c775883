"""fa3.flash_attn_with_kvcache and fa3.merge_attention."""

import inspect
import itertools
import math
import random
import re

import fa3
import pytest
import torch
from contract import draw, largest
from test_flash import check

KV_HEADS, SIZE = 2, 32


def integers(values, device):
    return torch.tensor(values, dtype=torch.int32, device=device)


def make_cache(device, lengths, capacity=None, size=SIZE):
    """K and V, with NaN past each length."""
    caches = draw(device, *[(len(lengths), capacity or max(lengths), KV_HEADS, size)] * 2)
    for cache, (b, length) in itertools.product(caches, enumerate(lengths)):
        cache[b, length:] = math.nan
    return caches


def scatter(caches, page_size):
    """Returns pools of shuffled pages, some of which are unused and NaN, and their table."""
    batch, capacity = caches[0].shape[:2]
    columns = -(-capacity // page_size)
    order = torch.randperm(batch * columns + 3, generator=torch.manual_seed(0))
    table = order[3:].view(batch, columns).to(caches[0].device)
    pools = [x.new_full((len(order), page_size, *x.shape[2:]), math.nan) for x in caches]
    for pool, cache in zip(pools, caches, strict=True):
        padding = (0, 0, 0, 0, 0, columns * page_size - capacity)
        pool[table] = torch.nn.functional.pad(cache, padding, value=math.nan).unflatten(
            1, (columns, -1)
        )
    return *pools, table.int()


def attend(q, k, v, lengths, **settings):
    lengths = integers(lengths, q.device)
    return fa3.flash_attn_with_kvcache(
        q, k, v, cache_seqlens=lengths, return_softmax_lse=True, **settings
    )


def check_each(results, q, k, v, lengths, starts=None, **masks):
    for b, length in enumerate(lengths):
        keys = slice(starts[b] if starts else 0, length)
        check(*(x[b, None] for x in (*results, q)), k[b, None, keys], v[b, None, keys], **masks)


@pytest.mark.parametrize("page_size", [1, 7, 16, 24, 100, 256])
def test_pages(device, page_size):
    lengths = [300, 0, 129, 17]
    (q,), (k, v) = draw(device, (4, 1, 8, SIZE)), make_cache(device, lengths)
    *pools, table = scatter((k, v), page_size)
    results = attend(q, *pools, lengths, page_table=table)
    check_each(results, q, k, v, lengths)


@pytest.mark.parametrize(("group", "queries"), [(1, 1), (3, 5), (7, 1), (7, 20), (16, 9), (80, 2)])
def test_groups(device, group, queries):
    lengths = [140, 3]
    (q,), (k, v) = draw(device, (2, queries, KV_HEADS * group, SIZE)), make_cache(device, lengths)
    with fa3.record_kernels() as kernels:
        results = attend(q, k, v, lengths, causal=True)
    if group > 1:
        assert re.search(r"\.entry attention_(decode|packed)", kernels[0].ptx)
    check_each(results, q, k, v, lengths, causal=True)


@pytest.mark.parametrize("num_splits", [0, 1, 3, 9])
@pytest.mark.parametrize(
    "masks",
    [{"window_size": (200, 0), "softcap": 2.0}, {"causal": True, "attention_chunk": 300}],
    ids=["window", "chunks"],
)
def test_splits(device, num_splits, masks):
    lengths = [700, 2, 260]
    (q,), (k, v) = draw(device, (3, 4, 4, SIZE)), make_cache(device, lengths)
    results = attend(q, k, v, lengths, num_splits=num_splits, **masks)
    check_each(results, q, k, v, lengths, **masks)


@pytest.mark.parametrize("seed", range(12))
def test_random_calls(device, seed):
    choose = random.Random(seed).choice
    lengths = [choose([0, 1, 15, 64, 129, 256, 600]) for _ in range(choose([1, 3]))]
    starts = [min(choose([0, 0, 5, 130]), length) for length in lengths]
    size, group = choose([8, 64, 72, 128, 256]), choose([1, 2, 5, 8, 33])
    (q,) = draw(device, (len(lengths), choose([1, 2, 9, 70]), KV_HEADS * group, size))
    k, v = make_cache(device, lengths, max(lengths) + choose([1, 200]), size)
    masks = choose([{}, {"causal": True}, {"window_size": (70, 3)}, {"attention_chunk": 100}])
    page_size = choose([None, 3, 16, 40, 128, 512])
    *caches, table = scatter((k, v), page_size) if page_size else (k, v, None)
    results = attend(
        q,
        *caches,
        lengths,
        page_table=table,
        cache_leftpad=integers(starts, device) if any(starts) else None,
        num_splits=choose([0, 1, 2, 7]),
        pack_gqa=choose([None, True, False]),
        **masks,
    )
    check_each(results, q, k, v, lengths, starts, **masks)


def test_parts_keep_their_weights_where_scores_are_huge(device):
    """The parts have 256 keys and 44. Their LSEs would round to one number."""
    q = torch.full((1, 1, 1, 16), 2.0**16, dtype=torch.bfloat16, device=device)
    v = (
        (torch.arange(300, device=device) < 256)
        .to(q.dtype)[None, :, None, None]
        .repeat(1, 1, 1, 16)
    )
    output, _ = attend(q, q.expand(1, 300, 1, 16), v, [300], num_splits=2)
    assert largest(output.float() - 256 / 300) < 2**-8


@pytest.mark.parametrize("num_splits", [1, 2])
def test_a_batch_that_mixes_decode_and_prefill(device, num_splits):
    queries, lengths = [1, 70, 0, 3], [200, 150, 40, 3]
    offsets = [0, *itertools.accumulate(queries)]
    (q,), (k, v) = draw(device, (74, 6, SIZE)), make_cache(device, lengths)
    *pools, table = scatter((k, v), 16)
    packing = {"cu_seqlens_q": integers(offsets, device), "max_seqlen_q": 70}
    output, lse = attend(
        q, *pools, lengths, page_table=table, causal=True, num_splits=num_splits, **packing
    )
    for b, length in enumerate(lengths):
        rows = slice(offsets[b], offsets[b + 1])
        own = output[None, rows], lse[None, :, rows], q[None, rows]
        check(*own, k[b, None, :length], v[b, None, :length], causal=True)


@pytest.mark.parametrize("rows", [None, [2, 0, 1]])
def test_left_padding_and_chosen_rows(device, rows):
    lengths, starts = [200, 150, 9], [13, 0, 9]
    (q,), (k, v) = draw(device, (3, 2, 4, SIZE)), make_cache(device, lengths)
    for b, start in enumerate(starts):
        k[b, :start] = v[b, :start] = math.nan
    places = {
        "cache_leftpad": integers(starts, device),
        "cache_batch_idx": rows and integers(rows, device),
    }
    stored = [x[torch.tensor(rows).argsort()] if rows else x for x in (k, v)]
    results = attend(q, *stored, lengths, causal=True, **places)
    check_each(results, q, k, v, lengths, starts, causal=True)


def turn(x, first, angles, interleaved, moves=True):
    """Rotary embedding of one sequence, as a product of complex numbers."""
    pairs = angles.shape[1]
    order = (
        torch.arange(2 * pairs) if interleaved else torch.arange(2 * pairs).view(2, -1).T.flatten()
    )
    factors = torch.polar(torch.ones_like(angles), angles)[first + torch.arange(len(x)) * moves]
    numbers = torch.view_as_complex(x[..., order].float().unflatten(-1, (pairs, 2)))
    turned = x.clone()
    turned[..., order] = torch.view_as_real(numbers * factors[:, None]).flatten(-2).to(x.dtype)
    return turned


@pytest.mark.parametrize(("causal", "interleaved", "packed"), [(1, 1, 0), (0, 0, 0), (1, 0, 1)])
def test_appending_with_rotary(device, causal, interleaved, packed):
    lengths, counts = [30, 0, 14], [1, 5, 3] if packed else [3, 3, 3]
    offsets = [0, *itertools.accumulate(counts)]
    q, new_k, new_v, angles = draw(device, (9, 4, SIZE), *[(9, KV_HEADS, SIZE)] * 2, (40, 8))
    angles, (k, v) = angles.float(), make_cache(device, lengths, 40)
    *pools, table = scatter((k, v), 16)
    cuts = integers(offsets, device) if packed else None
    output, lse = fa3.flash_attn_with_kvcache(
        q if packed else q.unflatten(0, (3, 3)),
        *pools,
        *(x if packed else x.unflatten(0, (3, 3)) for x in (new_k, new_v)),
        rotary_cos=angles.cos(),
        rotary_sin=angles.sin(),
        cache_seqlens=integers(lengths, device),
        page_table=table,
        cu_seqlens_q=cuts,
        cu_seqlens_k_new=cuts,
        causal=bool(causal),
        rotary_interleaved=bool(interleaved),
        return_softmax_lse=True,
    )
    output, lse = output.view_as(q), lse if packed else lse.transpose(0, 1).flatten(1)
    for b, length in enumerate(lengths):
        rows, end = slice(offsets[b], offsets[b + 1]), length + counts[b]
        k[b, length:end], v[b, length:end] = (
            turn(new_k[rows], length, angles, interleaved),
            new_v[rows],
        )
        turned = turn(q[rows], length, angles, interleaved, causal)[None]
        check(
            output[None, rows],
            lse[None, :, rows],
            turned,
            k[b, None, :end],
            v[b, None, :end],
            causal=causal,
        )
    for pool, expected in zip(pools, scatter((k, v), 16), strict=False):
        torch.testing.assert_close(pool, expected, equal_nan=True)


@pytest.mark.parametrize("window", [-1, 190])
def test_a_row_s_bits_depend_on_nothing_else_in_the_batch(device, window):
    lengths, settings = [600, 333, 40], {"window_size": (window, 0), "batch_invariant": True}
    (q,), (k, v) = draw(device, (3, 40, 6, SIZE)), make_cache(device, lengths)
    q *= 4
    output, lse = attend(q, k, v, lengths, **settings)
    alone = attend(q[1:2, 30:31], k[1:2, :400], v[1:2, :400], [324], **settings)
    *pools, table = scatter((k, v), 16)
    offsets = integers([0, 2, 3, 3], device)
    mixed = attend(
        torch.cat([q[0, :2], q[1, 30:31]]),
        *pools,
        [9, 324, 0],
        page_table=table,
        cu_seqlens_q=offsets,
        **settings,
    )
    for row, row_lse in ((alone[0][0, 0], alone[1][0, :, 0]), (mixed[0][2], mixed[1][:, 2])):
        assert torch.equal(row, output[1, 30])
        assert torch.equal(row_lse, lse[1, :, 30])


@pytest.mark.parametrize(("size", "window"), [(32, -1), (128, -1), (64, 2300), (192, -1)])
def test_a_row_s_bits_are_the_same_in_prefill_and_in_split_decode(device, size, window):
    length, settings = 4200, {"window_size": (window, 0), "batch_invariant": True}
    q, k, v = draw(device, (1, 70, 2, size), *[(1, length, 1, size)] * 2)
    q *= 4
    *pools, table = scatter((k, v), 5)
    with fa3.record_kernels() as record:
        output, lse = attend(q, k, v, [length], num_splits=1, **settings)
        alone = attend(q[:, 20:21], *pools, [length - 49], page_table=table, **settings)
    assert [".entry merge" in info.ptx for info in record] == [False, size <= 128]
    check_each((output, lse), q, k, v, [length], window_size=(window, 0))
    assert torch.equal(alone[0][0, 0], output[0, 20])
    assert torch.equal(alone[1][0, :, 0], lse[0, :, 20])


@pytest.mark.parametrize("wide", [{"window_size": (1000, 0)}, {"attention_chunk": 8192}])
def test_a_row_s_bits_ignore_a_bound_that_hides_nothing(device, wide):
    q, k, v = draw(device, (1, 1, 2, SIZE), *[(1, 500, 1, SIZE)] * 2)
    plain, bounded = (attend(q, k, v, [500], batch_invariant=True, **x) for x in ({}, wide))
    assert all(map(torch.equal, plain, bounded))


@pytest.mark.parametrize("sizes", [(64, 256), (128, 224), (256, 256)])
def test_pages_of_one_key_with_wide_values(device, sizes):
    q, k, v = draw(device, (1, 65, 1, sizes[0]), *[(1, 70, 1, size) for size in sizes])
    *pools, table = scatter((k, v), 1)
    check_each(attend(q, *pools, [70], page_table=table), q, k, v, [70])


def test_a_pinned_split_ignores_other_sequences(device):
    lengths, settings = [900, 400], {"num_splits": 3, "batch_invariant": True}
    (q,), (k, v) = draw(device, (2, 1, 6, SIZE)), make_cache(device, lengths)
    together = attend(q, k, v, lengths, **settings)
    alone = attend(q[1:], k[1:, :400], v[1:, :400], lengths[1:], **settings)
    assert all(torch.equal(x[1:], y) for x, y in zip(together, alone, strict=True))


@pytest.mark.parametrize("slices_inside", [False, True])
def test_torch_compile_appends_to_views_of_one_pool(device, slices_inside):
    q, new, pool = draw(
        device, (2, 1, 4, SIZE), (2, 2, 1, KV_HEADS, SIZE), (2, 3, 24, KV_HEADS, SIZE)
    )
    lengths, expected = integers([5, 20], device), pool.clone()

    def step(k, v):
        return fa3.flash_attn_with_kvcache(q, k, v, new[0], new[1], cache_seqlens=lengths)

    torch.compiler.reset()
    if slices_inside:
        output = torch.compile(lambda x: step(x[0], x[1]), dynamic=True)(pool)
    else:
        output = torch.compile(step)(pool[0], pool[1])
    assert torch.equal(output, step(expected[0], expected[1]))
    assert torch.equal(pool, expected)


def test_caches_must_have_the_same_rows():
    q, k, v = draw("cpu", (2, 1, 4, SIZE), (3, 8, KV_HEADS, SIZE), (2, 8, KV_HEADS, SIZE))
    with pytest.raises(ValueError, match="must agree"):
        fa3.flash_attn_with_kvcache(q, k, v)


def test_compiles_to_one_graph(device):
    q, new, k, v = draw(
        device, (2, 1, 4, SIZE), (2, 1, KV_HEADS, SIZE), *[(2, 40, KV_HEADS, SIZE)] * 2
    )
    lengths = integers([5, 30], device)

    def step(k, v):
        part = fa3.flash_attn_with_kvcache(
            q, k, v, new, new, cache_seqlens=lengths, return_softmax_lse=True
        )
        return fa3.merge_attention([part[0]] * 2, [part[1]] * 2)

    torch.compiler.reset()
    copies = k.clone(), v.clone()
    compiled = torch.compile(step, fullgraph=True, backend="aot_eager")(*copies)
    torch.testing.assert_close((compiled, copies), (step(k, v), (k, v)), rtol=0, atol=0)


@pytest.mark.gpu
@pytest.mark.parametrize("num_splits", [0, 8])
def test_a_graph_follows_the_lengths(num_splits):
    q, k, v = draw("cuda", (2, 1, 8, SIZE), *[(2, 32768, KV_HEADS, SIZE)] * 2)
    *pools, table = scatter((k, v), 16)
    lengths = integers([128, 128], "cuda")

    def decode():
        return fa3.flash_attn_with_kvcache(
            q, *pools, cache_seqlens=lengths, page_table=table, num_splits=num_splits
        )

    decode()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = decode()
    for longer in ([32768, 5], [0, 9000]):
        lengths.copy_(integers(longer, "cuda"))
        graph.replay()
        assert torch.equal(output, decode())


@pytest.mark.parametrize("cuts", [[0, 90], [0, 0, 20, 21, 50, 50, 90]])
def test_merge(device, cuts):
    q, k, v = draw(device, (2, 50, 3, 72), *[(2, 90, 3, 72)] * 2)
    parts = [
        fa3.flash_attn_func(q, k[:, start:end], v[:, start:end], return_attn_probs=True)
        for start, end in itertools.pairwise(cuts)
    ]
    lses = [lse for _, lse in parts]
    outputs = [x.masked_fill(lse.mT[..., None].isinf(), math.nan) for x, lse in parts]
    check(*fa3.merge_attention(outputs, lses), q, k, v)


def test_an_empty_part_as_flash_attention_marks_it(device):
    q, k, v = draw(device, *[(2, 9, 3, 16)] * 3)
    output, lse = fa3.flash_attn_func(q, k, v, return_attn_probs=True)
    check(*fa3.merge_attention([0 * output, output], [lse + math.inf, lse]), q, k, v)


@pytest.mark.parametrize("empty", [-math.inf, math.inf])
def test_merging_only_empty_parts(device, empty):
    parts = torch.full((2, 3, 1, 8), math.nan, device=device)
    output, lse = fa3.merge_attention(parts, torch.full((2, 1, 3), empty, device=device))
    assert not output.any()
    assert lse.isneginf().all()


def test_the_signature():
    parameters = inspect.signature(fa3.flash_attn_with_kvcache).parameters.values()
    assert " ".join(x.name for x in parameters if x.kind != x.KEYWORD_ONLY) == (
        "q k_cache v_cache k v qv rotary_cos rotary_sin cache_seqlens cache_batch_idx "
        "cache_leftpad page_table cu_seqlens_q cu_seqlens_k_new max_seqlen_q rotary_seqlens "
        "q_descale k_descale v_descale softmax_scale causal window_size attention_chunk softcap "
        "rotary_interleaved scheduler_metadata num_splits pack_gqa sm_margin return_softmax_lse"
    )


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"v": None}, ValueError, "k and v go together"),
        ({"cache_seqlens": None}, ValueError, "need cache_seqlens"),
        ({"out": torch.ones(1)}, ValueError, "out must be"),
        ({"page_table": torch.zeros(1, dtype=torch.int32)}, TypeError, "page_table must be"),
        ({"v": torch.ones(1, 1, 2, 8).bfloat16()}, ValueError, "to fit v_cache"),
    ],
)
def test_a_bad_call_leaves_the_cache(change, error, message):
    q, k, v = draw("cpu", (1, 1, 2, 16), *[(1, 4, 2, 16)] * 2)
    before = k.clone()
    with pytest.raises(error, match=message):
        fa3.flash_attn_with_kvcache(q, k, v, **{"k": q, "v": q, "cache_seqlens": 1} | change)
    assert torch.equal(k, before)
