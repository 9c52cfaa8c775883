"""The benchmark's suites for `fa3.flash_attn_with_kvcache`."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import fa3
import peers
import torch
from cases import Case, draw_inputs
from fa3._runtime.timing import Attend

HEADS, KV_HEADS, HEAD_SIZE, PAGE_SIZE = 32, 8, 128, 16


def on_cache(name: str, queries: int, lengths: list[int]) -> Case:
    """Each set of inputs is Q, K and V, and then K and V again in shuffled pages."""
    batch, capacity = len(lengths), max(lengths)
    order = torch.randperm(batch * capacity // PAGE_SIZE, device="cuda")
    table = order.argsort().view(batch, -1).int()
    input_sets = [
        [q.new_empty(batch, queries, HEADS, HEAD_SIZE).normal_(), *caches]
        + [x.view(-1, PAGE_SIZE, KV_HEADS, HEAD_SIZE)[order] for x in caches]
        for q, *caches in draw_inputs(batch, capacity, (0, KV_HEADS), HEAD_SIZE)
    ]
    used = torch.tensor(lengths, dtype=torch.int32, device="cuda")

    def ours(first: int, **settings: Any) -> Attend:
        return lambda *inputs: fa3.flash_attn_with_kvcache(
            inputs[0], inputs[first], inputs[first + 1], cache_seqlens=used, causal=True, **settings
        )

    def theirs(peer: str) -> Attend:
        attend = peers.on_cache(peer, queries > 1, used)
        return lambda *inputs: attend(*inputs[:3])

    # PyTorch cannot give cuDNN a length for each sequence.
    names = [peers.FLASH3] + [peers.CUDNN] * (min(lengths) == capacity)
    return Case(
        name,
        input_sets,
        HEADS * sum(queries * (length - queries / 2) for length in lengths),
        theirs={peer: functools.partial(theirs, peer) for peer in names},
        mask_mod=lambda b, h, i, j: j <= i + lengths[-1] - queries,
        calls={
            "fa3": ours(1),
            f"fa3, pages of {PAGE_SIZE}": ours(3, page_table=table),
            "fa3, batch-invariant": ours(1, batch_invariant=True),
        },
        gigabytes=4 * KV_HEADS * HEAD_SIZE * sum(lengths) / 1e9 if queries == 1 else None,
    )


def decode() -> Iterator[Case]:
    for batch, length in ((1, 32768), (16, 8192), (64, 4096)):
        yield on_cache(f"B={batch}, {length} keys", 1, [length] * batch)
    lengths = torch.logspace(math.log2(100), 15, 32, base=2, dtype=torch.float64).round().long()
    order = torch.randperm(32, generator=torch.manual_seed(0))
    yield on_cache("B=32, 100 to 32768 keys", 1, lengths[order].tolist())


def paged_prefill() -> Iterator[Case]:
    for length in (2048, 8192):
        yield on_cache(f"32/8 heads S={length}", length, [length])
