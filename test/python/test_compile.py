"""What `fa3.compile` accepts and refuses, on any machine."""

import contract
import fa3
import pytest
import torch
from programs import Attention

ATTENTION = Attention(head_size=64, layout="hsd", scale="argument", static={"h": 2})


@pytest.fixture(scope="module")
def function():
    return fa3.compile(ATTENTION.text())


@pytest.fixture
def inputs():
    return contract.random_inputs(ATTENTION, "cpu", m=5, n=7)


def test_a_syntax_error_has_its_place():
    with pytest.raises(fa3.CompileError, match=r"<mlir>:2:\d+: error: use of undeclared SSA"):
        fa3.compile("func.func @f() -> f32 {\n  return %x : f32\n}")


def test_bad_options():
    with pytest.raises(fa3.CompileError, match="no such option blocks"):
        fa3.compile(ATTENTION.text(), options="blocks=3")
    with pytest.raises(fa3.CompileError, match="bytes of shared memory"):
        fa3.compile(ATTENTION.text(), options="k-stages=20")


def test_f32_asks_for_a_compute_type():
    advice = "compute-type=bf16 or compute-type=f16"
    with pytest.raises(fa3.CompileError, match=advice):
        fa3.compile(Attention(dtype="f32").text())
    with pytest.warns(UserWarning, match="no attention"), pytest.warns(UserWarning, match=advice):
        fa3.compile(Attention("linalg", "f32").text())


def test_names_the_ops_that_it_cannot_run():
    text = """func.func @f(%x: tensor<8x64xf16>) -> tensor<8x64xf16> {
      %q = math.tanh %x : tensor<8x64xf16>
      %o = attn.attention ins(%q, %x, %x : tensor<8x64xf16>, tensor<8x64xf16>, tensor<8x64xf16>)
                          outs(%x : tensor<8x64xf16>)
      %y = arith.addf %o, %x : tensor<8x64xf16>
      return %y : tensor<8x64xf16>
    }"""
    refused = r"(?s)<mlir>:2:.*'math.tanh' op cannot run on the GPU.*<mlir>:5:.*'arith.addf'"
    with pytest.warns(UserWarning, match=refused):
        function = fa3.compile(text)

    x = torch.randn(8, 64, generator=torch.manual_seed(0)).half()
    scores = x.float().tanh().half().float() @ x.float().T
    expected = scores.softmax(-1) @ x.float() + x
    torch.testing.assert_close(function(x).float(), expected, atol=1e-2, rtol=0)
    if torch.cuda.is_available():
        with pytest.raises(fa3.CompileError, match=refused):
            function(x.cuda())


def test_entry():
    text = ATTENTION.text() + "func.func @other() { return }"
    with pytest.raises(fa3.CompileError, match="2 public functions; name the entry"):
        fa3.compile(text)
    with pytest.raises(fa3.CompileError, match="no function @third"):
        fa3.compile(text, entry="third")
    with pytest.raises(TypeError, match="expected 4 arguments, not 0"):
        fa3.compile(text, entry="attention")()


def test_remarks_are_kept_and_warnings_raised():
    function = fa3.compile(ATTENTION.text(), options="block-m=128 block-n=256")
    assert "not pipelined: two MMAs in flight need 256 registers" in function.remarks
    transposed = ATTENTION.text().replace("(h, m, e)", "(h, e, m)")
    with pytest.warns(UserWarning, match="storing this tile slowly"):
        fa3.compile(
            transposed.replace("2x?x64", "2x64x64").replace(
                "empty(%m) : tensor<2x64", "empty() : tensor<2x64"
            )
        )


def test_a_transform_is_refused(function, inputs):
    with pytest.raises(NotImplementedError, match=r"torch\.func"):
        torch.func.functionalize(function)(*inputs, 1.0)


def test_bad_arguments(function, inputs):
    q, k, v = inputs
    with pytest.raises(
        TypeError, match=r"argument 1 must be a tensor<2x\?x64xbf16>, but is torch.float32"
    ):
        function(q, k.float(), v, 1.0)
    with pytest.raises(ValueError, match=r"argument 2 must be .* but has shape \[1, 7, 64\]"):
        function(q, k, v[:1], 1.0)
    with pytest.raises(TypeError, match="argument 3 must be a float"):
        function(q, k, v, "1")
    with pytest.raises(NotImplementedError, match="argument 0 requires a gradient"):
        function(q.requires_grad_(), k, v, 1.0)


def test_sizes_that_must_match(function, inputs):
    q, k, v = inputs
    with pytest.raises(
        ValueError, match=r"argument 2 \(the value\) has size 6 in dimension 1, but needs 7"
    ):
        function(q, k, v[:, :6], 1.0)


def test_cpu_tensors_run_on_the_interpreter(function, inputs):
    q, k, v = inputs
    strided = q.transpose(0, 2).contiguous().transpose(0, 2)
    contract.check(ATTENTION, function(strided, k, v, 0.3), q, k, v, 0.3)


def test_the_program_s_own_steps_agree_with_upstream_s_lowering(device):
    text = """!t = tensor<?x6xf32>
    func.func @f(%x: !t, %s: tensor<f32>, %n: index, %flag: i1)
        -> (tensor<3x?xf16>, !t, tensor<2xf32>, index, i32, f32, tensor<?xf32>, tensor<2xi8>) {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %true = arith.constant true
      %rows = tensor.dim %x, %c0 : !t
      %split = tensor.expand_shape %x [[0], [1, 2]] output_shape [%rows, 2, 3]
          : !t into tensor<?x2x3xf32>
      %merged = tensor.collapse_shape %split [[0, 1], [2]] : tensor<?x2x3xf32> into tensor<?x3xf32>
      %twice = arith.muli %rows, %c2 : index
      %wide = tensor.empty(%twice) : tensor<3x?xf32>
      %turned = linalg.transpose ins(%merged : tensor<?x3xf32>) outs(%wide : tensor<3x?xf32>)
          permutation = [1, 0]
      %narrow = tensor.empty(%twice) : tensor<3x?xf16>
      %half = linalg.copy ins(%turned : tensor<3x?xf32>) outs(%narrow : tensor<3x?xf16>)
          -> tensor<3x?xf16>
      %scalar = tensor.extract %s[] : tensor<f32>
      %root = math.sqrt %scalar : f32
      %ratio = arith.divf %root, %scalar : f32
      %filled = linalg.fill ins(%ratio : f32) outs(%x : !t) -> !t
      %hidden = arith.constant dense<0xFF800000> : tensor<2xf32>
      %negative = arith.subi %rows, %n : index
      %quotient = arith.divsi %negative, %c2 : index
      %not = arith.xori %flag, %true : i1
      %word = arith.extui %not : i1 to i32
      %slice = tensor.extract_slice %x[1, 1] [1, %c2] [1, 3] : !t to tensor<?xf32>
      %table = arith.constant dense<[3, -4]> : tensor<2xi8>
      return %half, %filled, %hidden, %quotient, %word, %ratio, %slice, %table
          : tensor<3x?xf16>, !t, tensor<2xf32>, index, i32, f32, tensor<?xf32>, tensor<2xi8>
    }"""
    function = fa3.compile(text)
    arguments = [torch.arange(24.0).reshape(4, 6) / 7, torch.tensor(3.0), 9, False]
    expected = function(*arguments)
    if device == "cuda":
        actual = function(arguments[0].cuda(), arguments[1].cuda(), *arguments[2:])
    else:
        # The interpreter follows the same steps, but has no way to return scalars.
        actual = [torch.empty_like(x) if torch.is_tensor(x) else x for x in expected]
        function._program.run([*arguments, *actual])
    torch.testing.assert_close(list(actual), list(expected), atol=0, rtol=0, check_device=False)
