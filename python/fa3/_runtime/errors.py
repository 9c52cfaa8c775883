"""The exceptions that fa3 adds to Python's own."""


class CompileError(Exception):
    """The text could not be compiled. The message holds the diagnostics."""


class DeviceError(RuntimeError):
    """There is no Hopper GPU, or its driver reported a failure."""
