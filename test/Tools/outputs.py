"""Each tool writes through a link, a named pipe and a shell's `>(command)`."""

# RUN: %python %s %examples/linalg.mlir

import os
import subprocess
import sys
import tempfile
from pathlib import Path

COPY = """func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }"""
COMMANDS = [
    (["fa3-opt", "-", "-o"], COPY, b"func.func @f"),
    (["fa3-run", "-", "--random-inputs", "--output"], COPY, b"NUMPY"),
    (["fa3-compile", "-", "-o"], Path(sys.argv[1]).read_text(), b".target sm_90a"),
]

for command, text, sign in COMMANDS:
    with tempfile.TemporaryDirectory() as directory:
        link, target, pipe = (Path(directory, name) for name in ("link", "target", "pipe"))
        link.symlink_to(target)
        # The link first leads nowhere, and then to an earlier file.
        for _ in range(2):
            subprocess.run([*command, link], input=text, text=True, check=True)
            assert link.is_symlink(), command
            assert sign in target.read_bytes(), command
            target.write_text("earlier")

        os.mkfifo(pipe)
        with subprocess.Popen(["timeout", "60", "cat", pipe], stdout=subprocess.PIPE) as reader:
            subprocess.run([*command, pipe], input=text, text=True, check=True)
            assert sign in reader.stdout.read(), command
        assert pipe.is_fifo(), command

    shell = ["bash", "-c", '"$@" >(cat)', "-", *command]
    assert sign in subprocess.run(shell, input=text.encode(), stdout=subprocess.PIPE).stdout, (
        command
    )
