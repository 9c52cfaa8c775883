"""Each pass's output parses back, and a process per pass gives the pipeline's own result."""

# RUN: %python %s %examples/linalg.mlir %examples/causal.mlir %examples/tile/mlp.mlir \
# RUN:   %examples/variants/packed.mlir %examples/variants/documents.mlir \
# RUN:   %examples/backward.mlir %examples/tile/recurrence.mlir \
# RUN:   %examples/variants/additive-mask.mlir %examples/latent.mlir

import re
import subprocess
import sys
from pathlib import Path


def opt(text, *flags):
    result = subprocess.run(["fa3-opt", *flags], input=text, text=True, capture_output=True)
    assert result.returncode == 0, (flags, result.stderr)
    return result


def single_passes(pipeline):
    """Yields a pipeline for each pass of a nested one."""
    anchors = []
    for name, options, opens, closes in re.findall(
        r"([\w.-]+)(\{[^()]*?\}(?=[,)]))?(\(?)(\)*)", pipeline
    ):
        if opens:
            anchors.append(name + "(")
            continue
        yield "".join(anchors) + name + options + ")" * len(anchors)
        del anchors[len(anchors) - len(closes) :]


dump = opt("", "--fa3-pipeline", "--dump-pass-pipeline").stderr
dump = re.sub(r"\s*\n\s*", "", dump[dump.index("builtin.module") :].partition("<stdin>")[0])
nested = re.findall(r"fa3-nested-modules\{pipeline=\{.*?\)\}\},", dump)
assert len(nested) == 2, dump
for one in nested:
    dump = dump.replace(one, "")
passes = [f"builtin.module({x.rstrip(',')})" for x in nested] + list(single_passes(dump))
assert len(passes) > 20, passes

for path in sys.argv[1:]:
    text = source = Path(path).read_text()
    for one in passes:
        # A package's messages have the lines of the source.
        text = opt(text, f"--pass-pipeline={one}", "--mlir-print-debuginfo").stdout
        # Upstream's parser takes this op's location for its optional attribute.
        text = re.sub(r"(nvvm\.barrier\b.*) loc\(#loc\d*\)", r"\1", text)
    assert "gpu.binary" in text
    assert opt(text).stdout == opt(source, "--fa3-pipeline").stdout, path
