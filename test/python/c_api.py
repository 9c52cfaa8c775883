"""The C interface as a user of ctypes would call it. It needs no PyTorch."""

import ctypes
from ctypes import byref, c_size_t, c_void_p

TYPES = ["f16", "bf16", "f32", "i32", "i64"]
STATUSES = ["Success", "InvalidArgument", "Unaddressable", "InvalidKernel", "NoDevice"]
STATUSES += ["DriverError", "CompileError"]


class Error(Exception):
    pass


class String(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("length", c_size_t))


class Argument(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("type", ctypes.c_int),
        ("rank", ctypes.c_int32),
        ("sizes", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
    )


def describe(x):
    """Gives a PyTorch tensor as `pack` takes it."""
    element = ("b" if "bfloat" in str(x.dtype) else "") + ("f" if x.is_floating_point() else "i")
    return f"{element}{8 * x.element_size()}", x.data_ptr(), tuple(x.shape), x.stride()


def pack(tensors):
    """Takes the element type, address, sizes and strides of each."""
    arguments = (Argument * len(tensors))()
    for number, (element, address, sizes, strides) in enumerate(tensors):
        array = ctypes.c_int64 * len(sizes)
        arguments[number] = (
            address,
            TYPES.index(element),
            len(sizes),
            array(*sizes),
            array(*strides),
        )
    return arguments, c_size_t(len(tensors))


class Library:
    def __init__(self, path):
        self.c = ctypes.CDLL(str(path))
        self.c.fa3GetLastError.restype = ctypes.c_char_p
        self.c.fa3ProgramGetPackage.restype = String
        self.c.fa3ProgramGetKernel.restype = c_void_p

    def call(self, name, *arguments):
        if status := getattr(self.c, name)(*arguments):
            raise Error(f"{STATUSES[status]}: {self.c.fa3GetLastError().decode()}")

    def compile(self, text, options=""):
        program, texts = c_void_p(), (text.encode(), b"", options.encode())
        strings = [String(ctypes.cast(x, c_void_p), len(x)) for x in texts]
        self.call("fa3ProgramCreate", *strings, byref(program))
        return program

    def get_package(self, program):
        package = self.c.fa3ProgramGetPackage(program, ctypes.c_ssize_t(0))
        return ctypes.string_at(package.data, package.length)

    def get_kernel(self, program):
        return c_void_p(self.c.fa3ProgramGetKernel(program))

    def load(self, package):
        kernel = c_void_p()
        self.call("fa3KernelCreate", package, c_size_t(len(package)), byref(kernel))
        return kernel

    def measure_workspace(self, kernel, tensors):
        size = c_size_t()
        self.call("fa3KernelGetWorkspaceSize", kernel, *pack(tensors), byref(size))
        return size.value

    def launch(self, kernel, tensors, workspace=None, stream=None):
        """`workspace` is an address and a size. Without one, the runtime's pool serves."""
        if workspace is None:
            self.call("fa3KernelLaunchPooled", kernel, *pack(tensors), c_void_p(stream))
        else:
            memory = c_void_p(workspace[0]), c_size_t(workspace[1])
            self.call("fa3KernelLaunch", kernel, *pack(tensors), *memory, c_void_p(stream))
