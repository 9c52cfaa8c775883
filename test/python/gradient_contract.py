"""Checks gradients against PyTorch's autograd, by the contract of docs/numerics.md."""

import math

import torch
from contract import draw, largest


class Round(torch.autograd.Function):
    """Rounds a value to one type, and its gradient to another."""

    @staticmethod
    def forward(ctx, x, value_type, gradient_type):
        ctx.gradient_type = gradient_type
        return x.to(value_type).to(x.dtype)

    @staticmethod
    def backward(ctx, gradient):
        return gradient.to(ctx.gradient_type).to(gradient.dtype), None, None


def attend_densely(
    q, k, v, rounding, score_mod=None, mask_mod=None, scale=None, sinks=None, weight=1
):
    """Takes [batch, heads, length, head size]. What an MMA reads is rounded to `rounding`."""
    k, v = (x.repeat_interleave(q.shape[1] // k.shape[1], 1) for x in (k, v))
    scale = q.shape[-1] ** -0.5 if scale is None else scale
    scores = Round.apply(q @ k.mT, q.dtype, rounding) * scale
    ranges = [torch.arange(n, device=q.device) for n in scores.shape]
    position = torch.meshgrid(*ranges, indexing="ij")
    if score_mod:
        scores = score_mod(scores, *position)
    if mask_mod:
        scores = scores.masked_fill(~mask_mod(*position), -math.inf)
    if sinks is not None:
        scores = torch.cat([scores, sinks[:, None, None].expand(*scores.shape[:-1], 1)], -1)
    is_empty = scores.isneginf().all(-1, keepdim=True)
    scores = scores.masked_fill(is_empty, 0)
    weights = scores.softmax(-1).masked_fill(is_empty, 0)[..., : k.shape[2]] * weight
    output = Round.apply(weights, rounding, rounding) @ v
    return output, scores.logsumexp(-1).masked_fill(is_empty[..., 0], -math.inf)


def differentiate(function, qkv, gradients):
    qkv = [x.detach().requires_grad_() for x in qkv]
    results = function(*qkv)
    results = results[: len(gradients)] if isinstance(results, tuple) else [results]
    return torch.autograd.grad(results, qkv, gradients, materialize_grads=True)


def check(attend, qkv, gradients=None, factors=(2, 2, 2), **variant):
    """`attend` takes `qkv` and gives what `attend_densely` does. Returns its gradients."""
    q, _, v = qkv
    if gradients is None:
        gradients = draw(q.device, (1,), (*q.shape[:3], v.shape[3]), dtype=q.dtype)[1:]
    actual = differentiate(attend, qkv, gradients)
    exact, plain = (
        differentiate(
            lambda *x, rounding=rounding: attend_densely(*x, rounding, **variant),
            [x.nan_to_num().to(precision) for x in qkv],
            [x.nan_to_num().to(precision) for x in gradients],
        )
        for precision, rounding in ((torch.float64, torch.float64), (torch.float32, q.dtype))
    )
    for name, factor, ours, wanted, rounded in zip(
        "QKV", factors, actual, exact, plain, strict=True
    ):
        assert ours.isfinite().all(), name
        allowed = factor * largest(rounded.to(q.dtype) - wanted)
        # Where dP and δ cancel, their f32 roundings are all that is left.
        allowed += torch.finfo(q.dtype).eps / 2 * largest(wanted) + 2e-5
        assert largest(ours - wanted) <= allowed, name
    return actual


def heads_first(function, **settings):
    def attend(*qkv):
        output, lse = function(
            *[x.transpose(1, 2) for x in qkv], return_attn_probs=True, **settings
        )
        return output.transpose(1, 2), lse

    return attend


def draw_qkv(device, batch, heads, lengths, sizes, dtype=torch.bfloat16):
    shapes = [(batch, heads[i], lengths[i], sizes[j]) for i, j in ((0, 0), (1, 0), (1, 1))]
    return draw(device, *shapes, dtype=dtype)


def within(left, right, shift=0):
    return lambda b, h, i, j: (j >= i + shift - left) & (j <= i + shift + right)
