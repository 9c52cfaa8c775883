"""The tuning command."""

import re
import subprocess
import sys
from pathlib import Path

import fa3
import numpy as np
import pytest
import torch
from fa3 import tune
from fa3._runtime.types import Type

EXAMPLE = Path(__file__).parents[2] / "examples" / "variants" / "window.mlir"


def run(*arguments):
    command = [sys.executable, "-m", "fa3.tune", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def pretend(settings):
    """Tiles of 192 x 96 are best, going backward helps, and ping-pong hardly matters."""
    factors = {"block-m=192 block-n=96": 0.8, "backward": 0.9, "ping-pong": 0.995, "persist": 2}
    return {
        options: np.prod([factor for word, factor in factors.items() if word in options])
        for options in settings
        if "stages=4" not in options
    }


def test_keeps_what_gains_and_nothing_else():
    assert tune._search("", pretend) == "block-m=192 block-n=96 key-order=backward"


def test_leaves_given_options_alone():
    assert tune._search("block-n=64", pretend) == "block-n=64 key-order=backward"


def test_inputs(tmp_path):
    np.save(tmp_path / "lengths.npy", np.array([3, 70000], ">i8"))
    lengths = tune._make_input(str(tmp_path / "lengths.npy"), Type("i32", [None]), "cpu")
    assert (lengths.dtype, lengths.tolist()) == (torch.int32, [3, 70000])
    assert tune._make_input("random:2x8", Type("f16", [None, 8]), "cpu").shape == (2, 8)
    with pytest.raises(ValueError, match=r"needs a \.npy file"):
        tune._make_input("random:2", Type("i32", [None]), "cpu")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([EXAMPLE], "the function needs 5 --input, not 0"), (["absent.mlir"], "absent.mlir")],
)
def test_bad_command(arguments, message):
    process = run(*arguments)
    assert (process.returncode, process.stdout) == (1, "")
    assert re.fullmatch(f"error: .*{message}.*\n", process.stderr)


@pytest.mark.gpu
def test_prints_options_that_compile():
    process = run(EXAMPLE, *["--input=random:1x2048x16x128"] * 3, "--input=255", "--input=0")
    assert process.returncode == 0, process.stderr
    assert "(the defaults)" in process.stderr
    options = re.fullmatch(r'--fa3-pipeline="(.*)"\n', process.stdout)[1]
    fa3.compile(EXAMPLE.read_text(), options=options)
