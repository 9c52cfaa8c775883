"""Small models of Transformers with random weights, under fa3 and under eager attention."""

import fa3
import pytest
import torch

transformers = pytest.importorskip("transformers")
fa3.register_with_transformers()

COMMON = {
    "vocab_size": 50,
    "num_hidden_layers": 2,
    "hidden_size": 64,
    "num_attention_heads": 4,
    "initializer_range": 0.15,
    "pad_token_id": 0,
    "bos_token_id": None,
    "eos_token_id": None,
}
DENSE = {"intermediate_size": 32}
DECODER = DENSE | {"num_key_value_heads": 2, "head_dim": 16}
LATENT = DENSE | {"num_key_value_heads": 4, "q_lora_rank": 16, "kv_lora_rank": 16}
LATENT |= {"qk_rope_head_dim": 8, "qk_nope_head_dim": 16, "v_head_dim": 16}
MODELS = {
    "llama": DECODER,
    "gemma2": DECODER
    | {"sliding_window": 6, "attn_logit_softcapping": 1.0, "query_pre_attn_scalar": 9},
    "gpt_oss": DECODER | {"sliding_window": 6, "num_local_experts": 2, "num_experts_per_tok": 2},
    "bert": DENSE,
    "t5": {"d_kv": 16, "d_ff": 32, "num_decoder_layers": 2, "relative_attention_num_buckets": 8},
    "doge": DENSE | {"num_key_value_heads": 2},
    "bloom": {},
    "mpt": {},
    "falcon": {},
    "gptj": {"rotary_dim": 8},
    "gpt2": {},
    "opt": {"ffn_dim": 32, "word_embed_proj_dim": 64, "init_std": 0.15},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 4},
    "gpt_bigcode": {},
    "xglm": {"ffn_dim": 32, "init_std": 0.15},
    "ctrl": {"dff": 32},
    "persimmon": DENSE,
    "moshi": {"ffn_dim": 32},
    "mistral": DECODER | {"sliding_window": 4},
    "llama4_text": DECODER
    | {"attention_chunk_size": 4, "intermediate_size_mlp": 32, "moe_layers": []},
    "qwen2_vl_text": DECODER
    | {"rope_parameters": {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [2, 3, 3]}},
    "minimax_m3_vl_text": DECODER
    | {"layer_types": ["full_attention", "minimax_m3_sparse"], "num_local_experts": 4},
    "deepseek_v3": LATENT,
    # With few heads, the indexer has ties, which f16 and f32 break differently.
    "deepseek_v32": LATENT | {"index_topk": 4, "index_n_heads": 8, "index_head_dim": 16},
    "gemma4_text": DECODER
    | {"layer_types": ["sliding_attention", "full_attention"], "sliding_window": 6}
    | {"global_head_dim": 512, "vocab_size_per_layer_input": 50, "hidden_size_per_layer_input": 8},
    "lfm2": DECODER | {"layer_types": ["conv", "full_attention"]},
}
PADDINGS = {
    "none": None,
    "right": [[1] * 14, [1] * 9 + [0] * 5],
    "left": [[1] * 14, [0] * 5 + [1] * 9],
    "gaps": [[1] * 14, [0, 1, 1, 0, 0] + [1] * 9],
}


def make_pair(name, device, **fields):
    """The model with fa3 in f16, and with eager attention in f32."""
    kinds = {"bert": transformers.AutoModelForMaskedLM, "qwen2_vl_text": transformers.AutoModel}
    kinds["t5"] = transformers.AutoModelForSeq2SeqLM
    kind = kinds.get(name, transformers.AutoModelForCausalLM)
    pair = []
    for implementation in ("fa3", "eager"):
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(name, **COMMON | MODELS[name] | fields)
        model = kind.from_config(config, attn_implementation=implementation)
        pair.append(model.eval().requires_grad_(False).half().to(device))
    return pair[0], pair[1].float()


def make_inputs(padding, device):
    tokens = torch.randint(3, 50, (2, 14), generator=torch.Generator().manual_seed(0))
    mask = PADDINGS[padding] and torch.tensor(PADDINGS[padding], device=device)
    return {"input_ids": tokens.to(device), "attention_mask": mask}


def make_qkv(device, batch=1, queries=14, keys=14):
    torch.manual_seed(0)
    shapes = [(batch, heads, n, 16) for heads, n in ((4, queries), (2, keys), (2, keys))]
    return [torch.randn(shape).half().to(device) for shape in shapes]


def attend(qkv, mask=None, module=None, **arguments):
    """Calls the attention function as a model does."""
    function = transformers.AttentionInterface()["fa3"]
    return function(module or torch.nn.Identity(), *qkv, mask, **arguments)[0]


def attend_densely(qkv, is_visible):
    q, k, v = [x.float().repeat_interleave(4 // x.shape[1], 1) for x in qkv]
    scores = (q @ k.mT / 4).masked_fill(~is_visible.to(q.device), -torch.inf)
    return (scores.softmax(-1) @ v).transpose(1, 2)


def assert_close(ours, theirs):
    torch.testing.assert_close(ours.float(), theirs, rtol=0, atol=0.03)
