"""The benchmark's suites for calls off the grid, each beside the peers that can make it."""

import functools
import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fa3
import peers
import serving
import torch
from cases import Case, beside, draw_inputs, plain
from fa3._runtime.timing import Attend
from torch.nn.attention import SDPBackend

HEADS = serving.HEADS, serving.KV_HEADS


def _in_microseconds(case: Case) -> Case:
    case.visible_scores, case.gigabytes = 0, None
    return case


def _offsets(lengths: torch.Tensor) -> torch.Tensor:
    return torch.nn.functional.pad(lengths.cumsum(0), (1, 0)).int().cuda()


def _short_packed() -> Case:
    lengths = torch.randint(16, 257, (256,), generator=torch.manual_seed(0))
    offsets, sequences = _offsets(lengths), torch.arange(256).repeat_interleave(lengths).cuda()

    def through(module: Any) -> Attend:
        return lambda *inputs: module.flash_attn_varlen_func(
            *(x[0] for x in inputs), offsets, offsets, 256, 256, causal=True
        )[None]

    return Case(
        "256 packed of 16 to 256, causal",
        draw_inputs(1, len(sequences), HEADS, 128),
        calls={"fa3": through(fa3)},
        theirs={peers.FLASH3: lambda: through(peers.load_flash3())},
        mask_mod=lambda b, h, i, j: (j <= i) & (sequences[i] == sequences[j]),
    )


def _swin() -> Case:
    bias = torch.randn(1, 4, 49, 56, dtype=torch.bfloat16, device="cuda")[..., :49]
    backends = {peers.CUDNN: SDPBackend.CUDNN_ATTENTION}
    backends[peers.EFFICIENT] = SDPBackend.EFFICIENT_ATTENTION
    ours = functools.partial(fa3.scaled_dot_product_attention, attn_mask=bias)
    return Case(
        "4096 x 49, 4 heads of 32, a bias",
        draw_inputs(4096, 49, (4, 4), 32),
        calls={"fa3": peers.heads_first(ours)},
        theirs={
            name: functools.partial(peers.pytorch, backend, attn_mask=bias)
            for name, backend in backends.items()
        },
        score_mod=lambda s, b, h, i, j: s + bias[0, h, i, j],
    )


def short() -> Iterator[Case]:
    for batch, length, heads, size, causal in (
        (4096, 16, (8, 8), 64, False),
        (256, 128, (12, 12), 64, False),
        (256, 197, (12, 12), 64, False),
        (1, 1100, (28, 4), 128, True),
    ):
        name = f"{batch} x {length}, {heads[0]}/{heads[1]} heads of {size}"
        case = plain(name, draw_inputs(batch, length, heads, size), causal)
        others = [peers.EFFICIENT] * (heads[0] == heads[1])
        yield _in_microseconds(beside(case, peers.CUDNN, peers.FLASH3, *others))
    yield _swin()
    yield _short_packed()
    case = serving.on_cache("decode, 1 x 1024", 1, [1024])
    case.calls = {"fa3": case.calls["fa3"]}
    yield _in_microseconds(case)


def _beside_decodes(chunk: int, decodes: int, keys: int) -> Case:
    counts = torch.tensor([1] * decodes + [chunk])
    offsets = _offsets(counts)
    lengths = torch.full((decodes + 1,), keys, dtype=torch.int32, device="cuda")
    (q, k, v), *_ = draw_inputs(decodes + 1, keys, (0, HEADS[1]), 128)
    q = q.new_empty(1, decodes + chunk, HEADS[0], 128).normal_()

    def through(module: Any) -> Attend:
        # Only the chunk's rows are checked.
        return lambda _, k, v: module.flash_attn_with_kvcache(
            q[0], k, v, cache_seqlens=lengths, cu_seqlens_q=offsets, max_seqlen_q=chunk, causal=True
        )[None, decodes:]

    return Case(
        f"{chunk} tokens, {decodes} decodes, {keys} keys",
        [[q[:, decodes:], k, v]],
        calls={"fa3": through(fa3)},
        theirs={peers.FLASH3: lambda: through(peers.load_flash3())},
        mask_mod=lambda b, h, i, j: j <= i + keys - chunk,
    )


def mixed() -> Iterator[Case]:
    """A chunk of a prompt in one batch with decodes."""
    for sizes in ((512, 63, 4096), (2048, 15, 8192), (128, 7, 32768)):
        yield _beside_decodes(*sizes)


def few_queries() -> Iterator[Case]:
    for queries, keys, heads, causal in (
        (256, 32768, HEADS, True),
        (1024, 65536, (1, 1), False),
        (640, 16384, HEADS, True),
    ):
        inputs = [[q[:, :queries], k, v] for q, k, v in draw_inputs(1, keys, heads, 128)]
        case = plain(f"{queries} on {keys}, {heads[0]}/{heads[1]} heads", inputs, causal)
        case.visible_scores = heads[0] * queries * (keys - causal * queries / 2)
        if causal:
            case.mask_mod = lambda b, h, i, j, shift=keys - queries: j <= i + shift
        # PyTorch aligns a causal mask with the first key.
        yield beside(case, peers.FLASH3, *[peers.CUDNN] * (not causal))


def small_pages() -> Iterator[Case]:
    for (batch, length), size in itertools.product(((1, 32768), (16, 8192)), (1, 4)):
        case = serving.on_cache(f"B={batch}, {length} keys", 1, [length] * batch, size)
        del case.calls["fa3, batch-invariant"]
        yield beside(case)


def masks() -> Iterator[Case]:
    """Masks that no bound on positions describes, with and without a ready `BlockMask`."""
    batch, heads, length = 2, 16, 8192
    inputs = draw_inputs(batch, length, (heads, heads), 128)
    positions = torch.arange(length, device="cuda")
    documents, one_document = (positions // 700).int(), torch.zeros_like(positions).int()

    def is_near(b: Any, h: Any, i: Any, j: Any) -> Any:
        return ((i // 128 - j // 128).abs() <= 6) & ((i % 128 - j % 128).abs() <= 6)

    def within(ids: torch.Tensor) -> Any:
        return lambda b, h, i, j: (j <= i) & (ids[i] == ids[j])

    for name, mask in (
        ("documents of 700", within(documents)),
        ("13 x 13 neighbours", is_near),
        ("one document", within(one_document)),
    ):
        blocks = peers.list_blocks(mask, length)
        calls = {
            "fa3": functools.partial(fa3.flex_attention, mask_mod=mask),
            "fa3, BlockMask": functools.partial(fa3.flex_attention, block_mask=blocks),
        }
        yield Case(
            name,
            inputs,
            calls={name: peers.heads_first(call) for name, call in calls.items()},
            theirs={peers.FLEX: functools.partial(peers.flex, blocks)},
            mask_mod=mask,
        )

    inputs, positions = draw_inputs(4, 2048, (32, 32), 128), positions[:2048]
    lengths = torch.tensor([700, 2048, 1100, 1600], device="cuda").view(4, 1, 1, 1)
    padded = (positions <= positions[:, None]) & (positions < lengths)
    for name, dense in (
        ("dense, causal and padded", padded),
        ("the same, as -inf", torch.where(padded, 0, -math.inf).bfloat16()),
        ("dense, all true", torch.ones_like(padded)),
        ("dense, all 0", torch.zeros_like(padded, dtype=torch.bfloat16)),
    ):
        ours = functools.partial(fa3.scaled_dot_product_attention, attn_mask=dense)
        theirs = functools.partial(peers.pytorch, SDPBackend.CUDNN_ATTENTION, attn_mask=dense)
        shown = dense if dense.dtype == torch.bool else dense == 0
        yield Case(
            name,
            inputs,
            calls={"fa3": peers.heads_first(ours)},
            theirs={peers.CUDNN: theirs},
            mask_mod=lambda b, h, i, j, shown=shown: shown[b, 0, i, j],
        )


def pretrained(path: Path) -> Iterator[Case]:
    """Takes a file from pretrained.py. Head size 128 has each column twice, and the same scores."""
    layers = torch.load(path, map_location="cuda")
    for repeats, (layer, (q, k)) in itertools.product((1, 2), layers.items()):
        batch = 4 // repeats
        q, k = (x.repeat(batch, 1, 1, repeats) for x in (q / repeats**0.5, k))
        name = f"D={q.shape[-1]}, layer {layer}"
        yield beside(plain(name, [[q, k, torch.randn_like(k)]], causal=True), peers.FLASH3)
