"""Models with wide heads or picked keys give eager attention's results."""

from types import SimpleNamespace

import pytest
import torch
from tiny_models import assert_close, attend, attend_densely, make_inputs, make_pair, make_qkv

NAMES = ["deepseek_v3", "deepseek_v32", "minimax_m3_vl_text", "gemma4_text"]


@pytest.mark.parametrize("name", NAMES)
def test_generate(device, name):
    ours, eager = make_pair(name, device)
    inputs = make_inputs("left", device)
    settings = {"max_new_tokens": 3, "return_dict_in_generate": True, "output_logits": True}
    found, expected = (x.generate(**inputs, do_sample=False, **settings) for x in (ours, eager))
    assert torch.equal(found.sequences, expected.sequences)
    assert_close(torch.stack(found.logits), torch.stack(expected.logits))


def test_gemma_4_trains(device):
    inputs = make_inputs("none", device)
    gradients = []
    for model in make_pair("gemma4_text", device):
        weights = model.model.layers[1].self_attn.q_proj.weight.requires_grad_()
        assert weights.shape[0] == 4 * 512
        model(**inputs, labels=inputs["input_ids"]).loss.backward()
        gradients.append(weights.grad.float())
    assert (gradients[0] - gradients[1]).norm() < 0.03 * gradients[1].norm()


@pytest.mark.parametrize("has_gradients", [False, True], ids=["lists", "mask"])
def test_a_key_that_is_picked_twice_counts_once(device, has_gradients):
    qkv = make_qkv(device, queries=1, keys=200)
    indices = torch.tensor([[[150, 3, -1, 150, 77]]], device=device)
    with torch.set_grad_enabled(has_gradients):
        output = attend(qkv, indices=indices)
    assert_close(output, attend_densely(qkv, torch.isin(torch.arange(200), indices.cpu())))


@pytest.mark.parametrize("has_gradients", [False, True], ids=["lists", "mask"])
def test_each_kv_head_picks_its_own_blocks(device, has_gradients):
    qkv = make_qkv(device, queries=1, keys=203)
    blocks = torch.tensor([[[[25, 3, -1]], [[0, 7, 7]]]])
    module = SimpleNamespace(config=SimpleNamespace(index_block_size=8))
    with torch.set_grad_enabled(has_gradients):
        output = attend(qkv, module=module, block_indices=blocks.to(device))
    is_visible = (blocks[..., None] == torch.arange(203) // 8).any(-2).repeat_interleave(2, 1)
    assert_close(output, attend_densely(qkv, is_visible))
