"""Exports attention from JAX to linalg, each case with inputs and with JAX's results in f32.

    pip install jax iree-base-compiler
    python export_jax.py DIRECTORY [CASE...]

../exported.py checks such a directory. The files beside this script came from JAX 0.10.2 and
IREE 3.14.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

LENGTH = 24
TO_LINALG = [
    *("iree-opt", "--inline", "--iree-stablehlo-input-transformation-pipeline"),
    *("--canonicalize", "--cse", "--mlir-print-elementsattrs-with-hex-if-larger=-1"),
]
CAUSAL = jnp.arange(LENGTH)[:, None] >= jnp.arange(LENGTH)


def attend(q, k, v, softmax=jax.nn.softmax):
    scores = jnp.einsum("bihd,bjhd->bhij", q, k) * 0.25
    return jnp.einsum("bhij,bjhd->bihd", softmax(scores), v)


def causal(q, k, v):
    return attend(q, k, v, lambda s: jax.nn.softmax(jnp.where(CAUSAL, s, -jnp.inf)))


def where(q, k, v):
    return attend(q, k, v, lambda s: jax.nn.softmax(s, where=CAUSAL))


def capped(q, k, v):
    return attend(q, k, v, lambda s: jax.nn.softmax(jnp.tanh(s / 2) * 2))


def by_lse(q, k, v):
    return attend(q, k, v, lambda s: jnp.exp(s - jax.nn.logsumexp(s, -1, keepdims=True)))


def sink_term(q, k, v):
    def softmax(s):
        sinks = jnp.array([1.5, -0.5], s.dtype)[:, None, None]
        top = jnp.maximum(s.max(-1, keepdims=True), sinks)
        return jnp.exp(s - top) / (jnp.exp(s - top).sum(-1, keepdims=True) + jnp.exp(sinks - top))

    return attend(q, k, v, softmax)


def sink_first(q, k, v):
    def softmax(s):
        return jax.nn.softmax(jnp.concatenate([jnp.full_like(s[..., :1], 1.5), s], -1))[..., 1:]

    return attend(q, k, v, softmax)


def library(q, k, v, **keywords):
    return jax.nn.dot_product_attention(q, k, v, is_causal=True, **keywords)


def with_gradients(function):
    def step(q, k, v):
        output, pull_back = jax.vjp(function, q, k, v)
        return output, *pull_back(q)

    return step


FINITE = {"causal": True, "options": "finite-masks"}
FORWARD = {
    "causal": (causal, {"causal": True}),
    "where": (where, {"causal": True}),
    "capped": (capped, {}),
    "by-lse": (by_lse, {}),
    "sink-term": (sink_term, {}),
    "sink-first": (sink_first, {}),
    "grouped": (library, FINITE),
}
CASES = {
    **FORWARD,
    "lse": (lambda *x: library(*x, return_residual=True), FINITE | {"copies": True}),
    **{
        f"{name}-vjp": (with_gradients(function), facts | {"backward": 1})
        for name, (function, facts) in FORWARD.items()
        if name != "sink-first"
    },
    "checkpoint-vjp": (
        with_gradients(jax.checkpoint(causal)),
        {"causal": True, "backward": 1},
    ),
}


def export(name, directory):
    function, facts = CASES[name]
    random = np.random.default_rng(0)
    heads = (4, 2, 2) if name.startswith("grouped") else (2, 2, 2)
    inputs = [random.normal(size=(2, LENGTH, x, 16)).astype(np.float16) for x in heads]
    lowered = jax.jit(function).trace(*inputs).lower(lowering_platforms=("cuda",))
    # IREE has no lowering for a matmul that names its algorithm.
    stablehlo = re.sub(r", algorithm = <.*?>", "", lowered.as_text())
    linalg = subprocess.check_output(TO_LINALG, input=stablehlo, text=True)
    # `jax.checkpoint` leaves ops of IREE's own.
    linalg = re.sub(
        r"util.optimization_barrier (\S+) : (\S+)", r"tensor.cast \1 : \2 to \2", linalg
    )
    facts = {"layers": 1, "causal": False, "options": "", "copies": False} | facts
    (directory / f"jax-{name}.mlir").write_text(f"// {json.dumps(facts)}\n{linalg}")

    results = jax.tree.leaves(function(*[x.astype(np.float32) for x in inputs]))
    arrays = {f"input{i}": x for i, x in enumerate(inputs)}
    arrays |= {f"result{i}": np.asarray(x) for i, x in enumerate(results)}
    np.savez_compressed(directory / f"jax-{name}.npz", **arrays)


if __name__ == "__main__":
    for name in sys.argv[2:] or CASES:
        export(name, Path(sys.argv[1]))
