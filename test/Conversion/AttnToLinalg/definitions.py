"""Upstream's lowering of the decomposed ops agrees with the interpreter's definition of them."""

# REQUIRES: numpy
# RUN: %python %s

import numpy as np
from run_tool import opt, run

random = np.random.default_rng(0)
SIZES = {"b": 3, "h": 2, "g": 2, "m": 9, "n": 12, "d": 4, "e": 3, "p": 5}


def write_type(x):
    """Only the last size is static."""
    element = {"f": "f32", "i": "i32"}[x.dtype.kind]
    return f"tensor<{'?x' * (x.ndim - 1)}{x.shape[-1]}x{element}>"


def compare(body, results, **arguments):
    """Each argument %x has the type !x. The `body` defines %r, with `results` of those types."""
    arguments = {name: np.array(x) for name, x in arguments.items()}
    types = ", ".join(f"!{x}" for x in results)
    values = ", ".join(f"%r#{number}" for number in range(len(results)))
    text = "".join(f"!{name} = {write_type(x)}\n" for name, x in arguments.items())
    text += f"func.func @f({', '.join(f'%{x}: !{x}' for x in arguments)}) -> ({types}) {{\n"
    text += f"{body}\nreturn {values} : {types} }}"
    decomposed = opt(text, "--fa3-attn-to-linalg")
    assert "attn." not in decomposed
    inputs = list(arguments.values())
    expected, found = (
        run(x, inputs, "--no-compile", results=len(results)) for x in (text, decomposed)
    )
    for x, y in zip(found, expected, strict=True):
        np.testing.assert_allclose(x, y, rtol=1e-4, atol=1e-4, err_msg=text)
    return found


def take(clause, *names):
    return f"{clause}({', '.join(f'%{x}' for x in names)} : {', '.join(f'!{x}' for x in names)}) "


def attend(dims, regions="", clauses="", trained=None, poison=None, **others):
    """`dims` are the letters of Q, K, V, the output and the LSE. `trained` names parameters."""
    names = "q", "k", "v", "do", "dlse"
    tensors = {
        name: random.normal(size=[SIZES[x] for x in own])
        for name, own in zip(names, dims.split(), strict=True)
    }
    if poison:
        tensors["k"][poison] = tensors["v"][poison] = np.nan
    sequences = ("query_offsets", "query_lengths", "key_offsets", "key_lengths", "key_starts")
    maps = [", ".join(x).replace("p", "b") for x in dims.split()]
    maps = ", ".join(f"affine_map<(b, h, g, m, n, d, e) -> ({x})>" for x in maps)
    rest = (
        "".join(take(x, x) for x in sequences if x in others) + f"{clauses} maps [{maps}] {regions}"
    )
    forward = f"attn.attention {take('ins', *'qkv')} {take('outs', 'do', 'dlse')} {rest}"
    if trained is None:
        return compare(f"%r:2 = {forward}", names[3:], **tensors, **others)
    results = [*"qkv", *trained]
    body = f"""%o, %lse = {forward}
      %r:{len(results)} = attn.backward {take("ins", *"qkv")} forward(%o, %lse : !do, !dlse)
          {take("gradients", "do", "dlse")} {take("outs", *results)} {rest}"""
    return compare(body, results, **tensors, **others)


DENSE, PACKED, PAGED = (
    "bmhgd bdhn bnhe bmhge bhgm",
    "mhgd nhd nhe mhge hgm",
    "mhgd pnhd pnhe mhge hgm",
)
POSITIONS = "%b = attn.index 0  %h = attn.index 1  %i = attn.index 3  %j = attn.index 4"
SCORE = f"""score {{ ^bb0(%s: f32):  {POSITIONS}
  %gap = arith.subi %i, %j : index
  %bias = tensor.extract %table[%h, %gap] : !table
  %capped = math.tanh %s : f32
  %score = math.fma %capped, %bias, %s : f32
  attn.yield %score : f32 }}"""
WINDOW = f"""mask {{ {POSITIONS}  %keys = attn.length 4  %three = arith.constant 3 : index
  %first = arith.subi %keys, %three : index
  %keep = arith.cmpi sge, %j, %first : index
  attn.yield %keep : i1 }}"""
SINK = "sink { %h = attn.index 1  %x = tensor.extract %sinks[%h] : !sinks  attn.yield %x : f32 }"
WEIGHT = f"""weight {{ {POSITIONS}
  %rate = arith.constant 0.25 : f32  %seed = arith.constant 7 : i64
  %kept = attn.dropout %rate seed %seed [%b, %h] at %i, %j
  %gain = tensor.extract %gains[%j] : !gains
  %factor = arith.mulf %kept, %gain : f32
  attn.yield %factor : f32 }}"""
ALL = f"{SCORE} causal {SINK} {WEIGHT}"
READ = {
    "table": random.normal(size=(2, 5)),
    "sinks": [1.0, -np.inf],
    "gains": random.normal(size=12),
}
OFFSETS = {"query_offsets": [1, 5, 5, 8], "key_offsets": [0, 2, 7, 11]}
LENGTHS = {"query_lengths": [9, 4, 0], "key_lengths": [12, 0, 7], "key_starts": [3, 0, 1]}
BLOCKS = {
    "counts": [[1, 2, 0]],
    "indices": [[[2, 0], [0, 1], [0, 0]]],
    "whole_counts": [[1, 0, 0], [0, 1, 0], [0, 0, 0]],
    "whole_indices": np.full((3, 3, 1), 2) - [[[1], [0], [0]]],
}
BLOCKS["counts"], BLOCKS["indices"] = (3 * BLOCKS[x] for x in ("counts", "indices"))
LISTS = f"blocks [4, 4] {take('masked', 'counts', 'indices')}"
LISTS += take("whole", "whole_counts", "whole_indices")

# Entries repeat, and some are no keys.
PICKS, TAKE_PICKS = random.integers(-2, 14, size=(3, 9, 7)), take("picks", "picks")
attend(DENSE, ALL, TAKE_PICKS, picks=PICKS, **LENGTHS, **READ)
attend(DENSE, "", TAKE_PICKS, picks=PICKS[0])
attend(DENSE, "", TAKE_PICKS, picks=np.stack([PICKS, PICKS[::-1]], 1))
attend(PACKED, "causal", TAKE_PICKS, picks=PICKS[0], **OFFSETS)

for trained in (None, ()):
    attend(DENSE, trained=trained)
    attend(DENSE, "causal", LISTS, trained=trained, **BLOCKS)
    # Keys behind the window may hold anything.
    results = attend("bmhgd bnhd bnhe bmhge bhgm", WINDOW, trained=trained, poison=np.s_[:, :9])
    assert np.isfinite(results[0]).all()
for trained in (None, READ):
    attend(DENSE, ALL, trained=trained, **READ)
    attend(DENSE, ALL, trained=trained, **READ, **LENGTHS)
    attend(PACKED, ALL, trained=trained, **READ, **OFFSETS)

# Mistakes give NaN, in the same rows.
paging = {"query_offsets": [0, 1, 3, 9], "key_lengths": [30, 13, 20]}
for output, _ in (
    attend(PAGED, "causal", take("pages", "t"), t=[[4, 0, 2], [1, 3, -1], [2, 9, 0]], **paging),
    attend(DENSE, key_lengths=[13, 2, 12]),
    attend(DENSE, query_lengths=[2, -1, 9]),
    attend(PACKED, query_offsets=[0, 4, 6, 10], key_offsets=[0, 5, 3, 12]),
    attend(DENSE, WEIGHT, gains=np.ones(6), key_lengths=[6, 7, 2]),
    attend(DENSE, "", LISTS, **BLOCKS | {"counts": [[1, 3, 0]] * 3}),
):
    assert 0 < np.isnan(output).mean() < 1
assert np.isnan(attend(PACKED, query_offsets=[0, 4, 3, 9], key_offsets=[0, 1, 2, 3])[0]).all()

parts, lses = random.normal(size=(3, 4, 5)), random.normal(size=(3, 4))
parts[1, 0], lses[1, 0], lses[:, 1], lses[2, 2] = np.nan, -np.inf, -np.inf, np.inf
merged = {
    "parts": parts,
    "lses": lses,
    "totals": abs(parts[..., 0].clip(0)),
    "o": parts[0],
    "l": lses[0],
}
merged["totals"][1, 0] = 0
for inputs in (("parts", "lses"), ("parts", "lses", "totals")):
    compare(
        f"%r:2 = attn.merge {take('ins', *inputs)} {take('outs', *'ol')} -> !o, !l", "ol", **merged
    )


def append(tokens, before, after="", **others):
    shapes = {"k": (*tokens, 2, 8), "v": (*tokens, 2, 3), "q": (*tokens, 4, 8)}
    shapes |= {"kc": (3, 4, 2, 8), "vc": (3, 4, 2, 3), "cos": (7, 3), "sin": (7, 3)}
    results = "kc", "vc", "n", "q"
    body = f"""%r:4 = attn.append {take("ins", *"kv")} {take("lengths", "n")} {before}
        {take("query", "q")} {after} {take("outs", *results)} -> !kc, !vc, !n, !q"""
    tensors = {name: random.normal(size=x) for name, x in shapes.items()}
    # What the queries of an invalid sequence become is not specified.
    return compare(body, results[: 3 if min(others["n"]) < 0 else 4], **tensors, **others)[2]


ROTARY = take("rotary", "cos", "sin")
assert list(append((3, 2), ROTARY, n=[0, 2, 1])) == [2, 4, 3]
assert list(append((3, 2), ROTARY, "same_position", n=[-1, 3, 1])) == [-1, -1, 3]
packed = (
    take("offsets", "o") + take("pages", "t") + ROTARY + "interleaved " + take("positions", "p")
)
given = {"o": [0, 3, 3, 5], "t": [[2, 0], [-1, -1], [1, 5]], "p": [4, 0, 1]}
assert list(append((5,), packed, take("query_offsets", "o"), n=[2, 0, 1], **given)) == [5, 0, 3]
assert list(append((5,), packed, take("query_offsets", "o"), n=[2, -1, 3], **given)) == [5, -1, -1]
