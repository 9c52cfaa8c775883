"""Chains an exported model into one of 100 layers, which must fuse fast and share a kernel."""

# RUN: %python %s %S/Inputs/llama-sdpa.mlir

import re
import resource
import subprocess
import sys
from pathlib import Path

text = Path(sys.argv[1]).read_text()
head, body, result, tail = re.fullmatch(
    r"(.*?func.func.*?\n)(.*)return (\S+)(.*)", text, re.S
).groups()
# The first tensor of the result's type is the embedding, which starts the residual stream.
embedding = re.search(r"(%\d+) = linalg.generic[^\n]*outs\(%\d+ : tensor<2x24x32xf32>", body)[1]
start = re.compile(r"^    %", re.M).search(body, body.index(f"{embedding} = ") + 1).start()
preamble, layers = body[:start], body[start:]
own = set(re.findall(r"%\w+", layers)) - set(re.findall(r"%\w+", head + preamble))


def chain(count):
    copies, stream = [], embedding
    for copy in range(count):
        names = {name: f"%copy{copy}_{name[1:]}" for name in own} | {embedding: stream}
        copies.append(re.sub(r"%\w+", lambda x, names=names: names.get(x[0], x[0]), layers))
        stream = names[result]
    return f"{head}{preamble}{''.join(copies)}return {stream}{tail}"


def timed(text, flag):
    """Returns the output and the processor time, which a busy machine does not change."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    output = subprocess.run(
        ["fa3-opt", flag], input=text, text=True, capture_output=True, check=True
    )
    return output.stdout, resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


small, large = chain(5), chain(50)
_, small_seconds = timed(small, "--fa3-fuse-attention")
fused, seconds = timed(large, "--fa3-fuse-attention")
print(f"10 layers: {small_seconds:.2f} s, 100 layers: {seconds:.2f} s")
assert fused.count("attn.attention") == 100
assert seconds < 15 * small_seconds

outlined, _ = timed(large, "--fa3-pipeline=compute-type=f16 stop-at=attn")
assert (outlined.count("fa3.launch"), outlined.count("fa3.kernel")) == (100, 1)
