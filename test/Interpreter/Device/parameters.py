"""A parameter's compiled gradient agrees with the op's definition, for each kind of clause."""

# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from run_tool import run

SIZES = {"b": 3, "h": 2, "m": 70, "n": 90, "d": 16, "e": 24}
PLAIN, PACKED = "bhmd bhnd bhne bhme bhm", "mhd nhd nhe mhe hm"
POSITIONS = "%h = attn.index 1  %i = attn.index 2"
random = np.random.default_rng(0)


def score(indices):
    return f"""score {{ ^bb0(%s: f32):
      {POSITIONS}  %j = attn.index 3  %gap = arith.subi %i, %j : index
      %x = tensor.extract %t[{indices}] : !t
      %scale = arith.constant 0.25 : f32
      %score = math.fma %s, %scale, %x : f32
      attn.yield %score : f32
    }}"""


SINK = f"sink {{ {POSITIONS}  %x = tensor.extract %t[%h, %i] : !t  attn.yield %x : f32 }}"


def differentiate(dims, shape, clauses, regions, *integers, stages=False):
    """The parameter %t has dynamic sizes, and each integer tensor is %iN."""
    shapes = [[SIZES[x] for x in own] for own in dims.split()]
    text = f"!t = tensor<{'?x' * len(shape)}f32>\n"
    for name, own in zip(("q", "k", "v", "o", "lse"), shapes, strict=True):
        text += f"!{name} = tensor<{'x'.join(map(str, own))}x{'f32' if name == 'lse' else 'f16'}>\n"
    for number, x in enumerate(integers):
        text += f"!i{number} = tensor<{'x'.join(map(str, np.shape(x)))}xi32>\n"
        clauses = clauses.replace(f"(%i{number})", f"(%i{number} : !i{number})")
    maps = ", ".join(f"affine_map<(b, h, m, n, d, e) -> ({', '.join(x)})>" for x in dims.split())
    rest = f"{clauses} maps [{maps}] {regions}"
    arguments = "".join(f", %i{number}: !i{number}" for number in range(len(integers)))
    text += f"""func.func @f(%q: !q, %k: !k, %v: !v, %do: !o, %dlse: !lse, %t: !t{arguments})
        -> !t {{
      %o, %lse = attn.attention ins(%q, %k, %v : !q, !k, !v) outs(%do, %dlse : !o, !lse) {rest}
      %g:4 = attn.backward ins(%q, %k, %v : !q, !k, !v) forward(%o, %lse : !o, !lse)
          gradients(%do, %dlse : !o, !lse) outs(%q, %k, %v, %t : !q, !k, !v, !t) {rest}
      return %g#3 : !t
    }}"""
    inputs = [np.round(16 * random.normal(size=x)) / 16 for x in (*shapes, shape)]
    inputs += [np.array(x, np.int32) for x in integers]
    (expected,) = run(text, inputs, "--no-compile")
    (actual,) = run(text, inputs, *["--compare-stages", "--fa3-pipeline=stop-at=tile"] * stages)
    np.testing.assert_allclose(actual, expected, atol=2e-3 * abs(expected).max(), err_msg=text)
    return actual


assert differentiate(PLAIN, (70, 90), "", f"{score('%i, %j')} causal", stages=True).any()
# A bias that is larger than the loops goes through bins.
larger = differentiate(PLAIN, (95, 70), "", score("%j, %i"))
assert larger[:90].all()
assert not larger[90:].any()

LISTS = "blocks [64, 48] masked(%i0, %i1 : !i0, !i1)", [1, 2], [[1, 0], [7, 0]]
assert not differentiate(PLAIN, (90, 70), LISTS[0], score("%j, %i"), *LISTS[1:])[:48, :64].any()

SEQUENCES = "query_offsets(%i0) query_lengths(%i1) key_offsets(%i2) key_starts(%i3)"
BOUNDS = [2, 9, 9, 66], [5, 0, 57], [1, 20, 30, 89], [3, 10, 5]
# A negative gap reads outside the table, and adds to nothing.
assert differentiate(PACKED, (2, 40), SEQUENCES, score("%h, %gap"), *BOUNDS, stages=True).all()
assert differentiate(PACKED, (90,), SEQUENCES, f"{score('%j')} causal", *BOUNDS).any()
sinks = differentiate(PACKED, (2, 70), SEQUENCES, f"scale(0.25) {SINK}", *BOUNDS)
assert sinks[:, :57].all()
assert not sinks[:, 57:].any()


def weight(indices):
    return f"""weight {{
      {POSITIONS}  %j = attn.index 3  %gap = arith.subi %i, %j : index
      %x = tensor.extract %t[{indices}] : !t
      %factor = math.sin %x : f32
      attn.yield %factor : f32
    }}"""


assert differentiate(PLAIN, (70, 90), "", f"scale(0.25) {weight('%i, %j')}", stages=True).all()
assert differentiate(PACKED, (2, 40), SEQUENCES, f"causal {weight('%h, %gap')}", *BOUNDS).any()
assert differentiate(PLAIN, (90,), "", f"{score('%i')} {weight('%j')}").all()

assert np.isnan(differentiate(PLAIN, (2,), "key_lengths(%i0)", score("%h"), [5, 91, 7])).all()
