"""Configures lit. The tests under python/ are pytest's."""

import os
import shutil
import subprocess

import lit.formats
from lit.TestingConfig import SubstituteCaptures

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
# Installs fa3 under %t, and builds the CMake project that follows against it in %t/build.
install = f"rm -rf %t && {config.cmake} --install {config.fa3_build_dir} --prefix %t/prefix"
build_project = f"""rm -rf %t/build && {config.cmake} -G Ninja -B %t/build -S \\1
    -DCMAKE_PREFIX_PATH=%t/prefix -DCMAKE_C_COMPILER={config.c_compiler}
    -DCMAKE_CXX_COMPILER={config.cxx_compiler} && {config.cmake} --build %t/build"""
config.substitutions += [
    ("%install", install),
    (r"%build-project (\S+)", SubstituteCaptures(" ".join(build_project.split()))),
    ("%fake-driver", f"env LD_LIBRARY_PATH={config.test_exec_root}/fake-driver"),
    ("%libdir", config.libdir),
    ("%cc", config.c_compiler),
    ("%python", config.python_executable),
    ("%examples", os.path.join(config.fa3_source_dir, "examples")),
    ("%root", config.fa3_source_dir),
    ("%build", config.fa3_build_dir),
]

if config.is_sanitized:
    config.available_features.add("sanitized")
if config.has_plugin:
    config.available_features.add("plugin")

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
