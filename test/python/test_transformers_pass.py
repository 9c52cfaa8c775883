"""An argument that a model drops on the way to its attention is honoured or refused even so."""

import concurrent.futures
import copy
import pickle
import threading

import pytest
import torch
from tiny_models import assert_close, make_inputs, make_pair, transformers

POSITIONS = torch.tensor([[*range(5), *range(9)]])
OFFSETS = torch.tensor([0, 5, 14], dtype=torch.int32)
HINTS = {
    "position_ids": {"position_ids": POSITIONS},
    "cu_seq_lens_q": {"cu_seq_lens_q": OFFSETS, "cu_seq_lens_k": OFFSETS},
    "seq_idx": {"seq_idx": torch.tensor([[0] * 5 + [1] * 9])},
}
TOKENS = make_inputs("none", "cpu")["input_ids"][:1]


def find_leak(model, device="cpu", **arguments):
    """How far the second document's outputs move if the first one's tokens change."""
    arguments = {k: x.to(device) if torch.is_tensor(x) else x for k, x in arguments.items()}
    others = torch.cat([TOKENS[:, :5].flip(1), TOKENS[:, 5:]], 1)
    first, second = (model(x.to(device), **arguments)[0][:, 5:] for x in (TOKENS, others))
    return (first - second).abs().max().item()


@pytest.mark.parametrize(
    "name",
    [
        *("gpt_neo", "bloom", "mpt", "gptj", "xglm", "falcon"),
        *("doge", "persimmon", "gpt_bigcode", "ctrl", "qwen2_vl_text"),
    ],
)
def test_documents_stay_apart(device, name):
    ours, _ = make_pair(name, device)
    assert find_leak(ours, device) > 0.002
    for arguments in HINTS.values():
        assert find_leak(ours, device, **arguments) == 0
    assert find_leak(ours, device, position_ids=POSITIONS, use_cache=False) == 0


@pytest.mark.parametrize("name", ["falcon", "gpt_bigcode"])
def test_a_document_gives_what_it_does_alone(device, name):
    ours, theirs = make_pair(name, device)
    tokens = TOKENS.to(device)
    logits = ours(tokens, None, None, position_ids=POSITIONS.to(device)).logits
    assert_close(logits[:, 5:], theirs(tokens[:, 5:]).logits)


@pytest.mark.parametrize("hint", HINTS)
def test_a_model_that_makes_no_mask_and_drops_the_argument(hint):
    ours, _ = make_pair("moshi", "cpu", num_hidden_layers=1)
    with pytest.raises(NotImplementedError, match=f"{hint} packs several documents"):
        ours(TOKENS, **HINTS[hint])
    assert find_leak(ours, attention_mask=torch.ones_like(TOKENS), **HINTS[hint]) == 0


def test_rows_that_are_not_packed_are_not_refused():
    ours, _ = make_pair("moshi", "cpu", num_hidden_layers=1)
    whole = torch.tensor([0, 14])
    arguments = {"position_ids": torch.arange(14)[None], "cu_seq_lens_q": whole}
    assert torch.equal(ours(TOKENS, cu_seq_lens_k=whole, **arguments).logits, ours(TOKENS).logits)


@pytest.mark.parametrize("name", ["gptj", "lfm2"])
def test_left_padding_in_generate_is_not_packing(name):
    options = make_inputs("left", "cpu") | {"max_new_tokens": 2, "disable_compile": True}
    options["cache_implementation"] = "static" if name == "gptj" else None
    assert torch.equal(*(model.generate(**options) for model in make_pair(name, "cpu")))


@pytest.mark.parametrize("hint", HINTS)
def test_recurrent_layers_refuse_documents(hint):
    with pytest.raises(NotImplementedError, match=f"{hint} .*recurrent layers"):
        make_pair("lfm2", "cpu")[0](TOKENS, **HINTS[hint])


def test_blocks_that_are_picked_from_the_whole_row_refuse_documents():
    with pytest.raises(NotImplementedError, match=r"position_ids .*picks blocks"):
        make_pair("minimax_m3_vl_text", "cpu")[0](TOKENS, position_ids=POSITIONS)


@pytest.mark.parametrize("name", ["canine", "convbert", "mobilebert", "nystromformer"])
def test_a_convolution_over_tokens_refuses_documents(name):
    sizes = {"hidden_size": 64, "embedding_size": 64, "num_attention_heads": 4}
    config = transformers.AutoConfig.for_model(name, num_hidden_layers=1, vocab_size=50, **sizes)
    model = transformers.AutoModel.from_config(config, attn_implementation="fa3").half().eval()
    with torch.no_grad(), pytest.raises(NotImplementedError, match=r"position_ids .*convolves"):
        model(TOKENS, position_ids=POSITIONS)


def test_cross_attention_refuses_documents():
    ours, _ = make_pair("gpt2", "cpu", add_cross_attention=True, num_hidden_layers=1)
    with pytest.raises(NotImplementedError, match=r"position_ids .*cross-attention"):
        ours(TOKENS, position_ids=POSITIONS, encoder_hidden_states=torch.ones(1, 14, 64).half())


@pytest.mark.parametrize("hint", HINTS)
def test_an_image_tower_ignores_the_documents_of_the_text(hint):
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    sizes |= {"num_hidden_layers": 1, "initializer_range": 0.15}
    config = transformers.LlavaConfig(
        vision_config=sizes | {"image_size": 8, "patch_size": 4},
        text_config=sizes | {"vocab_size": 51},
        image_token_index=50,
    )
    model = transformers.AutoModel.from_config(config, attn_implementation="fa3").half().eval()
    tokens, image = TOKENS.clone(), torch.randn(1, 3, 8, 8).half()
    tokens[:, 7:11] = 50
    with torch.no_grad():
        packed, alone = model(tokens, image, **HINTS[hint]), model(tokens[:, 5:], image)
    assert_close(packed[0][:, 5:], alone[0].float())


def test_copies_and_other_ways_to_call():
    ours, theirs = make_pair("bloom", "cpu")
    for model in (copy.deepcopy(ours), pickle.loads(pickle.dumps(ours)), ours.forward):
        assert find_leak(model, position_ids=POSITIONS) == 0
    assert find_leak(theirs, position_ids=POSITIONS) > 0.002


def test_a_model_that_switches_to_fa3():
    class Model(transformers.PersimmonForCausalLM):
        def forward(self, tokens, seq_idx):
            return super().forward(tokens)

    model = Model(make_pair("persimmon", "cpu")[1].config).eval().requires_grad_(False).half()
    model.set_attn_implementation("fa3")
    assert find_leak(model, **HINTS["seq_idx"]) == 0


def test_gradient_checkpointing():
    """Bloom attends by itself, so it has a backward pass."""
    ours, _ = make_pair("bloom", "cpu")
    ours.float().train().gradient_checkpointing_enable()
    states = ours.get_input_embeddings()(TOKENS).detach().requires_grad_()
    ours(inputs_embeds=states, position_ids=POSITIONS).logits[:, 5:].square().sum().backward()
    assert not states.grad[:, :5].any()
    assert states.grad[:, 5:].all()


@pytest.mark.parametrize("name", ["attention_mask", "seq_idx"])
def test_checkpointing_outlasts_the_caller_s_buffer(name):
    ours, _ = make_pair("llama", "cpu")
    ours.train().gradient_checkpointing_enable()
    gradients = []
    for is_reused in (False, True):
        buffer = torch.arange(TOKENS.shape[1]).expand_as(TOKENS)
        buffer = buffer % 3 != 1 if name == "attention_mask" else buffer // 5
        states = ours.get_input_embeddings()(TOKENS).detach().requires_grad_()
        loss = ours(inputs_embeds=states, **{name: buffer}).logits.float().square().sum()
        if is_reused:
            buffer.fill_(1)
        gradients += torch.autograd.grad(loss, states)
    assert torch.equal(*gradients)


def test_threads_do_not_share_documents():
    ours, _ = make_pair("bloom", "cpu")
    calls = [{}, HINTS["position_ids"]]
    expected = [ours(TOKENS, **x).logits for x in calls]
    # Both threads are inside their pass before either makes its mask.
    barrier = threading.Barrier(2, timeout=60)
    ours.get_input_embeddings().register_forward_pre_hook(lambda *_: [barrier.wait(), None][1])
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        outputs = list(pool.map(lambda x: ours(TOKENS, **x).logits, calls))
    assert all(map(torch.equal, outputs, expected))


def test_an_error_ends_the_pass():
    ours, _ = make_pair("bloom", "cpu")
    expected = ours(TOKENS).logits
    with pytest.raises(IndexError):
        ours(TOKENS + 1000, position_ids=POSITIONS)
    assert torch.equal(ours(TOKENS).logits, expected)


@pytest.mark.parametrize("name", ["bloom", "gpt_bigcode"])
@pytest.mark.parametrize("breaks", [False, True])
def test_compiled(name, breaks):
    ours, _ = make_pair(name, "cpu", num_hidden_layers=1)
    if breaks:
        embeddings = ours.get_input_embeddings()
        embeddings.register_forward_pre_hook(lambda *_: torch._dynamo.graph_break())
    torch.compiler.reset()
    compiled = torch.compile(ours, fullgraph=not breaks, backend="eager")
    assert find_leak(compiled, position_ids=POSITIONS) == 0
    assert find_leak(compiled, position_ids=torch.arange(14)[None]) > 0.002


def test_a_graph_that_cannot_keep_documents_apart_gives_nan():
    ours, _ = make_pair("moshi", "cpu", num_hidden_layers=1)
    torch.compiler.reset()
    compiled = torch.compile(ours, fullgraph=True, backend="eager")
    assert compiled(TOKENS, position_ids=POSITIONS).logits.isnan().all()
    assert_close(compiled(TOKENS, position_ids=torch.arange(14)[None])[0], ours(TOKENS)[0].float())


@pytest.mark.parametrize("name", ["gpt2", "opt", "llama"])
def test_output_attentions_is_refused(name):
    with pytest.raises(NotImplementedError, match=r"output_attentions.*eager"):
        make_pair(name, "cpu")[0](TOKENS, output_attentions=True)


def test_a_model_that_attends_by_itself_gives_its_weights():
    pair = make_pair("bloom", "cpu")
    assert_close(*(model(TOKENS, output_attentions=True).attentions[0] for model in pair))
