"""The benchmark's suite for wide heads, latent decode and picked keys."""

import functools
from collections.abc import Iterator
from typing import Any

import fa3
import peers
import torch
from cases import Case, beside, draw_inputs, plain
from fa3._runtime.timing import Attend

HEAD_SIZE, VALUE_SIZE, PAGE_SIZE = 576, 512, 64


def _draw(batch: int, queries: int, keys: int, heads: int) -> list[list[torch.Tensor]]:
    """V is a view of K."""
    q = torch.randn(batch, queries, heads, HEAD_SIZE, dtype=torch.bfloat16, device="cuda")
    k = q.new_empty(batch, keys, 1, HEAD_SIZE).normal_()
    return [[q, k, k[..., :VALUE_SIZE]]]


def _weigh(scores: int) -> float:
    """A `Case` counts two MMAs of Q's head size for each score."""
    return scores * (HEAD_SIZE + VALUE_SIZE) / (2 * HEAD_SIZE)


def _decode(heads: int, queries: int, batch: int = 128, keys: int = 4096) -> Case:
    input_sets = _draw(batch, queries, keys, heads)
    lengths = torch.full((batch,), keys, dtype=torch.int32, device="cuda")
    order = torch.randperm(batch * keys // PAGE_SIZE, device="cuda")
    pages = input_sets[0][1].view(-1, PAGE_SIZE, 1, HEAD_SIZE)[order]
    table = order.argsort().view(batch, -1).int()

    def call(package: Any, is_paged: bool) -> Attend:
        def attend(q: torch.Tensor, k: torch.Tensor, _: torch.Tensor) -> Any:
            cache = pages if is_paged else k
            return package.flash_attn_with_kvcache(
                *(q[..., VALUE_SIZE:], cache[..., VALUE_SIZE:], cache[..., :VALUE_SIZE]),
                qv=q[..., :VALUE_SIZE],
                cache_seqlens=lengths,
                page_table=table if is_paged else None,
                causal=True,
            )

        return attend

    return Case(
        f"decode, {heads} heads, {queries} new",
        input_sets,
        _weigh(batch * heads * queries * keys),
        theirs={peers.FLASH3: lambda: call(peers.load_flash3(), is_paged=False)},
        mask_mod=lambda b, h, i, j: j <= i + keys - queries,
        calls={"fa3": call(fa3, False), f"fa3, pages of {PAGE_SIZE}": call(fa3, True)},
        gigabytes=2 * batch * keys * HEAD_SIZE / 1e9 if heads * queries < 64 else None,
    )


def _picked(heads: int = 128, queries: int = 4096, keys: int = 8192, picks: int = 2048) -> Case:
    ranks = torch.rand(queries, keys, device="cuda").argsort()
    indices = ranks.argsort()[None, :, :picks].int()
    return Case(
        f"{heads} heads, {picks} picked keys",
        _draw(1, queries, keys, heads),
        _weigh(heads * queries * picks),
        mask_mod=lambda b, h, i, j: ranks[i, j] < picks,
        calls={"fa3": functools.partial(fa3.flash_attn_func, indices=indices)},
    )


def latent() -> Iterator[Case]:
    for heads, queries in (16, 1), (128, 1), (128, 2):
        yield _decode(heads, queries)
    for causal in False, True:
        inputs = draw_inputs(1, 16384, (4, 4), VALUE_SIZE)
        name = f"D={VALUE_SIZE} {'causal' if causal else 'full'} S=16384"
        case = plain(name, inputs, causal)
        case.settings = "clusters=false", "hand-over=false"
        yield beside(case, peers.EFFICIENT)
    yield _picked()
