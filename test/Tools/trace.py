"""fa3-run --trace, for kernels of many kinds."""

# REQUIRES: numpy
# RUN: rm -rf %t && mkdir %t && %python %s %t

import json
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from programs import Attention
from run_tool import attempt, fails, opt, random_inputs, run

path = Path(sys.argv[1], "trace.json")
causal = Attention(head_size=16, mask="bottom_right")
inputs = random_inputs(causal, b=1, h=2, m=130, n=200)


def trace(options):
    """Returns the spans of each lane, and the hand-offs' events."""
    flags = [f"--fa3-pipeline=block-m=128 block-n=64 {options}", "--resident-blocks=2"]
    traced = run(causal.text(), inputs, *flags, f"--trace={path}", results=2)
    np.testing.assert_equal(traced, run(causal.text(), inputs, *flags, results=2))
    report = json.loads(path.read_text())
    assert report["otherData"] == {"format": "fa3 timeline", "version": 1, "warnings": []}
    events = report["traceEvents"]
    names = {x["tid"]: x["args"]["name"] for x in events if x["name"] == "thread_name"}
    lanes = {name: [] for name in names.values()}
    for event in events:
        if event["ph"] == "X":
            lanes[names[event["tid"]]].append(event)
    return lanes, [x for x in events if x["ph"] in "sf"]


def find(lane, name):
    return next(x for x in lane if x["name"] == name)


def overlap(x, y):
    return min(x["ts"] + x["dur"], y["ts"] + y["dur"]) - max(x["ts"], y["ts"]) > 1e-6


for options in [
    "",
    "software-pipeline=false",
    "persist=false",
    "ping-pong=false",
    "key-order=backward",
]:
    lanes, turns = trace(f"guard-softmax=false trace-block=1 {options}")
    threads, mmas = lanes["consumer 1"], lanes["consumer 1, tensor cores"]
    loads = [x["name"].removeprefix("load ") for x in lanes["producer"] if x["cat"] == "load"]
    waits = [x["name"].removeprefix("wait for ") for x in threads if x["cat"] == "wait"]
    items = waits.count("work item(0)")
    waits = [name for name in waits if name != "work item(0)"]
    assert loads == waits, options
    assert (items > 1) == ("persist" not in options), options
    assert waits.count("Q(0)") == max(items, 1), options
    assert len(mmas) == len(waits) - waits.count("Q(0)"), options
    is_delayed = "software-pipeline" not in options
    assert overlap(find(threads, "softmax(2)"), find(mmas, "PV(1)")) == is_delayed, options
    assert find(mmas, "QK(1)")["ts"] < find(threads, "rescale(1)")["ts"] < find(mmas, "PV(1)")["ts"]
    barriers = set() if "ping-pong" in options else {"barrier 1", "barrier 2"}
    assert {x["name"] for x in turns} == barriers, options

# One block takes every item: a head's long ones first.
square = random_inputs(causal, b=1, h=2, m=192, n=192)
flags = "--fa3-pipeline=block-m=64 block-n=64", "--resident-blocks=1", f"--trace={path}"
run(causal.text(), square, *flags, results=2)
loads = [x["args"] for x in json.loads(path.read_text())["traceEvents"] if x.get("cat") == "load"]
key_tiles = Counter(x["item"] for x in loads if x["what"] == "K")
assert list(key_tiles.values()) == [3, 2, 1, 3, 2, 1], key_tiles

process, _ = attempt(causal.text(), inputs, f"--trace={path}", "--fa3-pipeline=trace-capacity=20")
assert process.returncode == 0
assert "is full: a role made" in process.stderr, process.stderr
assert "first 20 are shown" in json.loads(path.read_text())["otherData"]["warnings"][0]

path.unlink()
plain = Attention(head_size=16, lse=False).text()
fails("had no block 7", plain, inputs, f"--trace={path}", "--fa3-pipeline=trace-block=7")
fails("no instrumented kernel ran", plain, inputs, f"--trace={path}", "--no-compile")
fails("ends in .html or .json", plain, inputs, "--trace=trace.txt")
fails("cannot write", plain, inputs, f"--trace={path}", f"--trace={path}/missing/trace.html")
assert not list(path.parent.iterdir())

assert "%clock" not in opt(plain, "--fa3-pipeline", "--emit-ptx")
assert "%clock" in opt(plain, "--fa3-pipeline=trace=true", "--emit-ptx")
