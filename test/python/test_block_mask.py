"""Any BlockMask means what it does in compiled FlexAttention, where its lists count."""

import math

import fa3
import pytest
import torch
from contract import check_bhsd, draw
from torch.nn.attention.flex_attention import BlockMask, create_block_mask, noop_mask

BATCH, HEADS, QUERIES, KEYS = 2, 4, 140, 200
SIZES = [128, (64, 16), 32, 7, (1, 100), (192, 24), 1000]


def is_near(b, h, i, j):
    return (j <= i + 30 * b + 9 * h) & (i - j < 100)


def list_visible(block_mask, queries, keys, device):
    """Returns [batch, heads, queries, keys], block by block."""
    b, h, i, j = torch.meshgrid(
        *(torch.arange(x, device=device) for x in (BATCH, HEADS, queries, keys)), indexing="ij"
    )

    def is_listed(counts, indices):
        counts, indices = [x[(None,) * (3 - counts.dim())] for x in (counts, indices)]
        row = b % counts.shape[0], h % counts.shape[1], i // block_mask.BLOCK_SIZE[0]
        listed = torch.zeros_like(b, dtype=torch.bool)
        for n, column in enumerate(indices.unbind(-1)):
            listed |= (n < counts[row]) & (column[row] == j // block_mask.BLOCK_SIZE[1])
        return listed

    visible = is_listed(block_mask.kv_num_blocks, block_mask.kv_indices)
    visible &= block_mask.mask_mod(b, h, i, j)
    if block_mask.full_kv_num_blocks is None:
        return visible
    return visible | is_listed(block_mask.full_kv_num_blocks, block_mask.full_kv_indices)


def check(block_mask, queries=QUERIES, keys=KEYS, attend=fa3.flex_attention):
    device = block_mask.kv_indices.device
    qkv = draw(device, (BATCH, HEADS, queries, 16), *[(BATCH, 2, keys, 16)] * 2)
    results = attend(*qkv, block_mask=block_mask, enable_gqa=True, return_lse=True)
    visible = list_visible(block_mask, queries, keys, device)
    check_bhsd(results, *qkv, modify=lambda s, i, j: s.masked_fill(~visible, -math.inf))


def draw_lists(device, size, batch=(BATCH, HEADS), kinds=2):
    """Returns counts and indices for each kind of block, in no order."""
    sizes = size if isinstance(size, tuple) else (size, size)
    shape = (*batch, -(-QUERIES // sizes[0]), -(-KEYS // sizes[1]))
    generator = torch.Generator().manual_seed(0)
    drawn, lists = torch.randint(kinds + 1, shape, generator=generator), []
    for kind in range(kinds):
        order = ((drawn != kind) + torch.rand(shape, generator=generator)).argsort(-1)
        lists += (drawn == kind).sum(-1), order
    return [x.to(device, torch.int32) for x in lists]


def from_lists(lists, size, mask_mod=None):
    lengths = QUERIES, KEYS
    return BlockMask.from_kv_blocks(
        *lists, BLOCK_SIZE=size, mask_mod=mask_mod, seq_lengths=lengths, compute_q_blocks=False
    )


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_created_masks(device, size):
    check(create_block_mask(is_near, BATCH, HEADS, QUERIES, KEYS, device, size))


@pytest.mark.parametrize("size", SIZES[1:4], ids=str)
@pytest.mark.parametrize(("kinds", "mask_mod"), [(1, None), (2, None), (1, is_near), (2, is_near)])
def test_lists_that_no_function_describes(device, size, kinds, mask_mod):
    check(from_lists(draw_lists(device, size, kinds=kinds), size, mask_mod))


@pytest.mark.parametrize("size", [64, 32])
@pytest.mark.parametrize("batch", [(BATCH, 1), (1, 2), (3, 5), ()], ids=str)
def test_other_batch_sizes_and_heads(device, size, batch):
    check(from_lists(draw_lists(device, size, batch), size, is_near))


@pytest.mark.parametrize("size", [64, 32])
def test_lists_of_other_types_and_shapes(device, size):
    counts, indices = [x.long() for x in draw_lists(device, size, kinds=1)]
    indices[..., 1] += 2**32
    check(from_lists([counts.clamp(max=2), indices[..., :2]], size))
    check(from_lists([counts * 0, indices[..., :0]], size))
    check(from_lists([counts * 0, indices, *draw_lists(device, size, (1, 1), kinds=1)], size))


@pytest.mark.parametrize("size", [128, 32])
def test_noop_mask(device, size):
    check(create_block_mask(noop_mask, None, None, QUERIES, KEYS, device, size))


@pytest.mark.parametrize("mask_mod", [None, is_near])
def test_the_mask_that_stands_for_none_fits_any_lengths(device, mask_mod):
    counts = torch.ones(1, 1, 1, dtype=torch.int32, device=device)
    settings = {"BLOCK_SIZE": 2**30, "mask_mod": mask_mod, "seq_lengths": (1, 1)}
    check(BlockMask.from_kv_blocks(counts, 0 * counts[None], **settings))


@pytest.mark.parametrize("size", [64, 32])
def test_sliced_and_adjusted_masks(device, size):
    whole = create_block_mask(is_near, BATCH, HEADS, QUERIES, KEYS, device, size)
    check(whole._adjust(128, 192), 128, 192)

    step = whole[:, :, 130 // size]
    step.seq_lengths = 1, KEYS
    with pytest.raises(RuntimeError, match="sliced BlockMask"):
        check(step, queries=1)
    step.mask_mod = lambda b, h, i, j: is_near(b, h, i + 130, j)
    check(step, queries=1)


@pytest.mark.parametrize(("queries", "keys"), [(0, KEYS), (QUERIES, 0)])
@pytest.mark.parametrize("size", [64, 32])
def test_empty_lengths(device, size, queries, keys):
    block_mask = from_lists(draw_lists(device, size), size)
    block_mask.seq_lengths = queries, keys
    check(block_mask, queries, keys)


@pytest.mark.parametrize("size", [64, 32, 7])
@pytest.mark.parametrize("width", [20, 100])
def test_nan_before_a_window_has_no_effect(device, size, width):
    """The wider window has full blocks."""

    def is_in_window(b, h, i, j):
        return (j <= i + 150) & (j > i + 150 - width - 5 * b)

    block_mask = create_block_mask(is_in_window, BATCH, None, 40, KEYS, device, size)
    q, k, v = draw(device, (BATCH, 1, 40, 16), *[(BATCH, 1, KEYS, 16)] * 2)
    clean = fa3.flex_attention(q, k, v, block_mask=block_mask)
    for b in range(BATCH):
        v[b, :, : 151 - width - 5 * b] = math.nan
    v[:, :, 190:] = math.nan
    assert torch.equal(fa3.flex_attention(q, k, v, block_mask=block_mask), clean)


@pytest.mark.parametrize("size", [128, 32])
def test_under_torch_compile(device, size):
    torch.compiler.reset()
    compiled = torch.compile(fa3.flex_attention, fullgraph=True, dynamic=True, backend="aot_eager")
    check(from_lists(draw_lists(device, size), size, is_near), attend=compiled)


@pytest.mark.parametrize("size", [128, 32])
@pytest.mark.parametrize(("kind", "count"), [(0, -1), (0, 99), (2, -1), (2, 99)])
def test_a_count_that_cannot_be_gives_nan(device, size, kind, count):
    lists = draw_lists(device, size)
    (x,) = draw(device, (BATCH, HEADS, KEYS, 16))
    right = fa3.flex_attention(x[:, :, :QUERIES], x, x, block_mask=from_lists(lists, size))
    lists[kind][1, 2, -1] = count
    right[1, 2, 128:] = math.nan
    output = fa3.flex_attention(x[:, :, :QUERIES], x, x, block_mask=from_lists(lists, size))
    torch.testing.assert_close(output, right, rtol=0, atol=0, equal_nan=True)


@pytest.mark.gpu
def test_a_graph_follows_lists_that_are_regrouped():
    lists = draw_lists("cuda", 32)
    block_mask = from_lists(lists, 32, is_near)
    q, k = draw("cuda", (BATCH, HEADS, QUERIES, 16), (BATCH, HEADS, KEYS, 16))
    fa3.flex_attention(q, k, k, block_mask=block_mask)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = fa3.flex_attention(q, k, k, block_mask=block_mask)
    lists[0].floor_divide_(2)
    graph.replay()
    assert torch.equal(output, fa3.flex_attention(q, k, k, block_mask=block_mask))
