"""A compiled backward pass agrees with the op's definition, for each kind of clause."""

# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from run_tool import fails, run

SIZES = {"b": 3, "h": 2, "m": 70, "n": 200, "d": 16, "e": 24}
random = np.random.default_rng(0)


def write(dims, clauses, integers, element):
    """`dims` has the loops of Q, K, V, the output and the LSE. Each integer tensor is %iN."""
    names = ("q", "k", "v", "o", "lse")
    text = "".join(
        f"!{name} = tensor<{'x'.join(str(SIZES[x]) for x in own)}x{type}>\n"
        for name, own, type in zip(names, dims.split(), [element] * 4 + ["f32"], strict=True)
    )
    for number, x in enumerate(integers):
        text += f"!i{number} = tensor<{'x'.join(map(str, np.shape(x)))}xi32>\n"
        clauses = clauses.replace(f"%i{number})", f"%i{number} : !i{number})")
    maps = ", ".join(f"affine_map<(b, h, m, n, d, e) -> ({', '.join(x)})>" for x in dims.split())
    before, _, after = clauses.partition("|")
    scale = "" if "score {" in after else "scale(0.25)"
    rest = f"{before} maps [{maps}] {scale} {after}"
    arguments = "".join(f", %i{number}: !i{number}" for number in range(len(integers)))
    return f"""{text}
    func.func @f(%q: !q, %k: !k, %v: !v, %do: !o, %dlse: !lse{arguments}) -> (!q, !k, !v) {{
      %sinks = arith.constant dense<[1.0, 3.0]> : tensor<2xf32>
      %o, %lse = attn.attention ins(%q, %k, %v : !q, !k, !v) outs(%do, %dlse : !o, !lse) {rest}
      %g:3 = attn.backward ins(%q, %k, %v : !q, !k, !v) forward(%o, %lse : !o, !lse)
          gradients(%do, %dlse : !o, !lse) outs(%q, %k, %v : !q, !k, !v) {rest}
      return %g#0, %g#1, %g#2 : !q, !k, !v
    }}"""


def draw(dims, integers):
    q, k, v, o, lse = ([SIZES[x] for x in own] for own in dims.split())
    floats = [np.round(16 * random.normal(size=shape)) / 16 for shape in (q, k, v, o, lse)]
    return floats + [np.array(x, np.int32) for x in integers]


def check(dims, clauses="", *integers, element="f16", options="", stages=False):
    text, inputs = write(dims, clauses, integers, element), draw(dims, integers)
    expected = run(text, inputs, "--no-compile", results=3)
    actual = run(
        text, inputs, *["--compare-stages"] * stages, f"--fa3-pipeline={options}", results=3
    )
    for ours, wanted in zip(actual, expected, strict=True):
        np.testing.assert_allclose(ours, wanted, atol=2e-3 * np.nanmax(abs(wanted)), err_msg=text)
    return actual


PLAIN, PACKED_KEYS = "bhmd bhnd bhne bhme bhm", "bhmd nhd nhe bhme bhm"
check(PLAIN, "| causal sinks(%sinks : tensor<2xf32>)")
check("bmhd bdn bne mbhe hmb", "| causal(top_left)")
check(PLAIN, element="f32", options="compute-type=f16")
check(PLAIN, "| causal", options="fast-math=false block-m=64 block-n=48")
check(PLAIN, options="fast-math=false")
# Gradients sum over the loops that their tensors leave out.
check("hmd bnd hne bhme bhm", "| causal")
check("bhmd nd ne bhme bhm")

DROPOUT = """weight {
  %b = attn.index 0
  %h = attn.index 1
  %i = attn.index 2
  %j = attn.index 3
  %rate = arith.constant 0.3 : f32
  %seed = arith.constant -123456789012 : i64
  %factor = attn.dropout %rate seed %seed [%b, %h] at %i, %j
  attn.yield %factor : f32
}"""
for level in ("stop-at=attn", ""):
    check("bhmd bnd bne bhme bhm", f"| sinks(%sinks : tensor<2xf32>) {DROPOUT}", options=level)
check(PLAIN, f"key_starts(%i0) | causal {DROPOUT}", [3, 0, 77], options="block-n=48 key-splits=2")

# The weight is infinite or NaN at a hidden key, whatever hides it.
FADING = """weight {{
  %j = attn.index 3
  %end = arith.constant {} : index
  %left = arith.subi %end, %j : index
  %count = arith.index_cast %left : index to i32
  %real = arith.sitofp %count : i32 to f32
  %factor = math.rsqrt %real : f32
  attn.yield %factor : f32
}}"""
BEFORE_90 = """%j = attn.index 3
  %end = arith.constant 90 : index
  %seen = arith.cmpi slt, %j, %end : index"""
BY_SCORE = f"""score {{ ^bb0(%s: f32):
  {BEFORE_90}
  %never = arith.constant 0xFF800000 : f32
  %score = arith.select %seen, %s, %never : f32
  attn.yield %score : f32
}}"""
for hiding, end in (
    ("", 200),
    (f"mask {{ {BEFORE_90} attn.yield %seen : i1 }}", 90),
    (BY_SCORE, 90),
):
    assert all(np.isfinite(x).all() for x in check(PLAIN, f"| {hiding} {FADING.format(end)}"))

check(PLAIN, "query_lengths(%i0) key_lengths(%i1) | causal", [70, 0, 9], [3, 200, 130])
check(
    "mhd nhd nhe mhe hm",
    "query_offsets(%i0) query_lengths(%i1) key_offsets(%i2) key_starts(%i3) | causal",
    *([2, 9, 9, 66], [5, 0, 57], [1, 20, 30, 199], [3, 10, 135]),
    stages=True,
)
check("mhd bhnd bhne mhe hm", "query_offsets(%i0) key_starts(%i1)", [0, 1, 69, 70], [200, 0, 71])

COUNTS = [[[1, 2], [0, 1]]] * 3
INDICES = [[[[1, 0], [2, 0]], [[0, 0], [1, 9]]]] * 3
LISTS = "masked(%i0, %i1 : !i0, !i1) whole(%i2, %i3 : !i2, !i3)"
for keys in (64, 48):
    check(
        "bhmd bnd bne bhme bhm",
        f"key_starts(%i4) blocks [64, {keys}] {LISTS} | causal(top_left)",
        *(COUNTS, INDICES, [1, 0], [[3], [3]], [0, 5, 70]),
        stages=keys == 48,
    )
check(
    PACKED_KEYS,
    "key_offsets(%i2) blocks [64, 64] masked(%i0, %i1 : !i0, !i1)",
    *(COUNTS, INDICES, [0, 130, 130, 200]),
)


def run_mistake(dims, clauses, *integers):
    return run(write(dims, clauses, integers, "f16"), draw(dims, integers), results=3)


# What only the device can see gives NaN in that sequence, and in no other.
for clause in ("key_lengths", "key_starts", "query_lengths"):
    for gradient in run_mistake(PLAIN, f"{clause}(%i0)", [5, 201, 7]):
        assert np.isnan(gradient).all((1, 2, 3)).tolist() == [False, True, False], clause
        assert np.isfinite(gradient[::2]).all(), clause
_, dk, _ = run_mistake(PLAIN, "blocks [128, 128] masked(%i0, %i1 : !i0, !i1)", [2], [[1, 1]])
assert np.isnan(dk[:, :, 128:]).all()
assert not dk[:, :, :128].any()
for count in (-1, 3):
    clause = "blocks [128, 128] masked(%i0, %i1 : !i0, !i1)"
    assert all(np.isnan(x).all() for x in run_mistake(PLAIN, clause, [count], [[1, 0]])), count

shared = "bhmd hnd hne bhme bhm", "key_lengths(%i0)", [[1, 2, 3]]
fails(
    "broadcast it along loop 0",
    write(*shared, "f16"),
    draw(shared[0], shared[2]),
    "--compare-stages",
)
