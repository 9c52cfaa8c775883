"""The runtime reshapes a view exactly where NumPy can, and to the same elements."""

# REQUIRES: numpy
# UNSUPPORTED: sanitized
# RUN: %python %s %build/lib/libFA3Runtime.so

import ctypes
import random
import sys

import numpy as np

Integers = ctypes.POINTER(ctypes.c_int64)
UNADDRESSABLE = 2


class Argument(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int),
        ("rank", ctypes.c_int32),
        ("sizes", Integers),
        ("strides", Integers),
    )


def describe(sizes, strides):
    array = ctypes.c_int64 * len(sizes)
    return Argument(16, 0, len(sizes), array(*sizes), array(*strides))


def factorize(draw):
    sizes = [1] * draw.randint(1, 5)
    for prime in (2, 2, 2, 3, 3):
        sizes[draw.randrange(len(sizes))] *= prime
    return sizes


runtime, statuses = ctypes.CDLL(sys.argv[1]), set()
for draw in map(random.Random, range(2000)):
    old, new = factorize(draw), factorize(draw)
    padded = [size * draw.choice([1, 1, 1, 2]) for size in old]
    memory = np.arange(np.prod(padded))
    source = memory.reshape(padded)[tuple(map(slice, old))]
    view = describe(new, new)
    given = describe(old, [stride // memory.itemsize for stride in source.strides])
    status = runtime.fa3GeneratedReshape(b"it", ctypes.byref(given), ctypes.byref(view))
    statuses.add(status)
    assert status == (0 if np.shares_memory(source.reshape(new), memory) else UNADDRESSABLE)
    if status == 0:
        offsets = np.tensordot(view.strides[: len(new)], np.indices(new), 1)
        assert (offsets == source.reshape(new)).all(), (old, padded, new)
assert statuses == {0, UNADDRESSABLE}
