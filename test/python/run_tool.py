"""Drives fa3-run from the lit tests, and checks its results with NumPy."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

EPSILON = {"f16": 2.0**-10, "bf16": 2.0**-7, "f32": 2.0**-23}


def opt(text, *flags):
    return subprocess.run(
        ["fa3-opt", *flags], input=text, text=True, stdout=subprocess.PIPE, check=True
    ).stdout


def attempt(text, inputs, *flags, results=0):
    """Returns the finished process and the results that it wrote. An input may be file contents."""
    with tempfile.TemporaryDirectory() as directory:
        command = ["fa3-run", "-", *flags]
        for number, value in enumerate(inputs):
            path = Path(directory, f"in{number}.npy")
            if isinstance(value, bytes):
                path.write_bytes(value)
            else:
                np.save(path, value)
            command += ["--input", path]
        outputs = [Path(directory, f"out{number}.npy") for number in range(results)]
        command += [word for path in outputs for word in ("--output", path)]
        process = subprocess.run(command, input=text, text=True, capture_output=True, timeout=600)
        return process, [np.load(path) for path in outputs if path.exists()]


def run(text, inputs, *flags, results=1):
    process, arrays = attempt(text, inputs, *flags, results=results)
    assert process.returncode == 0, (flags, process.stderr)
    return arrays


def fails(message, text, inputs, *flags):
    """Asserts a clean failure that says `message` and writes no result."""
    process, arrays = attempt(text, inputs, *flags, results=0 if "--compare-stages" in flags else 1)
    assert (process.returncode, arrays) == (1, []), (message, process)
    assert message in process.stderr, (message, process.stderr)
    return process.stderr


def random_inputs(attention, seed=0, **sizes):
    """Multiples of 1/16, which both 16-bit types hold exactly."""
    random = np.random.default_rng(seed)
    return [np.round(16 * random.normal(size=shape)) / 16 for shape in attention.shapes(**sizes)]


def reference(attention, q, k, v):
    dims, rows = attention.dims, attention.batch + "m"
    scores = np.einsum(f"{dims('q')},{dims('k')}->{rows}n", q, k)
    scores = scores * float(np.float32(attention.constant_scale))
    queries, keys = scores.shape[-2:]
    first, last = attention.visible_keys(queries, keys)
    distance = np.arange(keys) - np.arange(queries)[:, None]
    scores = np.where((distance < first) | (distance > last), -np.inf, scores)
    top = scores.max(-1, keepdims=True, initial=-1e300)
    weights = np.exp(scores - top)
    total = weights.sum(-1, keepdims=True)
    output = np.einsum(f"{rows}n,{dims('v')}->{dims('o')}", weights / np.maximum(total, 1), v)
    with np.errstate(divide="ignore"):
        return output, (top + np.log(total))[..., 0]


def check(attention, inputs, *flags, text=None):
    """Runs the attention, or `text` that was made from it, and compares with NumPy."""
    results = run(text or attention.text(), inputs, *flags, results=1 + attention.lse)
    output, lse = reference(attention, *inputs)
    # One rounding of the probabilities and one of the output.
    allowed = EPSILON[attention.dtype] * np.abs(inputs[2]).max(initial=0)
    note = f"{attention} {flags}"
    assert results[0].shape == output.shape, note
    np.testing.assert_allclose(results[0], output, rtol=0, atol=allowed, err_msg=note)
    if attention.lse:
        np.testing.assert_allclose(results[1], lse, rtol=1e-5, atol=1e-5, err_msg=note)
