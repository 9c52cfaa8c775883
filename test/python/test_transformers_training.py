"""Small models give eager attention's gradient for every parameter."""

import pytest
import torch
from tiny_models import make_inputs, make_pair


def collect(model):
    return {name: x.grad.float() for name, x in model.named_parameters() if x.grad is not None}


def differentiate(model, inputs, weights):
    model.requires_grad_()
    torch.manual_seed(1)
    logits = model(**inputs).logits.float()
    (logits * weights[..., None] * torch.randn_like(logits)).sum().backward()
    return collect(model)


def assert_same(ours, theirs):
    assert ours.keys() == theirs.keys()
    # A key's bias has a true gradient of 0.
    floor = 1e-4 * max(x.norm() for x in theirs.values())
    for name, wanted in theirs.items():
        assert (ours[name] - wanted).norm() < 0.03 * wanted.norm() + floor, name


@pytest.mark.parametrize("name", ["llama", "gemma2", "gpt_oss", "bert", "t5"])
def test_padding(device, name):
    inputs = make_inputs("right", device)
    weights = inputs["attention_mask"]
    if name == "t5":
        inputs |= {"decoder_input_ids": inputs["input_ids"], "decoder_attention_mask": weights}
    assert_same(*[differentiate(x, inputs, weights) for x in make_pair(name, device)])


@pytest.mark.parametrize("name", ["llama", "gemma2", "gpt_oss", "bert"])
def test_packing(device, name):
    ours, eager = make_pair(name, device)
    tokens = make_inputs("none", device)["input_ids"][:1]
    positions = torch.cat([torch.arange(5), torch.arange(9)]).to(device)[None]
    torch.manual_seed(1)
    factors = torch.randn(1, 14, 50, device=device)
    (ours.requires_grad_()(tokens, position_ids=positions).logits * factors).sum().backward()
    for part in (slice(5), slice(5, None)):
        (eager.requires_grad_()(tokens[:, part]).logits * factors[:, part]).sum().backward()
    assert_same(*[collect(x) for x in (ours, eager)])


def test_packing_in_t5_s_encoder(device):
    """Transformers has no way to pair the documents of an encoder with those of a decoder."""
    ours, eager = (x.requires_grad_().encoder for x in make_pair("t5", device))
    tokens = make_inputs("none", device)["input_ids"][:1]
    offsets = torch.tensor([0, 5, 14], dtype=torch.int32, device=device)
    torch.manual_seed(1)
    factors = torch.randn(1, 14, ours.config.d_model, device=device)
    (ours(tokens, cu_seq_lens_q=offsets, cu_seq_lens_k=offsets)[0] * factors).sum().backward()
    for part in (slice(5), slice(5, None)):
        (eager(tokens[:, part])[0] * factors[:, part]).sum().backward()
    assert_same(*[collect(x) for x in (ours, eager)])
