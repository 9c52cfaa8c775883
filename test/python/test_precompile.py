"""Compiling a run's kernels before it starts."""

import contextvars
import os
import stat
import threading

import fa3
import pytest
import torch
from fa3._functions import call, merge
from fa3._runtime import native


def forget_programs():
    call._get_program.cache_clear()
    merge._get_program.cache_clear()


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.setenv("FA3_CACHE_DIR", str(tmp_path / "filled"))
    forget_programs()
    return tmp_path / "filled"


@pytest.fixture
def compilers(monkeypatch):
    """The thread of each request to compile."""
    threads, request = [], native.request

    def note(function, *arguments):
        if function is not native.library.fa3PythonInterpretCall:
            threads.append(threading.current_thread())
        return request(function, *arguments)

    monkeypatch.setattr(native, "request", note)
    return threads


def train(device, length):
    x = torch.ones(1, length, 1, 16, dtype=torch.float16, device=device, requires_grad=True)
    results = fa3.flash_attn_func(x, x, x, num_splits=1, return_attn_probs=True)
    output, _ = fa3.merge_attention(*[[x, x] for x in results])
    output.sum().backward()
    return output


def test_a_cache_filled_from_meta_tensors_serves_another_user(
    device, directory, compilers, monkeypatch
):
    umask = os.umask(0o022)
    try:
        assert fa3.precompile(lambda: train("meta", 2), threads=2) >= 4
    finally:
        os.umask(umask)
    assert len(set(compilers) - {threading.main_thread()}) == 2
    before = {x: x.stat() for x in directory.iterdir()}
    assert all(x.st_mode & stat.S_IROTH for x in before.values())

    monkeypatch.setenv("FA3_CACHE_SHARED", str(directory))
    monkeypatch.setenv("FA3_CACHE_DIR", str(directory.with_name("own")))
    forget_programs()
    compilers.clear()
    with fa3.record_kernels() as kernels:
        assert (train(device, 70) == 1).all()
    assert all(x.ptx for x in kernels)
    assert not compilers
    assert {x: x.stat().st_mtime_ns for x in directory.iterdir()} == {
        x: status.st_mtime_ns for x, status in before.items()
    }


def test_a_dry_run_appends_nothing_and_then_ends(device, compilers):
    x = torch.ones(1, 1, 1, 16, dtype=torch.float16, device=device)
    caches = x.new_zeros(2, 1, 8, 1, 16)

    def decode():
        return fa3.flash_attn_with_kvcache(x, *caches, x, x, cache_seqlens=0, num_splits=1)

    fa3.precompile(decode)
    assert not caches.any()
    compilers.clear()
    assert torch.equal(decode(), x)
    assert not compilers

    with pytest.raises(ZeroDivisionError):
        fa3.precompile(lambda: 1 / 0)
    assert torch.equal(decode(), x)


def test_a_context_that_was_copied_does_not_stay_dry():
    x, contexts = torch.ones(1, 1, 1, 16, dtype=torch.float16), []
    fa3.precompile(lambda: contexts.append(contextvars.copy_context()))
    assert torch.equal(contexts[0].run(fa3.flash_attn_func, x, x, x), x)


def test_meta_tensors_take_the_program_that_appends(compilers):
    def decode(device):
        x = torch.ones(1, 1, 1, 16, dtype=torch.float16, device=device)
        caches = x.new_zeros(2, 1, 8, 1, 16)
        return fa3.flash_attn_with_kvcache(x, *caches, x, x, cache_seqlens=0, num_splits=1)

    fa3.precompile(lambda: decode("meta"))
    compilers.clear()
    assert (decode("cpu") == 1).all()
    assert not compilers


@pytest.mark.gpu
def test_a_graph_that_is_captured_in_a_dry_run_attends():
    x = torch.ones(1, 1, 1, 16, dtype=torch.float16, device="cuda")
    graph, out = torch.cuda.CUDAGraph(), torch.zeros_like(x)

    def capture():
        with torch.cuda.graph(graph):
            fa3.flash_attn_func(x, x, x, out=out)

    fa3.precompile(capture)
    graph.replay()
    assert torch.equal(out, x)
