"""fa3 under FlashAttention-3's names."""

import subprocess
import sys

import fa3
import pytest
import torch
from contract import draw
from fa3._functions import flash_interface as interface

UNEDITED_DIFFUSERS = """
import importlib.metadata, importlib.util, sys, fa3, torch
assert importlib.util.find_spec("flash_attn_interface") is None
fa3.register_as_flash_attention_3()
fa3.register_as_flash_attention_3()

import flash_attn_interface
from flash_attn_3.flash_attn_interface import _flash_attn_backward, flash_attn_func
assert flash_attn_func is flash_attn_interface.flash_attn_func is fa3.flash_attn_func
assert importlib.metadata.version("flash-attn-3") == "3.0.0"
assert importlib.metadata.packages_distributions()["flash_attn_interface"] == ["flash_attn_3"]

from diffusers import WanTransformer3DModel
torch.manual_seed(0)
device, backend = sys.argv[1:]
sizes = {"num_attention_heads": 2, "attention_head_dim": 24, "text_dim": 8, "ffn_dim": 16}
model = WanTransformer3DModel(num_layers=1, **sizes).to(device).eval()
inputs = [x.to(device) for x in (torch.randn(2, 16, 2, 8, 8), torch.ones(2), torch.randn(2, 5, 8))]
with torch.no_grad():
    expected = model(*inputs).sample
    model.half().set_attention_backend(backend)
    with fa3.record_kernels() as kernels:
        found = model(*[x.half() for x in inputs]).sample
assert len(kernels) == 2
torch.testing.assert_close(found.float(), expected, rtol=0, atol=0.01)
"""


def test_diffusers_finds_it(device):
    pytest.importorskip("diffusers")
    # Diffusers wraps the dense function in an op that it defines for CUDA alone.
    backend = "_flash_3" if device == "cuda" else "_flash_varlen_3"
    subprocess.run([sys.executable, "-c", UNEDITED_DIFFUSERS, device, backend], check=True)


def test_it_does_not_displace_the_real_one(monkeypatch):
    monkeypatch.setitem(sys.modules, "flash_attn_interface", sys)
    with pytest.raises(RuntimeError, match="flash_attn_interface is already imported"):
        fa3.register_as_flash_attention_3()


def test_packed_qkv(device):
    (qkv,) = draw(device, (2, 9, 3, 2, 16))
    settings = {"causal": True, "window_size": (4, 0), "softcap": 2.0, "softmax_scale": 0.5}
    expected = fa3.flash_attn_func(*qkv.unbind(2), **settings)
    assert torch.equal(interface.flash_attn_qkvpacked_func(qkv, **settings), expected)
    heads = qkv.flatten(2, 3)
    expected = fa3.flash_attn_func(*heads.split([4, 1, 1], 2))
    assert torch.equal(interface.flash_attn_qkvpacked_func(heads, num_heads_q=4), expected)
    with pytest.raises(ValueError, match="num_heads_q=3"):
        interface.flash_attn_qkvpacked_func(heads, num_heads_q=3)


def test_combine(device):
    parts, lses = draw(device, (3, 2, 5, 4, 16), (3, 2, 5, 4), dtype=torch.float32)
    lses[1, 0] = -torch.inf
    out = parts.new_empty(parts.shape[1:], dtype=torch.float16)
    output, lse = interface.flash_attn_combine(parts, lses, out, torch.float16)
    assert output is out
    torch.testing.assert_close(out, (lses.softmax(0)[..., None] * parts).sum(0).half())
    torch.testing.assert_close(lse, lses.logsumexp(0))


@pytest.mark.parametrize("is_packed", [False, True])
def test_forward_and_backward(device, is_packed):
    batch = () if is_packed else (2,)
    dout, *qkv = draw(device, *[(*batch, 20, 4, 16)] * 2, *[(*batch, 20, 2, 16)] * 2)
    offsets = [torch.tensor([0, 7, 20], device=device) if is_packed else None] * 2
    out, lse, *parts = interface._flash_attn_forward(
        *qkv, None, None, None, None, *offsets, causal=True, window_size_left=5
    )
    assert [x.numel() for x in parts] == [0, 0]
    gradients = dout.new_empty(*batch, 20, 8, 16).split([4, 2, 2], -2)
    sums = interface._flash_attn_backward(
        dout, *qkv, out, lse, *offsets, None, None, 13, 13, *gradients, None, True, 5
    )
    torch.testing.assert_close(sums, (dout.float() * out.float()).sum(-1).mT)

    qkv = [x.requires_grad_() for x in qkv]
    expected = fa3.flash_attn_varlen_func(*qkv, *offsets, 13, 13, window_size=(5, 0))
    assert torch.equal(out, expected)
    for ours, theirs in zip(gradients, torch.autograd.grad(expected, qkv, dout), strict=True):
        assert torch.equal(ours, theirs)


def test_forward_appends(device):
    q, k, v, caches = draw(device, *[(2, 1, 2, 16)] * 3, (2, 3, 30, 2, 16))
    lengths, rows = torch.tensor([[9, 20], [2, 0]], device=device)
    copies = caches.clone()
    metadata = interface.get_scheduler_metadata(2, 1, 30, 2, 2, 16, lengths)
    expected = interface.flash_attn_with_kvcache(
        *(q, *copies, k, v),
        cache_seqlens=lengths,
        cache_batch_idx=rows,
        scheduler_metadata=metadata,
        return_softmax_lse=True,
    )
    found = interface._flash_attn_forward(q, *caches, k, v, seqused_k=lengths, kv_batch_idx=rows)
    assert torch.equal(caches[0, 2, 9], k[0, 0])
    assert all(
        torch.equal(x, y) for x, y in zip((*found, caches), (*expected, copies), strict=True)
    )
