"""Models with random weights give what they do with eager attention."""

import fa3
import pytest
import torch

transformers = pytest.importorskip("transformers")
fa3.register_with_transformers()

DECODER = {"num_key_value_heads": 2, "head_dim": 16, "eos_token_id": None}
MODELS = {
    "llama": DECODER,
    "gemma2": DECODER
    | {"sliding_window": 6, "attn_logit_softcapping": 1.0, "query_pre_attn_scalar": 9},
    "bert": {},
}
PADDINGS = {
    "none": None,
    "right": [[1] * 14, [1] * 9 + [0] * 5],
    "left": [[1] * 14, [0] * 5 + [1] * 9],
    "gaps": [[1] * 14, [0, 1, 1, 0, 0] + [1] * 9],
}


def make_pair(name, device):
    """The model with fa3 in f16, and with eager attention in f32."""
    kind = (
        transformers.AutoModelForMaskedLM if name == "bert" else transformers.AutoModelForCausalLM
    )
    sizes = {"hidden_size": 64, "intermediate_size": 32, "num_attention_heads": 4}
    pair = []
    for implementation in ("fa3", "eager"):
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(
            name,
            vocab_size=50,
            num_hidden_layers=2,
            initializer_range=0.15,
            **sizes,
            **MODELS[name],
        )
        model = kind.from_config(config, attn_implementation=implementation).eval().half()
        pair.append(model.to(device))
    return pair[0], pair[1].float()


def make_inputs(padding, device):
    tokens = torch.randint(3, 50, (2, 14), generator=torch.Generator().manual_seed(0))
    mask = PADDINGS[padding] and torch.tensor(PADDINGS[padding], device=device)
    return {"input_ids": tokens.to(device), "attention_mask": mask}


def assert_close(ours, theirs):
    torch.testing.assert_close(ours.float(), theirs, rtol=0, atol=0.03)


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("name", MODELS)
@torch.no_grad()
def test_logits(device, name, padding):
    ours, theirs = make_pair(name, device)
    inputs = make_inputs(padding, device)
    with fa3.record_kernels() as kernels:
        logits = ours(**inputs).logits
    tokens = ... if padding == "none" else inputs["attention_mask"].bool()
    assert_close(logits[tokens], theirs(**inputs).logits[tokens])
    assert len(kernels) == 2
    # Only a mask with gaps is read for each key, and none for each query too.
    assert ("tensor<?x?xi1>" in kernels[0].ir) == (padding == "gaps")
    assert "%i, %j]" not in kernels[0].ir


@pytest.mark.parametrize("cache", [None, "static"])
@pytest.mark.parametrize("name", ["llama", "gemma2"])
def test_generate(device, name, cache):
    options = {"max_new_tokens": 4, "do_sample": False, "pad_token_id": 0, "disable_compile": True}
    options |= {"return_dict_in_generate": True, "output_logits": True}
    ours, theirs = (
        model.generate(**make_inputs("left", device), cache_implementation=cache, **options)
        for model in make_pair(name, device)
    )
    assert torch.equal(ours.sequences, theirs.sequences)
    assert_close(torch.stack(ours.logits), torch.stack(theirs.logits))


@torch.no_grad()
def test_a_compiled_model():
    ours, _ = make_pair("llama", "cpu")
    inputs = make_inputs("left", "cpu")
    torch.compiler.reset()
    compiled = torch.compile(ours, fullgraph=True, backend="eager")
    assert torch.equal(compiled(**inputs).logits, ours(**inputs).logits)


@torch.no_grad()
def test_a_dense_mask_of_the_user_s(device):
    ours, theirs = make_pair("llama", device)
    tokens = make_inputs("none", device)["input_ids"]
    bias = torch.randn(2, 1, 14, 14, device=device)
    assert_close(ours(tokens, bias.half()).logits, theirs(tokens, bias).logits)
