"""The runtime's C interface, against FakeDriver.c."""

import functools
import os
import pickle
import random
import subprocess
import sys
from pathlib import Path

import c_api
import contract
import fa3
import pytest
import torch
from programs import Attention

PACKAGE = Path(fa3.__file__).parent
FAKE_DRIVER = PACKAGE.parents[1] / "test" / "fake-driver"
VERSION_1 = (Path(__file__).parent / "Inputs" / "package-version-1.bin").read_bytes()

LIBRARY = c_api.Library(PACKAGE / "libfa3.so")

# A process has one driver, so each case gets its own, with no PyTorch to load the real one.
LAUNCH_TWICE = f"""
import pickle, sys, c_api
package, tensors, workspace, margin = pickle.load(sys.stdin.buffer)
library = c_api.Library({str(PACKAGE / "libfa3.so")!r})
try:
    kernel = library.load(package)
    library.call("fa3KernelSetMargin", kernel, margin)
    for _ in range(2):
        library.launch(kernel, tensors, workspace, 0x77)
except c_api.Error as error:
    print(error)
"""
ONE_KERNEL = "key-splits=1 block-m=128"


@functools.cache
def package(options=ONE_KERNEL, sequences=()):
    text = Attention(layout="hsd", lse=False, sequences=sequences).text()
    return LIBRARY.get_package(LIBRARY.compile(text, options))


def tensor(heads, length, element="bf16", address=0x1000, strides=None, head_size=128):
    return element, address, (heads, length, head_size), strides or (length * 128, 128, 1)


def operands(heads=3, queries=300, keys=500):
    return [
        tensor(heads, queries),
        tensor(heads, keys),
        tensor(heads, keys),
        tensor(heads, queries),
    ]


def launch(tensors, kernel=None, workspace=(0x2000, 4), margin=0, **environment):
    result = subprocess.run(
        [sys.executable, "-c", LAUNCH_TWICE],
        input=pickle.dumps((package() if kernel is None else kernel, tensors, workspace, margin)),
        env=os.environ | {"LD_LIBRARY_PATH": str(FAKE_DRIVER)} | environment,
        stdout=subprocess.PIPE,
        cwd=Path(__file__).parent,
        check=True,
    )
    return result.stdout.decode().splitlines()


def test_follows_the_recipe_and_loads_once():
    one_launch = [
        "map 64/128@2 128/300@256 1/3@76800",
        "map 64/128@2 128/500@256 1/3@128000",
        "map 64/128@2 128/500@256 1/3@128000",
        "map 64/128@2 64/300@256 1/3@76800",
        "launch 9 blocks of 384 on stream 0x77",
    ]
    assert launch(operands()) == ["load", *one_launch, *one_launch]


@pytest.mark.parametrize(("options", "blocks"), [("", 132), ("persist=0", 210000)])
def test_grid(options, blocks):
    assert launch(operands(heads=70000), package(f"{ONE_KERNEL} {options}"))[-1].startswith(
        f"launch {blocks} "
    )


def test_empty_results_launch_nothing():
    assert launch(operands(queries=0)) == []


def test_an_empty_input_gets_a_map_of_one_element():
    assert launch(operands(keys=0))[2] == "map 64/1@2 128/1@16 1/1@16"


def with_lengths(heads=300, **keywords):
    tensors = operands(heads)
    tensors.insert(3, ("i32", 0x1004, (heads,), (1,)))
    lines = launch(tensors, package(sequences=("key_lengths",)), **keywords)
    return [line for line in lines if not line.startswith(("load", "map"))]


def test_a_small_grid_needs_no_counter_and_starts_early():
    assert with_lengths(3, FAKE_EARLY="1") == ["early launch 9 blocks of 384 on stream 0x77"] * 2


def test_each_launch_clears_its_workspace_on_its_stream():
    clear = "set 4 bytes at 0x2000 to 0 on stream 0x77"
    assert with_lengths(FAKE_EARLY="1") == [clear, "launch 132 blocks of 384 on stream 0x77"] * 2
    failure = with_lengths(FAKE_FAIL="cuMemsetD8Async")[-1]
    assert failure == "DriverError: cuMemsetD8Async failed with FAKE_ERROR"


@pytest.mark.parametrize("workspace", [(None, 4), (0x2004, 4), (0x2000, 3)])
def test_bad_workspace(workspace):
    assert with_lengths(workspace=workspace) == [
        "InvalidArgument: the call needs a workspace of 4 bytes, aligned to 16"
    ]


@pytest.mark.parametrize(
    "call",
    [
        "cuCtxGetCurrent",
        "cuPointerGetAttribute",
        "cuDevicePrimaryCtxRetain",
        "cuCtxSetCurrent",
        "cuCtxGetId",
        "cuCtxGetDevice",
        "cuDeviceGetAttribute",
        "cuModuleLoadDataEx",
        "cuModuleGetFunction",
        "cuFuncSetAttribute",
        "cuTensorMapEncodeTiled",
        "cuLaunchKernelEx",
    ],
)
def test_every_driver_failure_is_reported(call):
    lines = launch(operands(), FAKE_FAIL=call, FAKE_NO_CONTEXT="1")
    assert lines[-1] == f"DriverError: {call} failed with FAKE_ERROR"


def test_no_gpu():
    assert launch(operands(), FAKE_FAIL="cuInit") == [
        "NoDevice: fa3 needs a Hopper GPU, but found none: cuInit failed with FAKE_ERROR"
    ]


def test_a_driver_that_is_too_old():
    (message,) = launch(operands(), FAKE_OLD="1")
    assert message.startswith("NoDevice: the NVIDIA driver is for CUDA 11.8; fa3 needs one for")


def test_not_a_hopper():
    assert launch(operands(), FAKE_MAJOR="8") == [
        "NoDevice: fa3 needs a Hopper GPU (compute capability 9.0), but a fake GPU has 8.0"
    ]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (tensor(3, 500, element="f16"), "argument 2 (the value) is f16, but must be bf16"),
        (("bf16", 0x1000, (500, 128), (128, 1)), "has rank 2, but must have rank 3"),
        (
            tensor(3, 500, head_size=64),
            "size 64 in dimension 2, but must have 128",
        ),
        (
            tensor(3, 499),
            "size 499 in dimension 1, but needs 500 to match the 500 in dimension 1 of argument 1",
        ),
        (tensor(3, 2**30), "sizes go from 0 to 1073741823"),
        (tensor(3, 500, address=0), "null or misaligned address"),
        (tensor(3, 500, address=0x1002), "TMA cannot address argument 2 (the value): its"),
        (tensor(3, 500, strides=(65000, 130, 1)), "the stride of dimension 1, 130 elements"),
        (tensor(3, 500, strides=(128000, 256, 2)), "its last dimension has stride 2"),
    ],
)
def test_bad_operand(value, message):
    tensors = operands()
    tensors[2] = value
    (line,) = launch(tensors)
    assert line.startswith("Unaddressable" if "TMA" in line else "InvalidArgument")
    assert message in line


def test_wrong_number_of_operands():
    assert launch(operands()[:3]) == ["InvalidArgument: the call takes 4 inputs and outputs, not 3"]


def test_too_much_work():
    assert "more than 2147483647 work items" in launch(operands(2**29, 2**10))[0]


def test_bad_packages():
    whole = package()
    with pytest.raises(c_api.Error, match="not an fa3 kernel"):
        LIBRARY.load(b"\x7fELF" + whole)
    with pytest.raises(
        c_api.Error, match="format version 3, but this runtime reads versions 1 to 2"
    ):
        LIBRARY.load(whole[:8] + b"\3" + whole[9:])
    for size in [*range(8, 1000, 7), len(whole) - 1]:
        with pytest.raises(c_api.Error, match="truncated or damaged"):
            LIBRARY.load(whole[:size])


def test_a_package_with_any_bit_flipped_is_refused():
    whole = package()
    for bit in [*range(8 * 200), *random.Random(0).sample(range(8 * len(whole)), 500)]:
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        with pytest.raises(c_api.Error, match=r"not an fa3 kernel|format version|damaged"):
            LIBRARY.load(bytes(damaged))


def test_a_package_of_version_1_still_launches():
    square = "f16", 0x1000, (16, 16), (16, 1)
    assert launch([square] * 4, VERSION_1)[-1] == "launch 1 blocks of 256 on stream 0x77"
    (line,) = launch([*[square] * 3, ("bf16", *square[1:])], VERSION_1)
    assert line == "InvalidArgument: operand 3 is bf16, but must be f16"


@pytest.mark.gpu
def test_a_package_of_version_1_still_gives_attention():
    *inputs, output = contract.draw("cuda", *[(16, 16)] * 4, dtype=torch.float16)
    LIBRARY.launch(LIBRARY.load(VERSION_1), [c_api.describe(x) for x in (*inputs, output)])
    contract.check_bhsd(*(x[None, None] for x in (output, *inputs)))


@pytest.mark.parametrize(("margin", "blocks"), [(32, 100), (500, 1)])
def test_a_margin_leaves_multiprocessors_free(margin, blocks):
    assert launch(operands(heads=70000), margin=margin)[-1].startswith(f"launch {blocks} ")


def list_launches(heads, queries, keys, **keywords):
    """Of a call with no options, as pairs of blocks and threads."""
    lines = launch(operands(heads, queries, keys), package(""), None, **keywords)
    launches = [line.split() for line in lines if line.startswith("launch")]
    return [(int(x[1]), int(x[4])) for x in launches[: len(launches) // 2]]


@pytest.mark.parametrize(("margin", "parts"), [(0, 16), (18, 14), (100, 4)])
def test_decode_splits_its_keys_over_the_multiprocessors_that_are_left(margin, parts):
    attention, _merge = list_launches(8, 1, 8192, margin=margin)
    assert attention[0] == min(8 * max(parts, 1), 132 - margin)
    assert attention[1] == 256


def test_a_call_that_fills_the_device_is_one_launch():
    assert list_launches(64, 4096, 4096) == [(132, 384)]
    assert list_launches(256, 1, 1024) == [(132, 256)]


def test_the_pool_serves_a_caller_with_no_workspace_in_the_order_of_the_stream():
    lines = launch(operands(8, 1, 8192), package(""), None)
    steps = [line.split()[0] for line in lines if line.endswith("on stream 0x77")]
    assert steps == ["allocate", "launch", "launch", "free"] * 2


def test_what_tma_cannot_address_is_copied_in_and_out():
    tensors = operands()
    tensors[2] = tensor(3, 500, address=0x1002)
    tensors[3] = tensor(3, 300, strides=(39000, 130, 1))
    lines = launch(tensors, workspace=(0x2000, 2**20))
    launches = [line for line in lines if line.startswith("launch")]
    assert len(launches) == 6
    assert launches[1].startswith("launch 9 blocks of 384")


def test_a_cache_that_is_its_own_result_is_not_copied():
    text = """!t = tensor<?x?x1x16xf16>
    !n = tensor<?xi32>
    func.func @f(%new: !t, %k: !t, %v: !t, %n: !n) -> (!t, !t, !n) {
      %r:3 = attn.append ins(%new, %new : !t, !t) lengths(%n : !n) outs(%k, %v, %n : !t, !t, !n)
          -> !t, !t, !n
      return %r#0, %r#1, %r#2 : !t, !t, !n
    }"""
    new, k, v = [("f16", x << 20, (2, 64, 1, 16), (1024, 16, 16, 1)) for x in (1, 2, 3)]
    old, next = [("i32", x << 20, (2,), (1,)) for x in (4, 5)]
    kernel = LIBRARY.get_kernel(LIBRARY.compile(text))
    assert LIBRARY.measure_workspace(kernel, [new, k, v, old, k, v, next]) == 0
    assert LIBRARY.measure_workspace(kernel, [new, k, v, old, k, v, old]) == 8


BIAS_GRADIENT = """
!t = tensor<?x?x128xbf16>
!lse = tensor<?x?xf32>
!bias = tensor<?x?x?xbf16>
func.func @f(%x: !t, %lse: !lse, %bias: !bias) -> !bias {
  %g:4 = attn.backward ins(%x, %x, %x : !t, !t, !t) forward(%x, %lse : !t, !lse)
      gradients(%x : !t) outs(%x, %x, %x, %bias : !t, !t, !t, !bias) score {
  ^bb0(%s: f32):
    %zero = arith.constant 0 : index
    %i = attn.index 1
    %j = attn.index 2
    %read = tensor.extract %bias[%zero, %i, %j] : !bias
    %wide = arith.extf %read : bf16 to f32
    %sum = arith.addf %s, %wide : f32
    attn.yield %sum : f32
  }
  return %g#3 : !bias
}"""


def test_a_bias_s_gradient_is_stored_in_place_unless_the_bias_is_larger():
    kernel = LIBRARY.get_package(LIBRARY.compile(BIAS_GRADIENT))

    def count_launches(size):
        def at(number, element, *sizes):
            return element, number << 24, sizes, torch.empty(sizes).stride()

        x, lse = at(1, "bf16", 3, 256, 128), at(2, "f32", 3, 256)
        bias, gradient = (at(number, "bf16", 1, size, size) for number in (3, 4))
        outputs = [at(number, "bf16", 3, 256, 128) for number in (5, 6, 7)]
        lines = launch([x, x, x, x, lse, x, bias, *outputs, gradient], kernel, (1 << 30, 1 << 28))
        assert not [x for x in lines if "Error" in x or "Invalid" in x]
        return sum("launch" in x for x in lines) // 2

    # The flags' zeros, δ, dQ, and dK with dV come first.
    assert (count_launches(256), count_launches(264)) == (4 + 1, 4 + 6)
