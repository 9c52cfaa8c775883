"""Runs the Python tests, or says which package they lack."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

missing = [name for name in ("numpy", "pytest", "torch") if not importlib.util.find_spec(name)]
if "FA3_REQUIRE_TEST_TOOLS" in os.environ:
    missing += [
        name
        for name in ("diffusers", "matplotlib", "playwright", "timm", "transformers")
        if not importlib.util.find_spec(name)
    ]
    missing += [] if shutil.which("chromium") else ["chromium"]
if missing:
    print(f"Skipped the Python tests, which need {', '.join(missing)}")
    sys.exit("FA3_REQUIRE_TEST_TOOLS" in os.environ)
workers = ["-n", "auto", "--maxprocesses", "4"] if importlib.util.find_spec("xdist") else []
os.execv(sys.executable, [sys.executable, "-m", "pytest", "-q", *workers, Path(__file__).parent])
