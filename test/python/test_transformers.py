"""Models with random weights give what they do with eager attention."""

import fa3
import pytest
import torch
from tiny_models import PADDINGS, assert_close, make_inputs, make_pair, transformers

GREEDY = {"max_new_tokens": 4, "do_sample": False}
GREEDY |= {"return_dict_in_generate": True, "output_logits": True}


def assert_same_text(ours, theirs):
    assert torch.equal(ours.sequences, theirs.sequences)
    assert_close(torch.stack(ours.logits), torch.stack(theirs.logits))


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("name", ["llama", "gemma2", "bert"])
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
@pytest.mark.parametrize(
    ("name", "padding"),
    [("llama", "left"), ("gemma2", "left"), ("llama", "gaps"), ("doge", "left")],
)
def test_generate(device, name, padding, cache):
    options = GREEDY | {"cache_implementation": cache, "disable_compile": True}
    pair = make_pair(name, device)
    assert_same_text(*(model.generate(**make_inputs(padding, device), **options) for model in pair))


@pytest.mark.parametrize(("name", "padding"), [("llama", "left"), ("bert", "right")])
def test_nan_under_padding_has_no_effect(device, name, padding):
    ours, _ = make_pair(name, device)
    tokens, mask = make_inputs(padding, device).values()
    states, is_token = ours.get_input_embeddings()(tokens), mask.bool()
    clean, dirty = (
        ours(inputs_embeds=x, attention_mask=mask).logits[is_token]
        for x in (states, states.masked_fill(~is_token[..., None], torch.nan))
    )
    assert torch.equal(clean, dirty)


@pytest.mark.parametrize("padding", ["none", "left"])
@pytest.mark.parametrize("name", ["doge", "bloom", "mpt", "falcon", "gptj"])
def test_a_model_that_computes_on_its_mask(device, name, padding):
    inputs = make_inputs(padding, device)
    tokens = ... if padding == "none" else inputs["attention_mask"].bool()
    assert_close(*(model(**inputs).logits[tokens] for model in make_pair(name, device)))


def test_a_mask_that_is_edited_in_place(device):
    def hide_a_key(module, given, keywords):
        keywords["attention_mask"][..., 3] = -torch.inf

    pair = make_pair("llama", device)
    for model in pair:
        model.model.layers[1].register_forward_pre_hook(hide_a_key, with_kwargs=True)
    assert_close(*(model(**make_inputs("none", device)).logits for model in pair))


def make_mask(model, padding, **functions):
    mask = make_inputs(padding, model.device)["attention_mask"]
    states = torch.empty(2, 14, 0, dtype=model.dtype, device=model.device)
    return transformers.masking_utils.create_causal_mask(
        model.config, states, mask, None, **functions
    )


@pytest.mark.parametrize(
    "use",
    [
        lambda mask: mask[:, 0, :, :9],
        lambda mask: 1 + mask,
        lambda mask: mask.mT,
        lambda mask: mask.to(torch.bool),
        lambda mask: torch.cat([mask, mask], dim=-1),
        lambda mask: torch.nn.functional.pad(mask, (0, 2)),
        lambda mask: torch.add(torch.ones_like(mask), other=mask),
        lambda mask: torch.tensor(mask.tolist()),
    ],
)
def test_the_mask_is_eager_s_to_whoever_reads_it(device, use):
    ours, theirs = (make_mask(model.half(), "left") for model in make_pair("llama", device))
    assert torch.equal(use(ours), use(theirs))


def test_moving_the_mask_leaves_it_a_function(device):
    ours, _ = make_pair("llama", device)
    mask = make_mask(make_pair("llama", "cpu")[0], "left").to(device, non_blocking=True)
    with fa3.record_kernels() as kernels:
        logits = ours(make_inputs("left", device)["input_ids"], mask).logits
    assert torch.equal(logits, ours(**make_inputs("left", device)).logits)
    assert "%i, %j]" not in kernels[0].ir


@pytest.mark.parametrize("kind", ["and", "or", "untraceable"])
def test_a_mask_function_of_the_model_s(device, kind):
    table = torch.arange(28, device=device).view(14, 2)
    functions = {
        "and": {"and_mask_function": lambda b, h, i, j: (i - j) % 3 != 1},
        "or": {"or_mask_function": lambda b, h, i, j: j < 4 + b},
        "untraceable": {"or_mask_function": lambda b, h, i, j: table[j].sum() < 20},
    }[kind]
    tokens = make_inputs("none", device)["input_ids"]
    pair = make_pair("llama", device)
    assert_close(*(x(tokens, make_mask(x, "right", **functions)).logits for x in pair))


def test_a_dense_mask_of_the_user_s(device):
    ours, theirs = make_pair("llama", device)
    tokens = make_inputs("none", device)["input_ids"]
    bias = torch.randn(2, 1, 14, 14, device=device)
    assert_close(ours(tokens, bias.half()).logits, theirs(tokens, bias).logits)


@pytest.mark.parametrize("name", ["llama", "doge", "bloom"])
def test_a_compiled_model(name):
    ours, _ = make_pair(name, "cpu", num_hidden_layers=1)
    inputs = make_inputs("left", "cpu")
    torch.compiler.reset()
    compiled = torch.compile(ours, fullgraph=True, backend="eager")
    assert torch.equal(compiled(**inputs).logits, ours(**inputs).logits)


def test_an_exported_model():
    ours, _ = make_pair("llama", "cpu", num_hidden_layers=1)
    inputs = make_inputs("left", "cpu") | {"use_cache": False}
    exported = torch.export.export(ours, (), inputs, strict=False).module()
    assert torch.equal(exported(**inputs).logits, ours(**inputs).logits)


@pytest.mark.parametrize("name", ["llama", "mistral"])
def test_compiled_generation(device, name):
    """With a static cache, `generate` makes the mask outside the compiled code."""
    ours, theirs = make_pair(name, device, num_hidden_layers=1)
    options = make_inputs("left", device) | GREEDY | {"cache_implementation": "static"}
    torch.compiler.reset()
    if device == "cpu":  # On a GPU, Transformers compiles the decoding step into a CUDA graph.
        ours.forward = torch.compile(ours.forward, fullgraph=True, backend="eager")
    graphs = torch._dynamo.utils.counters["stats"]["unique_graphs"]
    assert_same_text(ours.generate(**options), theirs.generate(**options, disable_compile=True))
    if device == "cpu":  # One for the prefill, and one for all decoding steps.
        assert torch._dynamo.utils.counters["stats"]["unique_graphs"] == graphs + 2
