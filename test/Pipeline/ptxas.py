"""ptxas assembles each default configuration with no spill and no serialized wgmma."""

# REQUIRES: ptxas
# RUN: %python %s %t

import itertools
import subprocess
import sys

from programs import Attention

for head_size, mask, dtype, dynamic in itertools.product(
    [64, 128], [None, "top_left", "bottom_right"], ["bf16", "f16"], [True, False]
):
    attention = Attention(
        dtype=dtype,
        head_size=head_size,
        mask=mask,
        layout="bshgd" if dtype == "bf16" else "bhsd",
        transposed_k=dtype == "f16" and not dynamic,
        lse=dtype == "bf16",
        static={} if dynamic else {"b": 2, "h": 16, "g": 2, "m": 4096, "n": 4096},
    )
    compile = ["fa3-opt", "--fa3-pipeline", "--emit-ptx", "-o", f"{sys.argv[1]}.ptx"]
    subprocess.run(compile, input=attention.text(), text=True, check=True)
    assemble = ["ptxas", "-v", "-arch=sm_90a", compile[-1], "-o", f"{sys.argv[1]}.cubin"]
    report = subprocess.run(assemble, capture_output=True, text=True, check=True).stderr
    assert "0 bytes stack frame, 0 bytes spill stores" in report, (attention, report)
    # Serialized wgmmas and an ignored setmaxnreg are reported with a C75xx code, some as "info".
    assert "(C75" not in report, (attention, report)
    assert "warning" not in report, (attention, report)
