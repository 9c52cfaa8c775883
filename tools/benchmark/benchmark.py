#!/usr/bin/env python3
"""Times fa3 beside its peers on a Hopper GPU. docs/performance.md explains the method."""

import argparse
import json
import statistics
import sys
from pathlib import Path
from typing import Any

import cases
import fp8
import latent
import peers
import plot
import real_calls
import serving
import torch
from fa3._runtime import timing

SUITES = {
    suite.__name__: suite
    for suite in (
        *(cases.grid, cases.variants, cases.prefill, cases.f16, cases.data, cases.long),
        *(cases.ablation, serving.decode, serving.front_ends, serving.margin, serving.append),
        *(serving.paged_prefill, cases.scale, real_calls.short, real_calls.mixed),
        *(real_calls.few_queries, real_calls.small_pages, real_calls.masks),
        *(fp8.fp8_grid, fp8.fp8_decode, latent.latent),
    )
}


def measure(case: cases.Case, chosen_peers: list[str], settings: list[str]) -> dict[str, Any]:
    """Returns each contender's rate by kind of timing, and its error."""
    attends = dict(case.calls)
    if case.ours:
        attends |= {f"fa3 {x}".strip(): case.ours(x) for x in [*settings, *case.settings]}
    attends |= {name: make() for name, make in case.theirs.items() if name in chosen_peers}
    contenders = {name: timing.Contender(x, case.input_sets) for name, x in attends.items()}
    seconds = {"burst": timing.time_bursts(contenders)}
    if case.sustained:
        close = {name: x for name, x in contenders.items() if name not in peers.SLOWER}
        # The clock takes longer to settle after idling than after another contender.
        next(reversed(close.values())).sustained()
        seconds["sustained"] = {name: x.sustained() for name, x in close.items()}
    errors = {name: case.measure_error(x.outputs[0]) for name, x in contenders.items()}
    for name, error in errors.items():
        if not error < torch.finfo(case.input_sets[0][0].dtype).eps:
            sys.exit(f"{name} is wrong for {case.name}: its relative error is {error:.2e}")
    return {"name": case.name, "unit": case.unit, "error": errors} | {
        kind: {name: case.work / time for name, time in times.items()}
        for kind, times in seconds.items()
    }


def show(row: dict[str, Any]) -> None:
    for kind in ("burst", "sustained"):
        if kind not in row:
            continue
        unit = "µs" if row["unit"] == "calls/s" else row["unit"]
        figures = " | ".join(
            f"{name} {1e6 / rate:.1f}" if unit == "µs" else f"{name} {rate:.0f}"
            for name, rate in row[kind].items()
        )
        print(f"  {row['name']:34} {kind:9} {unit:7} {figures}", flush=True)


def summarize(rows: list[dict[str, Any]]) -> None:
    bursts = [row["burst"] for row in rows]
    for name in dict.fromkeys(name for rates in bursts for name in rates if name != "fa3"):
        ratios = [rates["fa3"] / rates[name] for rates in bursts if name in rates]
        mean = statistics.geometric_mean(ratios)
        print(f"  fa3 over {name}: geometric mean {mean:.3f}, least {min(ratios):.3f}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    installed = peers.find_installed()
    parser.add_argument("--suites", nargs="*", choices=SUITES, default=list(SUITES))
    parser.add_argument("--peers", nargs="*", choices=installed, default=installed)
    parser.add_argument(
        "--also", action="append", default=[], metavar="OPTIONS", help="time these options too"
    )
    parser.add_argument("--pretrained", type=Path, help="time Q and K from pretrained.py too")
    parser.add_argument("--json", type=Path, help="write the results here")
    parser.add_argument("--plot", type=Path, help="draw the grid here, with Matplotlib")
    arguments = parser.parse_args()
    if arguments.plot and "grid" not in arguments.suites:
        parser.error("--plot needs the suite 'grid'")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if not torch.cuda.is_available():
        sys.exit("the benchmark needs a Hopper GPU")
    torch.manual_seed(0)
    machine = (
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, "
        f"cuDNN {torch.backends.cudnn.version()}"
    )
    print(machine)
    results: dict[str, list[dict[str, Any]]] = {}
    suites = {name: SUITES[name]() for name in arguments.suites}
    if arguments.pretrained:
        suites["pretrained"] = real_calls.pretrained(arguments.pretrained)
    for number, (suite, its_cases) in enumerate(suites.items(), 1):
        print(f"{suite} ({number} of {len(suites)})")
        results[suite] = []
        for case in its_cases:
            results[suite].append(measure(case, arguments.peers, ["", *arguments.also]))
            show(results[suite][-1])
        summarize(results[suite])
        if arguments.json:
            report = {"version": 1, "machine": machine, "results": results}
            arguments.json.write_text(json.dumps(report, indent=1))
        if arguments.plot and suite == "grid":
            plot.draw_grid(results[suite], machine, arguments.plot)


if __name__ == "__main__":
    main()
