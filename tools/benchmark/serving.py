"""The benchmark's suites for attention on a cache."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import fa3
import peers
import torch
from c_function import CFunction
from cases import VARIANTS, Case, draw_inputs
from fa3._runtime.timing import Attend

HEADS, KV_HEADS, HEAD_SIZE, PAGE_SIZE = 32, 8, 128, 16
MARGIN, MARGIN_SPLITS = 18, (7, 12, 14, 16, 28)
WORKSPACE_BYTES = 2**24
CONTIGUOUS_DECODE = f"""
!q = tensor<?x?x{KV_HEADS}x{HEADS // KV_HEADS}x{HEAD_SIZE}xbf16>
!cache = tensor<?x?x{KV_HEADS}x{HEAD_SIZE}xbf16>
func.func @decode(%q: !q, %k: !cache, %v: !cache) -> !q {{
  %o = attn.attention ins(%q, %k, %v : !q, !cache, !cache) outs(%q : !q)
      layout(bshd) scale({HEAD_SIZE**-0.5:.9f})
  return %o : !q
}}"""


def on_cache(name: str, queries: int, lengths: list[int], page_size: int = PAGE_SIZE) -> Case:
    """Each set of inputs is Q, K and V, and then K and V again in shuffled pages."""
    batch, capacity = len(lengths), max(lengths)
    order = torch.randperm(batch * capacity // page_size, device="cuda")
    table = order.argsort().view(batch, -1).int()
    input_sets = [
        [q.new_empty(batch, queries, HEADS, HEAD_SIZE).normal_(), *caches]
        + [x.view(-1, page_size, KV_HEADS, HEAD_SIZE)[order] for x in caches]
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
            f"fa3, pages of {page_size}": ours(3, page_table=table),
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


def _list_front_ends(case: Case, length: int) -> dict[str, Attend]:
    import transformers  # Only this suite needs it.

    fa3.register_with_transformers()
    in_model, module = transformers.AttentionInterface()["fa3"], torch.nn.Module()
    batch = len(case.input_sets[0][0])
    lengths = torch.full((batch,), length, dtype=torch.int32, device="cuda")
    in_order = torch.arange(batch * length // PAGE_SIZE, device="cuda").view(batch, -1).int()
    contiguous = CFunction(CONTIGUOUS_DECODE)
    paged = CFunction((VARIANTS.parent / "decode.mlir").read_text())

    own = torch.empty(WORKSPACE_BYTES, dtype=torch.uint8, device="cuda")

    def from_c(
        function: CFunction, workspace: torch.Tensor | None, q: torch.Tensor, *others: torch.Tensor
    ) -> torch.Tensor:
        grouped = q.unflatten(2, (KV_HEADS, -1))
        function([grouped, *others, output := torch.empty_like(grouped)], workspace)
        return output.flatten(2, 3)

    def from_pages(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
        pages = [x.view(-1, PAGE_SIZE, KV_HEADS, HEAD_SIZE) for x in (k, v)]
        return from_c(paged, own, q, *pages, lengths, in_order)

    calls: dict[str, Attend] = {
        "fa3, SDPA": peers.heads_first(
            functools.partial(fa3.scaled_dot_product_attention, enable_gqa=True)
        ),
        "fa3, flex_attention": peers.heads_first(
            functools.partial(fa3.flex_attention, enable_gqa=True)
        ),
        "fa3, Transformers": lambda *qkv: in_model(module, *(x.transpose(1, 2) for x in qkv), None)[
            0
        ],
        "fa3, C": functools.partial(from_c, contiguous, own),
        "fa3, C, pooled workspace": functools.partial(from_c, contiguous, None),
        f"fa3, C, pages of {PAGE_SIZE}": from_pages,
    }
    return {name: functools.partial(_on_whole_caches, call) for name, call in calls.items()}


def _on_whole_caches(attend: Attend, *inputs: torch.Tensor) -> Any:
    return attend(*inputs[:3])


def front_ends() -> Iterator[Case]:
    for batch, length in ((1, 32768), (16, 8192)):
        case = on_cache(f"B={batch}, {length} keys", 1, [length] * batch)
        case.calls = {"fa3": case.calls["fa3"]} | _list_front_ends(case, length)
        yield case


def margin() -> Iterator[Case]:
    case = on_cache(f"B=1, 32768 keys, sm_margin={MARGIN}", 1, [32768])
    case.theirs, case.calls = {}, {}
    for splits in (0, *MARGIN_SPLITS):
        attend = functools.partial(fa3.flash_attn_func, sm_margin=MARGIN, num_splits=splits)
        name = f"fa3, {splits} parts" if splits else "fa3"
        case.calls[name] = functools.partial(_on_whole_caches, attend)
    yield case


def _append_last_token(attend: Attend, batch: int, length: int) -> Attend:
    """Writes each sequence's last token again, turned by angles of 0, which keeps the result."""
    lengths = torch.full((batch,), length - 1, dtype=torch.int32, device="cuda")
    cos = torch.ones(length, HEAD_SIZE // 2, dtype=torch.bfloat16, device="cuda")
    rotary = {"rotary_cos": cos, "rotary_sin": torch.zeros_like(cos)}
    return lambda q, k, v, *_: attend(
        q, k, v, k[:, -1:], v[:, -1:], cache_seqlens=lengths, causal=True, **rotary
    )


def append() -> Iterator[Case]:
    for batch, length in ((1, 8192), (32, 2048)):
        case = on_cache(f"B={batch}, {length} keys", 1, [length] * batch)
        case.calls = {
            "fa3": _append_last_token(fa3.flash_attn_with_kvcache, batch, length),
            "fa3, no append": case.calls["fa3"],
        }
        case.theirs = {
            peers.FLASH3: lambda sizes=(batch, length): _append_last_token(  # type: ignore[misc]
                peers.load_flash3().flash_attn_with_kvcache, *sizes
            )
        }
        yield case


def paged_prefill() -> Iterator[Case]:
    for length in (2048, 8192):
        yield on_cache(f"32/8 heads S={length}", length, [length])
