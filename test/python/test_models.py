"""The attention shapes of well-known models, and every head size."""

import contract
import fa3
import pytest
import torch
from programs import Attention

CAUSAL = "bottom_right"
SOFT_CAP = """%cap = arith.constant 50.0 : f32
%ratio = arith.divf %score, %cap : f32
%bounded = math.tanh %ratio : f32
%new = arith.mulf %bounded, %cap : f32"""
SINKS = {"arguments": ("%sinks: tensor<?x?xf32>",), "sink": "sinks(%sinks : tensor<?x?xf32>)"}


def model(name, heads, kv_heads, head_size, mask=None, lengths=(1500, 1500), **fields):
    attention = Attention(head_size=head_size, layout="bshgd", mask=mask, **fields)
    id = f"{name} {heads}/{kv_heads}x{head_size} {lengths}"
    return pytest.param(attention, kv_heads, heads // kv_heads, lengths, id=id)


MODELS = [
    model("Llama 3", 32, 8, 128, CAUSAL),
    model("Llama 3", 64, 8, 128, CAUSAL),
    model("Llama 3", 24, 8, 128, CAUSAL),
    model("Llama 3", 32, 8, 64, CAUSAL),
    model("Qwen", 28, 4, 128, CAUSAL),
    model("Qwen", 40, 8, 128, CAUSAL),
    model("Qwen", 64, 4, 128, CAUSAL),
    model("Qwen", 16, 2, 256, CAUSAL),
    model("Gemma 2", 8, 4, 256, "4096", (5000, 5000), score=SOFT_CAP),
    model("Gemma 2", 32, 16, 128, "4096", (5000, 5000), score=SOFT_CAP),
    model("Gemma 3", 16, 8, 256, "1024"),
    model("Gemma 3", 32, 16, 128, "1024"),
    model("gpt-oss", 64, 8, 64, "128", **SINKS),
    model("DeepSeek V3", 128, 128, 192, CAUSAL, value_size=128),
    model("DeepSeek V3, absorbed", 128, 1, 576, CAUSAL, value_size=512),
    model("Gemma 4", 16, 2, 512, CAUSAL),
    model("Phi-3", 32, 32, 96, "2048", (3000, 3000)),
    model("SigLIP", 16, 16, 72, lengths=(4096, 4096)),
    model("ViT", 12, 12, 64, lengths=(197, 197)),
    model("ViT", 16, 16, 64, lengths=(577, 577)),
    model("Flux", 24, 24, 128, lengths=(4608, 4608)),
    model("Wan", 40, 40, 128, lengths=(32760, 32760)),
    model("Wan", 40, 40, 128, lengths=(75600, 75600)),
    model("Wan", 40, 40, 128, lengths=(75600, 512)),
]


@pytest.mark.parametrize(("attention", "kv_heads", "group", "lengths"), MODELS)
def test_model(device, attention, kv_heads, group, lengths):
    m, n = lengths
    if device == "cpu":
        m, n, kv_heads, group = 66, 150, 1, min(group, 2)
    q, k, v = contract.random_inputs(attention, device, b=1, h=kv_heads, g=group, m=m, n=n)
    sinks = [torch.linspace(-3, 6, kv_heads * group).view(kv_heads, group).to(device)]
    output, lse = fa3.compile(attention.text())(q, k, v, *sinks[: len(attention.arguments)])

    # The f64 reference has room for one group of heads and, if there is no mask, some rows.
    rows = slice(None, None, 1 if attention.mask else m // 300 + 1)
    for heads in (slice(1), slice(-1, None)):
        variant = {"sinks": sinks[0][heads]} if attention.sink else {}
        if attention.score:
            variant["modify"] = lambda scores, *_: 50 * (scores / 50).tanh()
        results = output[:, rows, heads], lse[:, heads, :, rows]
        inputs = q[:, rows, heads], k[:, :, heads], v[:, :, heads]
        contract.check(attention, results, *inputs, **variant)


@pytest.mark.parametrize(
    ("head_size", "value_size"),
    [(size, size) for size in range(8, 257, 8)]
    + [(192, 128), (64, 256), (256, 8), (40, 200)]
    + [(264, 264), (384, 384), (448, 512), (576, 8)],
)
def test_head_size(device, head_size, value_size):
    attention = Attention(head_size=head_size, value_size=value_size, mask=CAUSAL)
    function = fa3.compile(attention.text())
    assert "not pipelined" not in function.remarks
    sizes = (
        {"b": 1, "h": 1, "m": 70, "n": 140} if device == "cpu" else {"h": 40, "m": 300, "n": 777}
    )
    inputs = contract.random_inputs(attention, device, **sizes)
    contract.check(attention, function(*inputs), *inputs)
