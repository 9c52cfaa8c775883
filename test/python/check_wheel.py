"""Installs the wheel that is named, and uses it as a user would. `./build.sh wheel` runs this."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "causal.mlir"
EVERY_SYSTEM_HAS = {"libc", "libm", "libgcc_s", "libz", "ld-linux-x86-64"}
USE = """
import fa3, torch
x = torch.ones(1, 4, 1, 16).half()
with fa3.record_kernels() as kernels:
    assert torch.equal(fa3.flash_attn_func(x, x, x), x)
print(fa3.__file__, fa3.__version__, kernels[0].ptx)
"""

wheel = Path(sys.argv[1])
assert wheel.stat().st_size < 40e6
_, version, python, _, platform = wheel.stem.split("-")
assert python == "py3"
assert os.environ.get("AUDITWHEEL_PLAT", "manylinux") in platform

with tempfile.TemporaryDirectory() as home:

    def run(*command):
        environment = os.environ | {"PYTHONPATH": home}
        return subprocess.check_output(command, env=environment, text=True, input="")

    run(sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", home, wheel)
    needed = re.findall(r"NEEDED +(\S+)\.so", run("objdump", "-p", f"{home}/fa3/libfa3.so"))
    assert "libc" in needed
    assert set(needed) <= EVERY_SYSTEM_HAS, needed
    assert Path(home, "fa3", "py.typed").exists()
    for name, words in {"llvm": "LLVM", "Apache-2.0": "Version 2.0", "zstd": "Zstd"}.items():
        assert words in Path(home, "fa3", "notices", f"{name}.txt").read_text()
    for tool in ("opt", "run", "compile", "lsp-server"):
        assert run(f"{home}/bin/fa3-{tool}", "--version").startswith(f"fa3 {version},")

    assert re.match(f"(?s){home}.* {version} .*wgmma", run(sys.executable, "-c", USE))
    assert "wgmma" in run(f"{home}/bin/fa3-opt", EXAMPLE, "--fa3-pipeline", "--emit-ptx")
    assert "result 0" in run(f"{home}/bin/fa3-run", EXAMPLE, *["--input=random:1x4x16x128"] * 3)
    run(f"{home}/bin/fa3-compile", EXAMPLE, "-o", f"{home}/attention.o")
    assert Path(home, "attention.h").exists()
    assert "--lit-test" in run(f"{home}/bin/fa3-lsp-server", "--help-hidden")

print(f"{wheel} works, and has {wheel.stat().st_size / 1e6:.1f} MB")
