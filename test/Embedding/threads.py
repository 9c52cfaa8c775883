"""Many kernels compile to the same module on many threads as on one."""

# RUN: %python %s %examples/variants

import subprocess
import sys
from pathlib import Path


def opt(text, *flags):
    return subprocess.run(
        ["fa3-opt", *flags], input=text, text=True, capture_output=True, check=True
    ).stdout


paths = sorted(Path(sys.argv[1]).glob("*.mlir"))[:4]
functions = [
    opt(path.read_text(), "--mlir-print-local-scope")
    .strip()
    .removeprefix("module {")
    .removesuffix("}")
    .replace("func.func @", f"func.func @f{number}_")
    for number, path in enumerate(paths)
]
module = "".join(functions)
threaded = opt(module, "--fa3-pipeline")
assert threaded.count("gpu.binary") == len(paths)
assert threaded == opt(module, "--fa3-pipeline", "--mlir-disable-threading")
