#!/usr/bin/env python3
"""The benchmark's suites for 8-bit floats. As a command, it plots their error by the length."""

import argparse
import functools
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cases
import fa3
import peers
import serving
import torch
from cases import Case
from fa3._runtime.timing import Attend

E4M3 = torch.float8_e4m3fn
ROUNDING, MOST_KEYS_TO_ROUND = "fa3, fp8_weights", 2**18
LENGTHS, ERROR_LENGTHS = (1024, 4096, 16384), [4**x for x in range(4, 11)]


def _make_descales(k: torch.Tensor) -> dict[str, torch.Tensor]:
    ones = torch.ones(k.shape[0], k.shape[2], device="cuda")
    return dict.fromkeys(("q_descale", "k_descale", "v_descale"), ones)


def _on_grid(size: int, causal: bool, length: int) -> Case:
    case = cases.on_grid(size, causal, length)
    case.input_sets = [[x.to(E4M3) for x in inputs] for inputs in case.input_sets]
    settings = {"causal": causal, **_make_descales(case.input_sets[0][1])}

    def through(module: Any) -> Attend:
        return functools.partial(module.flash_attn_func, **settings)

    case.ours, case.calls = None, {"fa3": through(fa3)}
    if size == max(cases.HEAD_SIZES):
        case.calls[ROUNDING] = functools.partial(through(fa3), fp8_weights=True)
    case.theirs = {peers.FLASH3: lambda: through(peers.load_flash3())}
    return case


def fp8_grid() -> Iterator[Case]:
    yield from itertools.starmap(
        _on_grid, itertools.product(cases.HEAD_SIZES, (False, True), LENGTHS)
    )


def _on_cache(batch: int, length: int, query_type: torch.dtype) -> Case:
    case = serving.on_cache(f"B={batch}, {length} keys, Q in {query_type}", 1, [length] * batch)
    q, k, v, *_ = case.input_sets[0]
    k, v = k.to(E4M3), v.to(E4M3)
    order = torch.randperm(batch * length // serving.PAGE_SIZE, device="cuda")
    table = order.argsort().view(batch, -1).int()
    pools = [x.view(-1, serving.PAGE_SIZE, *x.shape[2:])[order] for x in (k, v)]
    lengths = torch.full((batch,), length, dtype=torch.int32, device="cuda")
    settings = {"cache_seqlens": lengths, **_make_descales(k)}

    def through(module: Any, *caches: torch.Tensor, **more: Any) -> Attend:
        return lambda q, *_: module.flash_attn_with_kvcache(q, *caches, **settings, **more)

    case.input_sets, case.gigabytes = [[q.to(query_type), k, v]], 2 * k.nbytes / 1e9
    case.calls = {"fa3": through(fa3, k, v), "fa3, pages": through(fa3, *pools, page_table=table)}
    case.theirs = {peers.FLASH3: lambda: through(peers.load_flash3(), k, v)}
    return case if query_type == E4M3 else cases.beside(case)


def fp8_decode() -> Iterator[Case]:
    for batch, length in ((16, 8192), (64, 4096)):
        for dtype in (E4M3, torch.bfloat16, torch.float16):
            yield _on_cache(batch, length, dtype)


def measure_errors(mean: float, length: int) -> dict[str, float]:
    """Returns each contender's relative RMS error, with its keys not split."""
    q, k, v = (torch.randn(1, n, 1, 128, device="cuda") for n in (128, length, length))
    qkv = q.to(E4M3), k.to(E4M3), (v + mean).to(E4M3)
    q, k, v = (x[0, :, 0].double() for x in qkv)
    exact = (q @ k.T / 128**0.5).softmax(-1) @ v
    outputs = {"fa3": fa3.flash_attn_func(*qkv, num_splits=1)}
    if length <= MOST_KEYS_TO_ROUND:
        outputs[ROUNDING] = fa3.flash_attn_func(*qkv, fp8_weights=True)
    if peers.FLASH3 in peers.find_installed():
        outputs[peers.FLASH3] = peers.load_flash3().flash_attn_func(*qkv, num_splits=1)
    return {name: float((x[0, :, 0] - exact).norm() / exact.norm()) for name, x in outputs.items()}


def main() -> None:
    from matplotlib import pyplot

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", type=Path)
    path = parser.parse_args().plot
    torch.manual_seed(0)
    figure, panels = pyplot.subplots(1, 2, figsize=(9, 3.4), sharey=True, layout="constrained")
    for mean, axes in enumerate(panels):
        rows = [measure_errors(mean, length) for length in ERROR_LENGTHS]
        for name in rows[0]:
            percents = [100 * row[name] for row in rows if name in row]
            print(f"V of mean {mean}, {name}:", *(f"{x:.2f}%" for x in percents))
            axes.loglog(ERROR_LENGTHS[: len(percents)], percents, marker="o", label=name)
        axes.set(title=f"V of mean {mean}", xlabel="Keys")
    panels[0].set(ylabel="Relative RMS error, %")
    panels[0].legend()
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    main()
