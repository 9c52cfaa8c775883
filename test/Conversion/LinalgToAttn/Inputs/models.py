"""Attention as people write it in PyTorch, and small models with random weights."""

import math
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch.utils.checkpoint import checkpoint


@dataclass
class Case:
    module: torch.nn.Module
    inputs: tuple
    layers: int = 1
    causal: bool = False
    options: str = ""
    dynamic: dict = field(default_factory=dict)
    """For each argument's number, names for the dimensions whose sizes vary."""
    strict: bool = True
    """Whether the importer promises that no dimension of dynamic size is broadcast."""
    backward: int = 0
    """How many attentions are differentiated. The module then returns the gradients too."""
    copies: bool = False
    """Whether ops other than attention have to remain."""


class Call(torch.nn.Module):
    def __init__(self, function, model=None):
        super().__init__()
        self.function, self.model = function, model

    def forward(self, *inputs):
        return self.function(*inputs)


def qkv(heads=2, kv_heads=2, batch=2, length=24, dtype=torch.float16):
    return tuple(
        torch.randn(batch, h, length, 16, dtype=dtype) for h in (heads, kv_heads, kv_heads)
    )


def sdpa(**keywords):
    return Call(lambda *inputs: F.scaled_dot_product_attention(*inputs, **keywords))


def textbook(q, k, v):
    scores = q @ k.transpose(-2, -1) / math.sqrt(q.shape[-1])
    later = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1)
    return scores.masked_fill(later, -math.inf).float().softmax(-1).to(v.dtype) @ v


def padded(q, k, v, keep):
    scores = torch.einsum("bhid,bhjd->bhij", q * 0.25, k)
    scores = scores + (1 - keep[:, None, None, :].to(q.dtype)) * -1e4
    return torch.einsum("bhij,bhjd->bhid", scores.softmax(-1), v)


def biased(q, k, v, bias):
    return ((q @ k.mT).float() * 0.25 + bias).softmax(-1).to(v.dtype) @ v


def hide_rows():
    """A bias that hides some rows whole, which gives each an average of V."""
    bias = torch.randn(2, 24, 24)
    bias[0, :3], bias[1, 5], bias[1, :, 20:] = torch.finfo().min, -1e30, -math.inf
    return bias


def soft_capped(q, k, v):
    scores = 5 * torch.tanh(q @ k.mT * 0.25 / 5)
    position = torch.arange(q.shape[-2])
    return torch.where(position[:, None] >= position, scores, -math.inf).softmax(-1) @ v


def with_lse(q, k, v):
    scores = (q @ k.mT).float() * 0.25
    lse = scores.logsumexp(-1, keepdim=True)
    return (scores - lse).exp().to(v.dtype) @ v, lse.squeeze(-1)


def normalized_last(q, k, v):
    scores = (k @ q.mT).mT * 0.25
    weights = (scores - scores.amax(-1, keepdim=True)).exp()
    return weights @ v / weights.sum(-1, keepdim=True)


def packed(x):
    batch, length, _ = x.shape
    q, k, v = (part.view(batch, length, 2, 16).transpose(1, 2) for part in x.split(32, -1))
    output = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    return output.transpose(1, 2).reshape(batch, length, 32)


def unbound(x):
    q, k, v = x.reshape(*x.shape[:2], 3, 2, 16).permute(2, 0, 3, 1, 4).unbind(0)
    return ((q @ k.mT * 0.25).softmax(-1) @ v).transpose(1, 2).flatten(2)


def with_sinks(q, k, v):
    """As Transformers' gpt-oss has it."""
    scores = q @ k.mT * 0.25
    sinks = torch.tensor([1.5, -0.5]).to(q).reshape(1, -1, 1, 1).expand(*q.shape[:3], 1)
    combined = torch.cat([scores, sinks], -1)
    return (combined - combined.amax(-1, keepdim=True)).softmax(-1)[..., :-1] @ v


def by_hand(q, k, v):
    """Autograd goes through the max too."""
    scores = q @ k.mT * 0.25
    weights = (scores - scores.amax(-1, keepdim=True)).exp()
    return weights / weights.sum(-1, keepdim=True) @ v


def two_layers(q, k, v):
    output = F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2)
    projected = output.flatten(2) @ k.flatten()[: 32 * 32].view(32, 32).detach() * 0.2
    q = projected.view(2, -1, 2, 16).transpose(1, 2)
    return F.scaled_dot_product_attention(q, k, v, is_causal=True)


def joint(function, inputs, trained=(0, 1, 2), **facts):
    """The forward and the backward pass as one graph. The last input is the output's gradient."""

    def step(*given):
        with torch.enable_grad():
            leaves = [x.detach().requires_grad_(i in trained) for i, x in enumerate(given[:-1])]
            output = function(*leaves)
            gradients = torch.autograd.grad(output, [leaves[i] for i in trained], given[-1])
        return output.detach(), *gradients

    facts = {"backward": facts.get("layers", 1)} | facts
    return Case(Call(step), (*inputs, torch.randn_like(function(*inputs))), **facts)


def checkpointed(function):
    return lambda *x: checkpoint(function, *x, use_reentrant=False, preserve_rng_state=False)


def transformer(name, implementation):
    import transformers

    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
    tokens = torch.randint(50, (2, 24))
    keep = (torch.arange(24) < torch.tensor([[24], [17]])).long()
    config, inputs = {
        "llama": ({"num_key_value_heads": 2, "intermediate_size": 8}, (tokens, keep)),
        "gpt2": (
            {"n_positions": 24, "n_inner": 8, "bos_token_id": 0, "eos_token_id": 0},
            (tokens, keep),
        ),
        "bert": ({"max_position_embeddings": 24, "intermediate_size": 8}, (tokens, keep)),
        "vit": (
            {"image_size": 16, "patch_size": 4, "intermediate_size": 8},
            (torch.randn(2, 3, 16, 16),),
        ),
    }[name]
    # Weights of the usual size would make every softmax uniform.
    config = transformers.AutoConfig.for_model(
        name, vocab_size=50, use_cache=False, initializer_range=0.2, **sizes, **config
    )
    model = transformers.AutoModel.from_config(config, attn_implementation=implementation).eval()
    # The importer looks for every buffer in the state dict.
    for module in model.modules():
        module._non_persistent_buffers_set.clear()
    causal = name in ("llama", "gpt2")

    def call(x, mask=None):
        return (model(x) if mask is None else model(x, attention_mask=mask)).last_hidden_state

    options = "compute-type=f16" + " finite-masks" * (causal and implementation == "eager")
    return Case(Call(call, model), inputs, layers=2, causal=causal, options=options)


VARYING = {i: {0: "batch", 2: "length"} for i in range(3)}
CASES = {
    "sdpa": lambda: Case(sdpa(), qkv()),
    "sdpa-causal": lambda: Case(sdpa(is_causal=True), qkv(), causal=True),
    "sdpa-one-sequence": lambda: Case(sdpa(is_causal=True), qkv(batch=1), causal=True),
    "sdpa-grouped": lambda: Case(sdpa(is_causal=True, enable_gqa=True), qkv(4), causal=True),
    "sdpa-one-kv-head": lambda: Case(sdpa(enable_gqa=True), qkv(4, 1)),
    "sdpa-dynamic": lambda: Case(sdpa(is_causal=True), qkv(), causal=True, dynamic=VARYING),
    "sdpa-dynamic-full": lambda: Case(sdpa(), qkv(), dynamic=VARYING),
    "sdpa-dynamic-grouped": lambda: Case(sdpa(enable_gqa=True), qkv(4), dynamic=VARYING),
    "sdpa-boolean-mask": lambda: Case(sdpa(), (*qkv(), torch.rand(2, 1, 24, 24) < 0.7)),
    "sdpa-bias": lambda: Case(sdpa(), (*qkv(), torch.randn(2, 24, 24).half())),
    "sdpa-one-query": lambda: Case(sdpa(), (qkv(length=1)[0], *qkv()[1:])),
    "textbook": lambda: Case(Call(textbook), qkv(), causal=True),
    "textbook-dynamic": lambda: Case(Call(textbook), qkv(), causal=True, dynamic=VARYING),
    "textbook-lenient": lambda: Case(
        Call(textbook), qkv(), causal=True, dynamic=VARYING, strict=False, copies=True
    ),
    "padded": lambda: Case(Call(padded), (*qkv(), (torch.rand(2, 24) < 0.7).long())),
    "soft-capped": lambda: Case(Call(soft_capped), qkv(), causal=True),
    "with-lse": lambda: Case(Call(with_lse), qkv()),
    "normalized-last": lambda: Case(Call(normalized_last), qkv()),
    "packed": lambda: Case(Call(packed), (torch.randn(2, 24, 96).half(),), causal=True),
    "sinks": lambda: Case(Call(with_sinks), qkv()),
    "joint-sdpa": lambda: joint(sdpa(is_causal=True), qkv(), causal=True),
    "joint-grouped": lambda: joint(sdpa(enable_gqa=True), qkv(4)),
    "joint-one-kv-head": lambda: joint(sdpa(enable_gqa=True), qkv(4, 1)),
    "joint-one-sequence": lambda: joint(sdpa(), qkv(batch=1)),
    "joint-textbook": lambda: joint(textbook, qkv(), causal=True),
    "joint-checkpoint": lambda: joint(checkpointed(textbook), qkv(), causal=True),
    "joint-frozen-key": lambda: joint(textbook, qkv(), (0, 2), causal=True),
    "joint-value": lambda: joint(textbook, qkv(), (2,), causal=True),
    "joint-padded": lambda: joint(padded, (*qkv(), (torch.rand(2, 24) < 0.7).long()), copies=True),
    "joint-hidden-rows": lambda: joint(biased, (*qkv(), hide_rows()), copies=True),
    "joint-soft-capped": lambda: joint(soft_capped, qkv(), causal=True),
    "joint-by-hand": lambda: joint(by_hand, qkv()),
    "joint-sinks": lambda: joint(with_sinks, qkv()),
    "joint-two-layers": lambda: joint(two_layers, qkv(length=24), causal=True, layers=2),
    "unbound": lambda: Case(Call(unbound), (torch.randn(2, 24, 96).half(),)),
} | {
    f"{name}-{implementation}": lambda n=name, i=implementation: transformer(n, i)
    for name in ("llama", "gpt2", "bert", "vit")
    for implementation in ("sdpa", "eager")
}
