"""Skips the tests marked `gpu` where there is no Hopper."""

import pytest
import torch
from fa3._functions import call

pytest.register_assert_rewrite("contract", "gradient_contract")


def pytest_configure(config):
    config.addinivalue_line("markers", "gpu: needs a Hopper GPU")


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    """Runs a test on the interpreter, and on the GPU."""
    return request.param


@pytest.fixture
def add_options(monkeypatch):
    """Gives a function that adds pipeline options to the test's later calls."""

    def add(options):
        get = call._get_program
        monkeypatch.setattr(call, "_get_program", lambda x, *rest: get(f"{x} {options}", *rest))

    return add


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not (
        torch.cuda.is_available() and torch.cuda.get_device_capability() == (9, 0)
    ):
        pytest.skip("needs a Hopper GPU")


@pytest.fixture(autouse=True)
def free_gpu_memory():
    """Tests that run side by side would otherwise each keep the most that they have used."""
    yield
    torch.cuda.empty_cache()


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """Keeps the tests' kernels out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FA3_CACHE_DIR", str(tmp_path_factory.mktemp("kernels")))
        yield
