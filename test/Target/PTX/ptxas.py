"""ptxas assembles each default configuration with no spill and no serialized wgmma.

Each also waits for the kernel before it, ahead of any access to global memory. As that one may
still write when this one starts, no load may take memory for read-only. Blocks that wait for
each other release what they wrote.
"""

# REQUIRES: ptxas
# RUN: %python %s %t %examples/variants

import itertools
import re
import subprocess
import sys
from pathlib import Path

from programs import Attention

MASKS = [None, "top_left", "bottom_right"]
dynamic = [
    Attention(
        dtype=dtype,
        head_size=head_size,
        mask=mask,
        layout=layout,
        lse=dtype == "bf16",
        transposed_k=layout == "bhsd",
    )
    for head_size, mask, (dtype, layout) in itertools.product(
        [64, 128, 256], MASKS, [("bf16", "bshgd"), ("f16", "bhsd")]
    )
]
# A short static length unrolls the key loop, and a ragged one its last trip.
static = [
    Attention(head_size=head_size, mask=mask, static={"b": 2, "h": 12, "m": length, "n": length})
    for head_size, mask, length in itertools.product([64, 128], MASKS[:2], [197, 256, 577, 4096])
]
others = [
    Attention(head_size=head_size, **fields)
    for head_size, fields in itertools.product(
        [64, 128], [{"mask": "300"}, {"scale": "argument"}, {"scale": -0.2}]
    )
]

others += [Attention(head_size=size, mask="bottom_right") for size in (72, 96, 160, 192)]
others += [Attention(head_size=192, value_size=128, mask="bottom_right")]
others += [
    Attention(head_size=size, mask="bottom_right", sequences=("query_offsets", "key_offsets"))
    for size in (64, 256)
]
others += [
    Attention(
        head_size=size,
        arguments=("%bias: tensor<?x?xf32>",),
        score=f"%read = tensor.extract %bias[{indices}] : tensor<?x?xf32>\n"
        "%new = arith.addf %score, %read : f32",
    )
    for size, indices in [(128, "%index0, %j"), (64, "%j, %i"), (128, "%i, %j")]
]
programs = {repr(attention): attention.text() for attention in dynamic + static + others}
programs |= {path.name: path.read_text() for path in Path(sys.argv[2]).glob("*.mlir")}

settings = [(name, text, "") for name, text in programs.items()]
settings += [
    (size, Attention(head_size=size, mask="bottom_right").text(), "trace=true")
    for size in (128, 256)
]

decode = Path(sys.argv[2], "../decode.mlir").read_text()
settings += [
    ("decode.mlir", decode, options)
    for options in ("", "pack-heads=true", "pack-heads=true key-splits=0 block-m=64")
]

grouped = Path(sys.argv[2], "../backward.mlir").read_text()
backward = grouped.replace("x4x", "x1x")
narrow = backward.replace("128x", "64x")
ways = [f"query-gradient={x}" for x in ("recompute", "ordered", "unordered")]
settings += [("backward.mlir", narrow, x) for x in ways[:2]]
settings += [("backward.mlir", backward, x) for x in ways]
settings += [("backward.mlir", backward.replace(" causal\n", "\n"), ways[1])]
settings += [("grouped", x, ways[1]) for x in (grouped, grouped.replace("128x", "64x"))]
settings += [("backward.mlir", backward.replace("128x", "256x"), "")]
settings += [("recurrence.mlir", Path(sys.argv[2], "../tile/recurrence.mlir").read_text(), "")]

for attention, text, options in settings:
    compile = ["fa3-opt", f"--fa3-pipeline={options}", "--emit-ptx"]
    ptx = subprocess.run(compile, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout
    _, first, *others = ptx.split("\n.version")
    for kernel in (first, *others):
        before_wait, _ = kernel.split("griddepcontrol.wait")
        assert not re.search(r"(ld|st|atom)\.global|cp\.async", before_wait), (attention, options)
        assert "ld.global.nc" not in kernel, (attention, options)
        # Each wait for a turn is paired with a release, which LLVM can silently drop.
        releases = re.findall(r"fence\.(?:release|acq_rel)\.gpu;[^$]*?atom\.global\.add", kernel)
        assert len(releases) == kernel.count("ld.acquire.gpu"), (attention, options)
        Path(f"{sys.argv[1]}.ptx").write_text(".version" + kernel)
        assemble = [
            "ptxas",
            "-v",
            "-arch=sm_90a",
            f"{sys.argv[1]}.ptx",
            "-o",
            f"{sys.argv[1]}.cubin",
        ]
        report = subprocess.run(assemble, capture_output=True, text=True, check=True).stderr
        # The producer of 128-row paged tiles keeps three words of a work item on the stack.
        allowed = 24 if text is decode and "block-m=64" not in options else 0
        # With grouped heads of 64, ptxas keeps a barrier's address there.
        if attention == "grouped" and "x64x" in text:
            allowed = 8
        stack, spills = re.search(r"(\d+) bytes stack frame, (\d+) bytes spill", report).groups()
        assert max(int(stack), int(spills)) <= allowed, (attention, options, report)
        # Serialized wgmmas and an ignored setmaxnreg get a C75xx code, some as "info".
        assert "(C75" not in report, (attention, options, report)
        assert "warning" not in report, (attention, options, report)

# The kernel with 8-bit weights does not serve all sizes, so only a binary has it.
fp8 = """
!t = tensor<2x4096x16x256xf8E4M3FN>
!out = tensor<2x4096x16x256xbf16>
func.func @attention(%q: !t, %k: !t, %v: !t, %out: !out) -> !out {
  %o = attn.attention ins(%q, %k, %v : !t, !t, !t) outs(%out : !out) layout(bshd) causal
  return %o : !out
}"""
compile = ["fa3-opt", "--fa3-pipeline=fp8-weights=true format=bin"]
binary = subprocess.run(compile, input=fp8, text=True, capture_output=True, check=True)
assert "attention_e4m3" in binary.stdout
assert "attention_e4m3" not in binary.stderr, binary.stderr
