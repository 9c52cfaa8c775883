"""The C API and generated code take any strides, and write nothing beside their outputs."""

from pathlib import Path

import c_api
import contract
import fa3
import pytest
import torch

pytestmark = pytest.mark.gpu


def launch(text, *tensors):
    library = c_api.Library(Path(fa3.__file__).with_name("libfa3.so"))
    program = library.compile(text)
    library.call("fa3ProgramLaunch", program, *c_api.pack([*map(c_api.describe, tensors)]), None)
    torch.cuda.synchronize()
    library.c.fa3ProgramDestroy(program)


def write(size):
    return f"""!t = tensor<?x?x?x{size}xbf16>
    func.func @f(%q: !t, %k: !t, %v: !t, %bias: tensor<?x?xf32>) -> !t {{
      %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%q : !t) score {{
      ^bb0(%s: f32):
        %i = attn.index 2
        %j = attn.index 3
        %read = tensor.extract %bias[%i, %j] : tensor<?x?xf32>
        %new = arith.addf %s, %read : f32
        attn.yield %new : f32
      }}
      return %o : !t
    }}"""


@pytest.mark.parametrize(
    ("size", "width", "columns"),
    [
        (20, 64, slice(0, 20)),
        (20, 20, slice(None)),
        (1, 8, slice(0, 1)),
        (32, 64, slice(3, 35)),
        (32, 64, slice(0, 64, 2)),
        (72, 75, slice(0, 72)),
    ],
)
@pytest.mark.parametrize("length", [50, 77])
def test_any_view_runs_and_nothing_beside_it_is_written(size, width, columns, length):
    *qkv, memory = (0.5 * x for x in contract.draw("cuda", *[(2, 3, length, width)] * 4))
    (bias,) = contract.draw("cuda", (length, length), dtype=torch.float32)
    before, (q, k, v) = memory.clone(), (x[..., columns] for x in qkv)
    launch(write(size), q, k, v, bias, memory[..., columns])
    contract.check_bhsd(memory[..., columns], q, k, v, 1, lambda scores, i, j: scores + bias)
    memory[..., columns] = before[..., columns]
    assert torch.equal(memory, before)
