"""The runtime's C interface, against FakeDriver.c."""

import base64
import functools
import os
import pickle
import random
import subprocess
import sys
from pathlib import Path

import contract
import fa3
import pytest
import torch
from fa3._runtime import native
from fa3._runtime.launch import enqueue
from programs import Attention

PACKAGE = Path(fa3.__file__).parent
FAKE_DRIVER = PACKAGE.parents[1] / "test" / "fake-driver"
VERSION_1 = (Path(__file__).parent / "Inputs" / "package-version-1.bin").read_bytes()

# A process has one driver, so each case gets its own. It leaves out fa3's __init__, since
# PyTorch might load the real driver.
LAUNCH_TWICE = f"""
import pickle, sys, types
sys.modules["fa3"] = types.ModuleType("fa3")
sys.modules["fa3"].__path__ = [{str(PACKAGE)!r}]
from fa3._runtime.native import Kernel
package, tensors, space, margin = pickle.load(sys.stdin.buffer)
def fake(address, shape, strides):
    return types.SimpleNamespace(data_ptr=lambda: address, shape=shape, stride=lambda: strides)
try:
    kernel = Kernel(package, [(x[0], len(x[2])) for x in tensors], margin)
    for _ in range(2):
        kernel.pack([fake(*x[1:]) for x in tensors]).launch(space, 0x77)
except Exception as error:
    print(f"{{type(error).__name__}}: {{error}}")
"""


@functools.cache
def package(options="", sequences=()):
    text = Attention(layout="hsd", lse=False, sequences=sequences).text()
    steps = native.compile_to_plan(native.Source.of(text, options))["result"]["steps"]
    return base64.b64decode(
        next(s for s in steps if s["op"] == "fa3.launch")["attributes"]["package"]
    )


def tensor(heads, length, element="bf16", address=0x1000, strides=None, head_size=128):
    return element, address, (heads, length, head_size), strides or (length * 128, 128, 1)


def operands(heads=3, queries=300, keys=500):
    return [
        tensor(heads, queries),
        tensor(heads, keys),
        tensor(heads, keys),
        tensor(heads, queries),
    ]


def launch(tensors, kernel=None, workspace=0x2000, margin=0, **environment):
    result = subprocess.run(
        [sys.executable, "-c", LAUNCH_TWICE],
        input=pickle.dumps((package() if kernel is None else kernel, tensors, workspace, margin)),
        env=os.environ | {"LD_LIBRARY_PATH": str(FAKE_DRIVER)} | environment,
        stdout=subprocess.PIPE,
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
    assert launch(operands(heads=70000), package(options))[-1].startswith(f"launch {blocks} ")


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
    assert failure == "DeviceError: cuMemsetD8Async failed with FAKE_ERROR"


@pytest.mark.parametrize("address", [None, 0x2004])
def test_bad_workspace(address):
    assert with_lengths(workspace=address) == [
        "ValueError: the kernel needs a workspace of 4 bytes, aligned to 16"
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
    assert lines[-1] == f"DeviceError: {call} failed with FAKE_ERROR"


def test_no_gpu():
    assert launch(operands(), FAKE_FAIL="cuInit") == [
        "DeviceError: fa3 needs a Hopper GPU, but found none: cuInit failed with FAKE_ERROR"
    ]


def test_not_a_hopper():
    assert launch(operands(), FAKE_MAJOR="8") == [
        "DeviceError: fa3 needs a Hopper GPU (compute capability 9.0), but a fake GPU has 8.0"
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
    assert line.startswith("UnaddressableError" if "TMA" in line else "ValueError")
    assert message in line


def test_wrong_number_of_operands():
    assert launch(operands()[:3]) == ["ValueError: the kernel takes 4 operands, not 3"]


def test_too_much_work():
    assert "more than 2147483647 work items" in launch(operands(2**29, 2**10))[0]


def test_bad_packages():
    whole = package()
    with pytest.raises(ValueError, match="not an fa3 kernel"):
        native.Kernel(b"\x7fELF" + whole, [])
    with pytest.raises(
        ValueError, match="format version 3, but this runtime reads versions 1 to 2"
    ):
        native.Kernel(whole[:8] + b"\3" + whole[9:], [])
    for size in [*range(8, 1000, 7), len(whole) - 1]:
        with pytest.raises(ValueError, match="truncated or damaged"):
            native.Kernel(whole[:size], [])


def test_a_package_with_any_bit_flipped_is_refused():
    whole = package()
    for bit in [*range(8 * 200), *random.Random(0).sample(range(8 * len(whole)), 500)]:
        damaged = bytearray(whole)
        damaged[bit // 8] ^= 1 << bit % 8
        with pytest.raises(ValueError, match=r"not an fa3 kernel|format version|damaged"):
            native.Kernel(bytes(damaged), [])


def test_a_package_of_version_1_still_launches():
    square = "f16", 0x1000, (16, 16), (16, 1)
    assert launch([square] * 4, VERSION_1)[-1] == "launch 1 blocks of 256 on stream 0x77"
    (line,) = launch([*[square] * 3, ("bf16", *square[1:])], VERSION_1)
    assert line == "ValueError: operand 3 is bf16, but must be f16"


@pytest.mark.gpu
def test_a_package_of_version_1_still_gives_attention():
    *inputs, output = contract.draw("cuda", *[(16, 16)] * 4, dtype=torch.float16)
    enqueue(native.Kernel(VERSION_1, [("f16", 2)] * 4), inputs, [output])
    contract.check_bhsd(*(x[None, None] for x in (output, *inputs)))


@pytest.mark.parametrize(("margin", "blocks"), [(32, 100), (500, 1)])
def test_a_margin_leaves_multiprocessors_free(margin, blocks):
    assert launch(operands(heads=70000), margin=margin)[-1].startswith(f"launch {blocks} ")
