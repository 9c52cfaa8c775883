"""Exports the cases of models.py to linalg, each with inputs and with PyTorch's results.

    pip install torch-mlir torch transformers
    python export.py DIRECTORY [CASE...]

../exported.py checks such a directory. The files beside this script came from torch-mlir
20261001 and Transformers 5.27, with PyTorch 2.16, or 2.11 for the sinks and the training graphs.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from models import CASES
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch_mlir import fx


def export(name, directory):
    torch.manual_seed(0)
    case = CASES[name]()
    symbols = {}
    shapes = tuple(
        {
            dim: symbols.setdefault(symbol, torch.export.Dim(symbol, max=4096))
            for dim, symbol in case.dynamic.get(number, {}).items()
        }
        for number in range(len(case.inputs))
    )
    module = fx.export_and_import(
        make_fx(case.module)(*case.inputs) if case.backward else case.module,
        *case.inputs,
        output_type="linalg-on-tensors",
        dynamic_shapes=(shapes,) if case.dynamic else None,
        # This importer is the one that assumes strict shapes.
        experimental_support_mutation=bool(case.dynamic) and case.strict,
    )
    facts = {"layers": case.layers, "causal": case.causal, "options": case.options}
    facts |= {"copies": case.copies, "backward": case.backward}
    (directory / f"{name}.mlir").write_text(f"// {json.dumps(facts)}\n{module}")

    results = case.module(*(x.float() if x.is_floating_point() else x for x in case.inputs))
    results = results if isinstance(results, tuple) else (results,)
    arrays = {f"input{i}": x.numpy() for i, x in enumerate(case.inputs)}
    arrays |= {f"result{i}": x.numpy() for i, x in enumerate(results)}
    np.savez_compressed(directory / f"{name}.npz", **arrays)


if __name__ == "__main__":
    with torch.no_grad(), sdpa_kernel(SDPBackend.MATH):
        for name in sys.argv[2:] or CASES:
            export(name, Path(sys.argv[1]))
