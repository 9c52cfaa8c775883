"""DTensors and context parallelism, against the same call on whole tensors.

Each rank runs this file as a script: two over gloo on the interpreter, or one on a GPU.
"""

import functools
import json
import os
import subprocess
import sys
import traceback
from pathlib import Path

import fa3
import pytest
import torch
import torch.distributed as dist
from contract import draw
from fa3._functions import hugging_face
from torch.distributed.tensor import Replicate, Shard, distribute_tensor, init_device_mesh
from torch.distributed.tensor.debug import CommDebugMode
from torch.distributed.tensor.experimental import _attention, context_parallel
from torch.nn.attention.flex_attention import create_block_mask

sdpa = fa3.scaled_dot_product_attention
CHECKS = {}


def on_each_rank(check):
    CHECKS[check.__name__] = check
    return check


def differentiate(attend, qkv, d_output):
    """Returns the results, and then the gradients."""
    qkv = [x.detach().requires_grad_() for x in qkv]
    results = attend(*qkv)
    results = results if isinstance(results, tuple) else (results,)
    return *results, *torch.autograd.grad(results[0], qkv, d_output)


def assert_close(actual, expected):
    for ours, wanted in zip(actual, expected, strict=True):
        torch.testing.assert_close(ours, wanted, atol=4e-3 * wanted.abs().max().item(), rtol=0)


def draw_call(mesh, q_shape, kv_shape=None):
    shapes = q_shape, *[kv_shape or q_shape] * 2, q_shape
    *qkv, d_output = draw(mesh.device_type, *shapes, dtype=torch.float16)
    return qkv, d_output


def compare(mesh, attend, placements, *shapes, is_local=True, whole=None):
    """`placements` are those of the query, and of the key and value."""
    qkv, d_output = draw_call(mesh, *shapes)
    own = placements[0], placements[-1], placements[-1], placements[0]
    *shards, d_shard = [
        distribute_tensor(x, mesh, [p]) for x, p in zip((*qkv, d_output), own, strict=True)
    ]
    with torch.no_grad(), CommDebugMode() as communication:
        (whole or attend)(*shards)
    assert (communication.get_total_counts() == 0) == (is_local or mesh.size() == 1)
    actual = differentiate(attend, shards, d_shard)
    assert_close([x.full_tensor() for x in actual], differentiate(whole or attend, qkv, d_output))


@on_each_rank
def sharded_by_batch_or_head(mesh):
    def attend(*qkv):
        return sdpa(*qkv, is_causal=True, enable_gqa=True)

    for placement in (Shard(0), Shard(1), Replicate()):
        compare(mesh, attend, [placement], (2, 4, 9, 16), (2, 2, 9, 16))
    compare(mesh, attend, [Shard(1), Replicate()], (2, 4, 9, 16), (2, 1, 9, 16))
    compare(mesh, attend, [Shard(0), Replicate()], (2, 4, 9, 16), (1, 2, 9, 16))
    compiled = torch.compile(
        lambda *qkv: attend(*[x * 1 for x in qkv]), fullgraph=True, backend="aot_eager"
    )
    compare(mesh, compiled, [Shard(1)], (2, 4, 9, 16), (2, 2, 9, 16), whole=attend)


@on_each_rank
def other_shards_are_gathered(mesh):
    def attend(*qkv):
        return sdpa(*qkv, is_causal=True, enable_gqa=True)

    compare(mesh, attend, [Shard(2)], (2, 2, 10, 16), is_local=False)
    compare(mesh, attend, [Shard(1)], (1, 6, 9, 16), (1, 3, 9, 16), is_local=False)


@on_each_rank
def masks_follow_the_shards(mesh):
    qkv, _ = draw_call(mesh, (2, 2, 9, 16))
    (bias,) = draw(mesh.device_type, (2, 2, 9, 9), dtype=torch.float16)
    for dim in (0, 1):
        shards = [distribute_tensor(x, mesh, [Shard(dim)]) for x in qkv]
        for mask in (bias, bias[0], bias[:, :1]):
            forms = [distribute_tensor(mask, mesh, [p]) for p in (Replicate(), Shard(0))]
            for given in (mask, *forms):
                assert_close([sdpa(*shards, given).full_tensor()], [sdpa(*qkv, mask)])
    compiled = torch.compile(sdpa, fullgraph=True, backend="aot_eager")
    assert_close([compiled(*shards, forms[0]).full_tensor()], [sdpa(*qkv, mask)])


@on_each_rank
def flash_functions(mesh):
    def dense(*qkv):
        return fa3.flash_attn_func(*qkv, window_size=(3, 0), return_attn_probs=True)

    def packed(*qkv):
        offsets = torch.tensor([0, 4, 10], device=mesh.device_type)
        return fa3.flash_attn_varlen_func(*qkv, offsets, offsets, 6, 6, return_attn_probs=True)

    compare(mesh, dense, [Shard(0)], (2, 9, 2, 16))
    compare(mesh, dense, [Shard(2)], (2, 9, 2, 16))
    compare(mesh, packed, [Shard(1)], (10, 2, 16))
    compare(mesh, packed, [Shard(0)], (10, 2, 16), is_local=False)


@on_each_rank
def mods_see_whole_positions(mesh):
    slopes = torch.tensor([[0.1, 0.5], [-0.3, 0.2]], device=mesh.device_type)
    blocks = create_block_mask(
        lambda b, h, i, j: j < 30 + 64 * h + 10 * b, 2, 2, 128, 128, mesh.device_type, 64
    )

    def attend(*qkv, table=slopes):
        return fa3.flex_attention(
            *qkv, lambda s, b, h, i, j: s + table[b, h] * (j % 5), blocks, return_lse=True
        )

    compare(mesh, attend, [Shard(0)], (2, 2, 128, 16))
    with_shards = functools.partial(attend, table=distribute_tensor(slopes, mesh, [Shard(0)]))
    compare(mesh, with_shards, [Shard(1)], (2, 2, 128, 16), whole=attend)


@on_each_rank
def parameters_get_the_whole_gradient(mesh):
    qkv, d_output = draw_call(mesh, (2, 2, 9, 16))
    (bias,) = draw(mesh.device_type, (2, 2, 9, 9), dtype=torch.float16)

    def with_table(q, k, v, table):
        return fa3.flex_attention(q, k, v, lambda s, b, h, i, j: s + table[h, (i - j) % 9])

    def with_sinks(q, k, v, sinks):
        layer = torch.nn.Module()
        return hugging_face._attend(layer, q, k, v, None, s_aux=sinks)[0].transpose(1, 2)

    biases = [(sdpa, x) for x in (bias, bias[0], bias[0, 0])]
    for attend, x in (*biases, (with_table, bias[0, 0]), (with_sinks, bias[0, 0, 0, :2])):
        expected = differentiate(attend, [*qkv, x], d_output)[-1]
        for placement in (Shard(0), Shard(1), Replicate()):
            *shards, d_shard = [distribute_tensor(y, mesh, [placement]) for y in (*qkv, d_output)]
            assert_close(differentiate(attend, [*shards, x], d_shard)[-1:], [expected])
            for own in (Replicate(), Shard(0)):
                given = distribute_tensor(x, mesh, [own])
                actual = differentiate(attend, [*shards, given], d_shard)[-1]
                assert_close([actual.full_tensor()], [expected])


@on_each_rank
def mistakes(mesh):
    (x, _, _), _ = draw_call(mesh, (2, 2, 8, 16))
    shard = distribute_tensor(x, mesh, [Shard(0)])
    with pytest.raises(TypeError, match="DTensors on one mesh"):
        sdpa(shard, x, x)
    with pytest.raises(TypeError, match="if the query is one too"):
        fa3.flex_attention(x, x, x, lambda s, b, h, i, j: s + shard[b, h, i, 0])
    with pytest.raises(NotImplementedError, match="append to a DTensor"):
        fa3.flash_attn_with_kvcache(shard, shard, shard, shard, shard, cache_seqlens=0)
    with pytest.raises(NotImplementedError, match="dropout_p must be 0"):
        sdpa(shard, shard, shard, dropout_p=0.1)
    part = x.clone()
    with context_parallel(mesh, buffers=[part], buffer_seq_dims=[2]):
        with pytest.raises(NotImplementedError, match="dropout_p must be 0"):
            sdpa(part, part, part, dropout_p=0.1, is_causal=True)
        with pytest.raises(NotImplementedError, match="no attn_mask"):
            sdpa(part, part, part, part[..., :1], is_causal=True)
        with pytest.raises(NotImplementedError, match="Transformers under context_parallel"):
            hugging_face._attend(torch.nn.Module(), part, part, part, None)
        shard = distribute_tensor(x, mesh, [Shard(2)])
        with pytest.raises(NotImplementedError, match="runs context parallel"):
            fa3.flex_attention(shard, shard, shard)


def compare_ring(mesh, attend, is_causal, is_balanced):
    _attention._cp_options.enable_load_balance = is_balanced
    qkv, d_output = draw_call(mesh, (2, 4, 24, 16), (2, 2, 24, 16))
    settings = {"is_causal": is_causal, "scale": 0.3, "enable_gqa": True}
    expected = differentiate(lambda *x: attend(*x, **settings), qkv, d_output)
    with context_parallel(mesh, buffers=[*qkv, d_output], buffer_seq_dims=[2] * 4):
        assert d_output.shape[2] == 24 // mesh.size()
        actual = differentiate(lambda *x: attend(*x, **settings), qkv, d_output)
    assert_close(_attention.context_parallel_unshard(mesh, list(actual), [2] * 4), expected)


@on_each_rank
def context_parallel_sees_all_keys(mesh):
    for is_causal, is_balanced in ((False, False), (True, False), (True, True)):
        compare_ring(mesh, sdpa, is_causal, is_balanced)
    # What was compiled outside the context must not serve inside it.
    compare_ring(mesh, torch.compile(sdpa, backend="aot_eager"), True, True)


@on_each_rank
def context_parallel_in_pytorch_s_place(mesh):
    """The context then wraps fa3's function, and hands it DTensors."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.nn.functional, "scaled_dot_product_attention", sdpa)

        def attend(*qkv, **settings):
            return torch.nn.functional.scaled_dot_product_attention(*qkv, **settings)

        compare_ring(mesh, attend, True, True)


def run_rank(device, directory, rank, ranks):
    store = dist.FileStore(f"{directory}/store", ranks)
    backend = "nccl" if device == "cuda" else "gloo"
    dist.init_process_group(backend, store=store, rank=rank, world_size=ranks)
    mesh, errors = init_device_mesh(device, (ranks,)), {}
    for name, check in CHECKS.items():
        try:
            check(mesh)
        except (Exception, pytest.fail.Exception):
            errors[name] = traceback.format_exc()
    Path(directory, f"{rank}.json").write_text(json.dumps(errors))
    dist.destroy_process_group()


def test_all_ranks(device, tmp_path):
    ranks = 1 if device == "cuda" else 2
    processes = [
        subprocess.Popen(
            [sys.executable, __file__, device, tmp_path, str(rank), str(ranks)],
            env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        )
        for rank in range(ranks)
    ]
    try:
        assert [process.wait(600) for process in processes] == [0] * ranks
    finally:
        for process in processes:
            process.kill()
    for rank in range(ranks):
        errors = json.loads((tmp_path / f"{rank}.json").read_text())
        assert not errors, "\n".join(errors.values())


if __name__ == "__main__":
    run_rank(*sys.argv[1:3], *map(int, sys.argv[3:]))
