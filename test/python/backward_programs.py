"""Writes functions of one `attn.backward`, and checks a compiled one against its definition."""

import numpy as np
from run_tool import opt, run

random = np.random.default_rng(0)


def write(dims, sizes, clauses):
    """`dims` has the loops of Q, K, V, the output and the LSE. The lengths are dynamic."""
    types = [
        f"tensor<{'x'.join('?' if x in 'mn' else str(sizes[x]) for x in own)}x{element}>"
        for own, element in zip(dims, ["f16"] * 4 + ["f32"], strict=True)
    ]
    names = ("q", "k", "v", "o", "lse")
    text = "".join(f"!{name} = {type}\n" for name, type in zip(names, types, strict=True))
    maps = ", ".join(f"affine_map<(b, h, m, n, d, e) -> ({', '.join(x)})>" for x in dims)
    return f"""{text}
    func.func @f(%q: !q, %k: !k, %v: !v, %o: !o, %lse: !lse, %do: !o) -> (!q, !k, !v) {{
      %g:3 = attn.backward ins(%q, %k, %v : !q, !k, !v) forward(%o, %lse : !o, !lse)
          gradients(%do : !o) outs(%q, %k, %v : !q, !k, !v) maps [{maps}] scale(0.125) {clauses}
      return %g#0, %g#1, %g#2 : !q, !k, !v
    }}"""


def make(clauses="", dims="bmhd bnhd bnhe bmhe bhm", **sizes):
    """Returns a function and its inputs. The formulas hold for any output and LSE."""
    sizes = {"b": 1, "h": 1, "m": 300, "n": 300, "d": 16, "e": 16} | sizes
    dims = dims.split()
    inputs = [
        np.round(16 * random.normal(size=[sizes[x] for x in own])) / 16 for own in (*dims, dims[3])
    ]
    inputs[4] += 4
    return write(dims, sizes, clauses), inputs


def mask(*conditions):
    """Takes comparisons of %i, %j, their difference %d and a few constants."""
    lines = ["%i = attn.index 2", "%j = attn.index 3", "%d = arith.subi %i, %j : index"]
    lines += [f"%c{x} = arith.constant {x} : index" for x in (0, 4, 100, 150, 200, 400)]
    lines += [f"%t{number} = arith.{x}" for number, x in enumerate(conditions)]
    return "mask {" + "\n".join([*lines, f"attn.yield %t{len(conditions) - 1} : i1"]) + "}"


def check_kernel(name, text, inputs, *flags, options):
    """The program must have a kernel of that `name`. A NaN in the inputs must count as 0."""
    assert name in opt(text, f"--fa3-pipeline={options} stop-at=attn")
    expected = run(text, [np.where(np.isnan(x), 0, x) for x in inputs], "--no-compile", results=3)
    actual = run(text, inputs, f"--fa3-pipeline={options}", *flags, results=3)
    for ours, wanted in zip(actual, expected, strict=True):
        np.testing.assert_allclose(ours, wanted, atol=2e-3 * abs(wanted).max(initial=0))
    return actual
