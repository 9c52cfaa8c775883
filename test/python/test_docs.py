"""The manual's Python examples run."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *[
            f"docs/{x}.md"
            for x in ("distributed", "drop-in", "fp8", "pytorch", "serving", "tracing", "training")
        ],
        "docs/latent.md",
    ],
)
def test_examples(device, page, monkeypatch):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert examples
    monkeypatch.chdir(ROOT)
    for example in examples:
        names = {}
        exec(example.replace('"cuda"', f'"{device}"'), names)
        assert names["output"].isfinite().all()
