"""Configures lit. The tests under python/ are pytest's."""

import os
import shutil
import subprocess

import lit.formats

config.name = "fa3"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".mlir", ".test", ".py"]
config.excludes = ["Inputs", "python", "lit.cfg.py"]
config.test_source_root = os.path.join(config.fa3_source_dir, "test")
config.test_exec_root = os.path.join(config.fa3_build_dir, "test")

tools = [os.path.join(config.fa3_build_dir, "bin"), config.llvm_tools_dir]
config.environment["PATH"] = os.pathsep.join([*tools, os.environ["PATH"]])
config.environment["PYTHONPATH"] = os.path.join(config.test_source_root, "python")
# MLIR itself is not instrumented, so its allocators and containers must not be checked halfway.
config.environment["ASAN_OPTIONS"] = (
    "allow_user_poisoning=0:detect_container_overflow=0:abort_on_error=1"
)
config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:abort_on_error=1"
config.substitutions += [
    ("%python", config.python_executable),
    ("%examples", os.path.join(config.fa3_source_dir, "examples")),
    ("%root", config.fa3_source_dir),
    ("%build", config.fa3_build_dir),
]

available = {
    "ptxas": shutil.which("ptxas") is not None,
    "numpy": subprocess.run([config.python_executable, "-c", "import numpy"]).returncode == 0,
}
if shutil.which("nvidia-smi"):
    query = ["nvidia-smi", "--id=0", "--query-gpu=compute_cap", "--format=csv,noheader"]
    if subprocess.run(query, capture_output=True, text=True).stdout.strip() == "9.0":
        config.available_features.add("hopper")
for name, found in available.items():
    if found:
        config.available_features.add(name)
    elif "FA3_REQUIRE_TEST_TOOLS" in os.environ:
        lit_config.fatal(f"the tests need {name}")
