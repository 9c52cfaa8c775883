"""The disk cache."""

import multiprocessing
import os

import fa3
import pytest
import torch
from fa3._functions.variant import Variant
from fa3._runtime import disk_cache, native
from fa3._runtime.source import Source


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.setenv("FA3_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def is_stored(key):
    return disk_cache.fetch(key, lambda: b"made again") != b"made again"


def test_a_kernel_is_keyed_on_its_variant_and_the_compiler(monkeypatch):
    compiled, request = [], native.request
    monkeypatch.setattr(native, "request", lambda *x: compiled.append(x) or request(*x))
    plain = Source(Variant(("f16",) * 3, 16, 16).text(), is_cached=True)
    with_lse = plain._replace(text=Variant(("f16",) * 3, 16, 16, has_lse=True).text())
    for source in [plain, with_lse, plain.adding("block-n=16")] * 2:
        source.compile_kernel(0)
    assert len(compiled) == 3
    assert plain.read_image(0) != plain.read_image(1)
    assert len(compiled) == 4
    monkeypatch.setattr(native, "read_build_id", lambda: "another build")
    plain.compile_kernel(0)
    assert len(compiled) == 5


def test_lengths_and_batch_sizes_share_a_kernel():
    with fa3.record_kernels() as kernels:
        for batch, length in [(1, 4), (2, 9)]:
            x = torch.ones(batch, length, batch, 16).half()
            fa3.flash_attn_func(x, x, x, window_size=(length, 0))
    assert kernels[0].ir == kernels[1].ir


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: b"",
        lambda entry: entry[:-1],
        lambda entry: entry[:-1] + b"?",
        lambda entry: entry.replace(b"version 1", b"version 2"),
    ],
)
def test_a_damaged_entry_is_replaced(directory, damage):
    disk_cache.fetch("key", lambda: b"first")
    (path,) = directory.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert disk_cache.fetch("key", lambda: b"second") == b"second"
    assert disk_cache.fetch("key", lambda: b"third") == b"second"


def test_a_directory_that_cannot_be_written(directory):
    # Permissions would not stop root.
    directory.write_text("a file")
    assert disk_cache.fetch("key", lambda: b"made") == b"made"


def test_the_entries_used_longest_ago_go_first(directory, monkeypatch):
    monkeypatch.setenv("FA3_CACHE_MB", "1")
    directory.mkdir()
    (directory / "notes.txt").write_bytes(bytes(2**21))
    for key in "abc":
        disk_cache.fetch(key, lambda: bytes(300_000))
        for path in directory.iterdir():
            os.utime(path, (0, path.stat().st_mtime - 10))
    assert is_stored("a")
    disk_cache.fetch("d", lambda: bytes(300_000))
    assert [is_stored(key) for key in "acdb"] == [True, True, True, False]
    assert (directory / "notes.txt").exists()


def test_a_limit_of_zero_turns_it_off(directory, monkeypatch):
    monkeypatch.setenv("FA3_CACHE_MB", "0")
    disk_cache.fetch("key", lambda: b"made")
    assert not directory.exists()


def churn(worker):
    contents = [bytes([(worker + step) % 7]) * 200_000 for step in range(60)]
    return all(disk_cache.fetch(str(x[0]), lambda x=x: x) == x for x in contents)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_processes_share_it_while_evicting(monkeypatch):
    monkeypatch.setenv("FA3_CACHE_MB", "1")
    with multiprocessing.get_context("fork").Pool(4) as pool:
        assert all(pool.map(churn, range(4)))
