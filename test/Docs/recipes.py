"""Follows recipes of docs/fusion.md, each of which must end in a compiled attention.

Takes their titles. Those for torch-mlir and JAX need their packages, and are run by hand.
"""

# RUN: %python %s TOSA "The Transform dialect"

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/fusion.md").read_text()
INTERPRETERS = {"python": [sys.executable, "-c"], "sh": ["sh", "-ec"]}

for title in sys.argv[1:]:
    recipe = re.search(rf"^### {title}\n(.*?)^##", PAGE, re.S | re.M)[1]
    with tempfile.TemporaryDirectory() as directory:
        shutil.copy(ROOT / "examples/linalg.mlir", directory)
        shutil.copy(ROOT / "test/Conversion/LinalgToAttn/tosa.mlir", directory)
        for language, code in re.findall(r"```(\w+)\n(.*?)```", recipe, re.S):
            if language == "mlir":  # Its first line is a comment with its name.
                Path(directory, code.split()[1]).write_text(code)
            else:
                subprocess.run([*INTERPRETERS[language], code], cwd=directory, check=True)
        compiled = Path(directory, "compiled.mlir").read_text()
    assert "fa3.launch" in compiled, title
    assert "linalg." not in compiled, title
