"""fa3-run reads .npy files as NumPy writes them, and refuses the others clearly."""

# REQUIRES: numpy
# RUN: %python %s

import io

import numpy as np
from run_tool import fails, run


def identity(type):
    return f"func.func @f(%x: {type}) -> {type} {{ return %x : {type} }}"


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def assert_same(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(actual, expected)


x = np.arange(24).reshape(2, 3, 4) / 8 - 1
for dtype in ("<f2", ">f2", "<f4", ">f4", "<f8", ">f8"):
    for order in "CF":
        (y,) = run(identity("tensor<2x?x4xbf16>"), [np.asarray(x, dtype, order)])
        assert_same(y, x.astype(np.float32))
for version in ((1, 0), (2, 0), (3, 0)):
    assert_same(run(identity("tensor<?x?x?xf16>"), [saved(x, version)])[0], x.astype(np.float16))

# Rounding to 16 bits is NumPy's, for every f16 and every tie between two.
halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
finite = np.sort(halves[np.isfinite(halves)]).astype(np.float64)
values = np.concatenate([halves.astype(np.float64), (finite[1:] + finite[:-1]) / 2, [1e-310]])
assert_same(run(identity("tensor<?xf16>"), [values])[0], values.astype(np.float16))
assert_same(run(identity("tensor<?xf32>"), [halves])[0], halves.astype(np.float32))
ties = np.array([1 + 2**-8, 1 + 3 * 2**-8, 1 + 2**-8 + 2**-40])
assert run(identity("tensor<3xbf16>"), [ties])[0].tolist() == [1, 1 + 2**-6, 1 + 2**-7]

assert_same(run(identity("f32"), [np.float64(0.5)])[0], np.array(0.5, np.float32))
assert_same(run(identity("index"), [np.uint8(200)])[0], np.array(200, np.int64))
assert_same(run(identity("tensor<2xi1>"), [np.array([True, False])])[0], np.array([True, False]))
assert_same(run(identity("tensor<?x3xf32>"), [np.zeros((0, 3))])[0], np.zeros((0, 3), np.float32))

MATRIX = identity("tensor<2x?x4xf16>")
whole = saved(x)
for size in (0, 3, 7, 9, 40, 127, 128, len(whole) - 1):
    fails("it is truncated", MATRIX, [whole[:size]])
fails("it is too long: its shape needs 192 bytes of data, and it has 193", MATRIX, [whole + b"\0"])
fails("argument 0: its shape is (3, 4), but the argument is tensor<2x?x4xf16>", MATRIX, [x[0]])
fails("its shape is (2, 3, 3)", MATRIX, [x[..., :3]])
fails("its dtype is '<i4', but tensor<2x?x4xf16> needs float16", MATRIX, [x.astype(np.int32)])
fails("its dtype is '<c8'", MATRIX, [x.astype(np.complex64)])
fails("its dtype is '|O'", MATRIX, [x.astype(object)])
fails("does not describe a plain array", MATRIX, [np.zeros(2, [("a", "f4")])])
fails("which is too large for f16", MATRIX, [x * 1e5])
fails("its element 0 is 300, which does not fit i8", identity("i8"), [np.int32(300)])
fails("which does not fit i8", identity("i8"), [np.uint8(200)])
fails("which does not fit i64", identity("i64"), [np.uint64(2**63)])
fails("it is not a .npy file", MATRIX, [b"1,2,3\n4,5,6\n"])
fails("it has .npy version 9", MATRIX, [whole[:6] + b"\x09" + whole[7:]])
fails("negative or too large", MATRIX, [whole.replace(b"(2, 3, 4)", b"(2,-3, 4)")])
archive = io.BytesIO()
np.savez(archive, x)
fails("it is an .npz archive", MATRIX, [archive.getvalue()])
