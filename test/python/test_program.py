"""A call is one program, which chooses its kernels and is the same from Python and from C."""

import random
import re
from pathlib import Path

import c_api
import contract
import fa3
import pytest
import torch
from fa3._runtime.program import Program
from fa3._runtime.source import Source

DECODE = Path(__file__).parents[2] / "examples" / "decode.mlir"


def list_kernels(call):
    with fa3.record_kernels() as kernels:
        call()
    return re.findall(r"\.entry (\w+)", "".join(x.ptx for x in kernels))


def decode_through(front_end, q, k, v):
    """Takes and returns [batch, heads, length, head size]."""
    if front_end == "sdpa":
        return fa3.scaled_dot_product_attention(q, k, v, enable_gqa=True)
    if front_end == "flex":
        return fa3.flex_attention(q, k, v, enable_gqa=True)
    attend = fa3.flash_attn_func if front_end == "flash" else fa3.flash_attn_with_kvcache
    return attend(*(x.transpose(1, 2) for x in (q, k, v))).transpose(1, 2)


@pytest.mark.parametrize("front_end", ["sdpa", "flex", "flash", "cache"])
def test_every_front_end_packs_and_splits_decode(device, front_end):
    q, k, v = contract.draw(device, (1, 4, 1, 32), *[(1, 1, 1100, 32)] * 2)
    outputs = []
    names = list_kernels(lambda: outputs.append(decode_through(front_end, q, k, v)))
    assert names == ["attention_decode_split", "merge"]
    contract.check_bhsd(outputs[0], q, k.expand(-1, 4, -1, -1), v.expand(-1, 4, -1, -1))


@pytest.mark.parametrize(
    ("queries", "keys", "settings", "names"),
    [
        (16, 100, {}, ["attention_decode"]),
        (17, 100, {}, ["attention_packed"]),
        (128, 100, {}, ["attention"]),
        (16, 32, {}, ["attention_short"]),
        (1, 600, {"num_splits": 1}, ["attention_decode"]),
        (128, 100, {"num_splits": 2}, ["attention_split", "merge"]),
        (100, 100, {"pack_gqa": False}, ["attention"]),
    ],
)
def test_sizes_choose_and_arguments_pin(device, queries, keys, settings, names):
    q, k = contract.draw(device, (1, queries, 4, 16), (1, keys, 1, 16))
    assert list_kernels(lambda: fa3.flash_attn_func(q, k, k, **settings)) == names


def test_an_append_with_rotary_is_part_of_the_call(device):
    q, new, k, v, cos = contract.draw(
        device, (1, 1, 4, 16), (1, 1, 1, 16), *[(1, 600, 1, 16)] * 2, (600, 8)
    )
    lengths = torch.tensor([500], dtype=torch.int32, device=device)
    with fa3.record_kernels() as kernels:
        fa3.flash_attn_with_kvcache(q, k, v, new, new, None, cos, cos, lengths)
    (call,) = kernels
    names = re.findall(r"\.entry (\w+)", call.ptx)
    assert names == ["lengths", "append", "attention_decode_split", "merge"]
    assert torch.equal(v[0, 500], new[0, 0])
    assert v._version == 1


def draw_decode(batch, pages):
    q, k, v = contract.draw("cuda", (batch, 1, 8, 4, 128), *[(batch * pages, 16, 8, 128)] * 2)
    generator = torch.manual_seed(0)
    table = torch.randperm(batch * pages, generator=generator).view(batch, pages).int().cuda()
    lengths = torch.randint(1, 16 * pages, (batch,), generator=generator).int().cuda()
    return q, k, v, lengths, table


@pytest.mark.gpu
@pytest.mark.parametrize(("batch", "pages"), [(1, 512), (5, 64), (40, 8)])
@pytest.mark.parametrize("brings_workspace", [False, True])
def test_c_gives_the_bits_of_python(batch, pages, brings_workspace):
    inputs = q, k, v, lengths, table = draw_decode(batch, pages)
    expected = fa3.flash_attn_with_kvcache(
        q.flatten(2, 3), k, v, cache_seqlens=lengths, page_table=table, causal=True
    )
    library = c_api.Library(Path(fa3.__file__).with_name("libfa3.so"))
    kernel, output = library.get_kernel(library.compile(DECODE.read_text())), torch.empty_like(q)
    tensors = [c_api.describe(x) for x in (*inputs, output)]
    memory = torch.full((library.measure_workspace(kernel, tensors),), -1, dtype=torch.int8).cuda()
    library.launch(kernel, tensors, (memory.data_ptr(), len(memory)) if brings_workspace else None)
    assert torch.equal(output.flatten(2, 3), expected)
    assert torch.equal(fa3.compile(DECODE.read_text())(*inputs), output)


def factorize(draw):
    sizes = [1] * 3
    for prime in (2, 2, 2, 3, 3):
        sizes[draw.randrange(3)] *= prime
    return sizes


def test_a_reshape_of_any_view_has_the_elements_in_order(device):
    text = """!t = tensor<?x?x?xi32>
    func.func @f(%x: !t, %a: index, %b: index, %c: index) -> !t {
      %shape = tensor.from_elements %a, %b, %c : tensor<3xindex>
      %y = tensor.reshape %x(%shape) : (!t, tensor<3xindex>) -> !t
      return %y : !t
    }"""
    program = Program(Source(text))
    for draw in map(random.Random, range(200)):
        old, new, order = factorize(draw), factorize(draw), draw.sample(range(3), 3)
        padded = [size * draw.choice([1, 1, 2]) for size in old]
        memory = torch.arange(8 * 72, dtype=torch.int32, device=device)
        x = memory[: torch.Size(padded).numel()].view(padded)[tuple(map(slice, old))]
        x = x.permute(order) if draw.random() < 0.3 else x
        y = x.new_empty(new)
        program.run([x, *new, y])
        assert torch.equal(y, x.reshape(new)), (x.shape, x.stride(), new)


def test_a_call_that_fails_a_check_writes_nothing(device):
    text = """!t = tensor<?xf32>
    func.func @f(%x: !t, %fine: i1) -> !t {
      %one = arith.constant 1.0 : f32
      %y = linalg.fill ins(%one : f32) outs(%x : !t) -> !t
      cf.assert %fine, "it is not fine"
      return %y : !t
    }"""
    program, x = Program(Source(text)), torch.zeros(9, device=device)
    with pytest.raises(ValueError, match="it is not fine"):
        program.run([x, False, x])
    assert not x.any()
    program.run([x, True, x])
    assert x.all()


APPEND = """!t = tensor<?x?x1x16xf16>
!n = tensor<?xi32>
func.func @f(%new: !t, %k: !t, %v: !t, %n: !n) -> (!t, !t, !n, !t) {
  %r:3 = attn.append ins(%new, %new : !t, !t) lengths(%n : !n) outs(%k, %v, %n : !t, !t, !n)
      -> !t, !t, !n
  return %r#0, %r#1, %r#2, LAST : !t, !t, !n, !t
}"""


@pytest.mark.parametrize("last", ["%r#0", "%k"])
def test_a_result_may_be_the_same_tensor_as_an_argument(device, last):
    new, k, v = contract.draw(device, (2, 2, 1, 16), *[(2, 8, 1, 16)] * 2, dtype=torch.float16)
    lengths = torch.tensor([3, 6], dtype=torch.int32, device=device)
    old, expected, extra = k.clone(), k.clone(), torch.empty_like(k)
    expected[0, 3:5], expected[1, 6:8] = new
    Program(Source(APPEND.replace("LAST", last))).run([new, k, v, lengths, k, v, lengths, extra])
    assert torch.equal(k, expected)
    assert torch.equal(extra, old if last == "%k" else expected)
    assert lengths.tolist() == [5, 8]


def test_results_may_swap_their_arguments(device):
    text = """!t = tensor<?xf32>
    func.func @f(%x: !t, %y: !t) -> (!t, !t) {
      return %y, %x : !t, !t
    }"""
    x, y = torch.zeros(5, device=device), torch.ones(5, device=device)
    Program(Source(text)).run([x, y, x, y])
    assert x.all()
    assert not y.any()
