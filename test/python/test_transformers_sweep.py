"""Runs tools/sweep on a sample of Transformers' model types, each there for another reason."""

import importlib
from pathlib import Path

import fa3
import pytest
import torch

transformers = pytest.importorskip("transformers")
fa3.register_with_transformers()

SAMPLE = {
    "gpt_oss": "sinks and a window",
    "deepseek_v32": "picked keys",
    "deepseek_v4": "a mask that the model extends",
    "minimax_m3_vl_text": "picked blocks of keys",
    "t5": "a bias, and cross-attention",
    "qwen2_5_vl_vision": "packed images",
    "diffusion_gemma": "a window that the decoder does not mean",
    "grounding-dino": "a boolean mask, and ranked proposals",
    "informer": "a mask of the wrong size",
}


@pytest.fixture
def sweep(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "tools" / "sweep")
    return importlib.import_module("sweep")


@pytest.mark.parametrize("model_type", SAMPLE)
def test_matches(sweep, device, model_type):
    result = sweep.check(model_type, device)
    assert result.outcome == sweep.MATCHES, result.detail


def test_a_model_with_its_own_attention(sweep, device):
    assert sweep.check("gpt_neo", device).outcome == sweep.BYPASSES


def test_fixed_choices_hide_a_flip_and_no_fault(sweep):
    """Each model is a vector of scores, by which the output is ranked."""

    def run(scores):
        return [torch.tensor([1.0, 2.0, 3.0])[scores.topk(2).indices]]

    exact = torch.tensor([1.0, 1.0001, 0.0])
    flipped, wrong = torch.tensor([1.0002, 1.0001, 0.0]), torch.tensor([1.0, 1.0001, 2.0])
    assert sweep._compare(run, flipped, exact, exact) > 1
    assert sweep._compare(sweep.fix_choices(run), flipped, exact, exact) < 1
    assert sweep._compare(sweep.fix_choices(run), wrong, exact, exact) > 1


def test_the_sweep_notices_dropped_sinks(sweep, monkeypatch):
    functions = transformers.modeling_utils.ALL_ATTENTION_FUNCTIONS
    monkeypatch.setitem(
        functions, "fa3", transformers.models.llama.modeling_llama.eager_attention_forward
    )
    result = sweep.check("gpt_oss", "cpu")
    assert (result.outcome, result.detail[:20]) == (sweep.FAULT, "error over its bound")
