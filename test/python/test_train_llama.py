"""The example's model learns as it does with PyTorch's SDPA."""

import re
import runpy
import sys
from pathlib import Path

import pytest

pytest.importorskip("matplotlib")
pytest.importorskip("transformers")

ROOT = Path(__file__).parents[2]


def test_the_loss_follows_sdpa_s(device, tmp_path, monkeypatch, capsys):
    text, plot = tmp_path / "text", tmp_path / "loss.png"
    text.write_text("\n\n".join(f"{n} times {n} is {n * n}" for n in range(40)))
    sizes = "--steps", "12", "--length", "100", "--layers", "1", "--heads", "1"
    monkeypatch.setattr(
        sys, "argv", ["", str(text), f"--plot={plot}", f"--device={device}", *sizes]
    )
    runpy.run_path(str(ROOT / "examples" / "train_llama.py"), run_name="__main__")
    first, ours, _, theirs = map(float, re.findall(r"\d+\.\d+", capsys.readouterr().out))
    assert ours < first - 1
    assert ours == pytest.approx(theirs, abs=0.005)
    assert plot.read_bytes().startswith(b"\x89PNG")
