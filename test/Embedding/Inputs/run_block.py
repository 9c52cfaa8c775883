"""Runs the host compiler's program, and says whether it agrees with the block as written."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from run_tool import run

source, program = sys.argv[1:]
random = np.random.default_rng(0)
weights = [(128, 384), (128, 128), (128, 512), (512, 128)]
inputs = [random.normal(size=(256, 128))]
inputs += [random.normal(size=shape) / np.sqrt(shape[0]) for shape in weights]
inputs = [x.astype(np.float32) for x in inputs]
(expected,) = run(Path(source).read_text(), inputs, "--no-compile")

with tempfile.NamedTemporaryFile() as file:
    subprocess.run([program, file.name], input=b"".join(x.tobytes() for x in inputs), check=True)
    result = np.fromfile(file.name, np.float32).reshape(expected.shape)
agrees = np.allclose(result, expected, rtol=0, atol=1e-2)
print("the block", "agrees with" if agrees else "differs from", "upstream's lowering")
