"""The attention functions under PyTorch's compiler, autograd, streams and graphs."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import fa3
import pytest
import torch
from contract import draw
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx


def flash(x):
    return fa3.flash_attn_func(x, x, x, causal=True, window_size=(9, 0), softcap=5.0)


def packed(x):
    offsets = torch.arange(x.shape[0] + 1, device=x.device) * x.shape[1]
    x = x.flatten(0, 1)
    return fa3.flash_attn_varlen_func(x, x, x, offsets, offsets, 0, 0, return_attn_probs=True)[1]


def sdpa(x):
    return fa3.scaled_dot_product_attention(x, x, x, x[..., :1] > -1, scale=0.1)


def flex(x):
    bias, width = x.detach()[:, :, :, 0] * 2, x.shape[2] // 2
    return fa3.flex_attention(
        *(x, x, x, lambda s, b, h, i, j: s + bias[b, h, j]),
        mask_mod=lambda b, h, i, j: i - j < width,
    )


FUNCTIONS = pytest.mark.parametrize("attend", [flash, packed, sdpa, flex])


@FUNCTIONS
def test_compiles_to_one_graph_for_all_sizes(device, attend):
    torch.compiler.reset()
    backend = "inductor" if device == "cuda" else "aot_eager"
    compiled = torch.compile(lambda x: attend(x) + 1, fullgraph=True, backend=backend)
    for number, shape in enumerate([(2, 12, 6, 16), (3, 20, 8, 16), (4, 24, 10, 16)]):
        (x,) = draw(device, shape)
        # The second shape makes the sizes dynamic.
        with torch.compiler.set_stance("fail_on_recompile" if number == 2 else "default"):
            assert torch.equal(compiled(x), attend(x) + 1)


def test_each_function_has_its_own_limit_of_recompilations():
    torch.compiler.reset()
    (x,) = draw("cpu", (1, 4, 2, 16))
    with torch._dynamo.config.patch(recompile_limit=1):
        for attend in (fa3.flash_attn_func, fa3.scaled_dot_product_attention):
            compiled = torch.compile(attend, fullgraph=True, backend="eager")
            assert torch.equal(compiled(x, x, x), attend(x, x, x))


@FUNCTIONS
@pytest.mark.parametrize("transform", [torch.func.vmap, torch.func.grad, torch.func.functionalize])
def test_a_transform_of_functions_is_refused(attend, transform):
    (x,) = draw("cpu", (1, 2, 12, 6, 16))
    with pytest.raises(NotImplementedError, match=r"torch\.func"):
        transform(attend)(x if transform is torch.func.vmap else x[0])


@FUNCTIONS
def test_a_tracer_sees_the_op(attend):
    (x,) = draw("cpu", (2, 12, 6, 16))
    graph = make_fx(attend)(x)
    assert "fa3.attention" in graph.code
    # Inductor copies the arguments into a comment, which a line break would end.
    assert "\\n" not in graph.code
    assert torch.equal(graph(2 * x), attend(2 * x))
    described, real = attend(x.to("meta")), attend(x)
    assert (described.shape, described.stride()) == (real.shape, real.stride())


def differentiate(function, x):
    x = x.detach().requires_grad_()
    return torch.autograd.grad(function(x).square().sum(), x)[0]


@FUNCTIONS
def test_gradients_compile(device, attend):
    torch.compiler.reset()
    backend = "inductor" if device == "cuda" else "aot_eager"
    (x,) = draw(device, (2, 12, 6, 16))
    expected = differentiate(attend, x)
    assert expected.any()
    compiled = torch.compile(attend, fullgraph=True, backend=backend)
    torch.testing.assert_close(differentiate(compiled, x), expected, atol=0.1, rtol=0.05)


def test_a_graph_that_was_traced_without_gradients_has_them():
    (x,) = draw("cpu", (2, 12, 6, 16))
    assert torch.equal(differentiate(make_fx(flash)(x), x), differentiate(flash, x))


def test_other_derivatives_raise():
    (x,) = draw("cpu", (2, 12, 6, 16))
    (gradient,) = torch.autograd.grad(flash(x.requires_grad_()).sum(), x, create_graph=True)
    with pytest.raises(NotImplementedError, match="no second derivatives"):
        gradient.sum().backward()
    with pytest.raises(NotImplementedError, match="no forward-mode derivatives"):
        torch.func.jvp(flash, (x.detach(),), (x.detach(),))
    output = fa3.flash_attn_with_kvcache(x, x, x, page_table=torch.tensor([[1], [0]]))
    with pytest.raises(NotImplementedError, match="no gradients with a page_table"):
        output.sum().backward()


def test_a_number_s_gradient_raises():
    (x,) = draw("cpu", (1, 8, 2, 16))
    number = torch.nn.Parameter(torch.tensor(0.3))
    for name in ("softmax_scale", "softcap"):
        with pytest.raises(TypeError, match=f"{name} would get no gradient"):
            fa3.flash_attn_func(x, x, x, **{name: number})
        with torch.no_grad():
            assert fa3.flash_attn_func(x, x, x, **{name: number}).isfinite().all()


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_score_s_own_backward_raises(is_compiled):
    class RoundStraightThrough(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            return x.round()

        @staticmethod
        def backward(ctx, gradient):
            return gradient

    def attend(x, rounding=RoundStraightThrough.apply):
        return fa3.flex_attention(x, x, x, lambda s, *_: rounding(s * 2))

    (x,) = draw("cpu", (1, 2, 8, 16))
    run = torch.compile(attend, backend="aot_eager") if is_compiled else attend
    assert torch.equal(run(x), attend(x, torch.round))
    with pytest.raises(RuntimeError, match=r"backward of a torch\.autograd\.Function"):
        run(x.requires_grad_()).sum().backward()


def test_merging_has_no_forward_mode():
    outputs, lses = draw("cpu", (2, 1, 5, 2, 16), (2, 1, 2, 5), dtype=torch.float32)
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="no forward-mode"):
        fa3.merge_attention(forward_ad.make_dual(outputs, outputs), lses)


def test_no_thread_outlives_a_call():
    """One that still holds a tensor when Python exits aborts the process."""
    (x,) = draw("cpu", (1, 8, 2, 16))
    for _ in range(20):
        fa3.flash_attn_func(x, x, x)
        assert "fa3 compiler" not in [thread.name for thread in threading.enumerate()]


def test_a_tensor_that_changes_before_the_backward_pass_is_noticed():
    x, bias = draw("cpu", (1, 2, 8, 16), (8, 8))
    output = fa3.scaled_dot_product_attention(x.requires_grad_(), x, x, bias)
    bias.add_(1)
    with pytest.raises(RuntimeError, match="inplace operation"):
        output.sum().backward()


def test_threads(device):
    def work(x):
        if device == "cpu":
            return packed(x)
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda.current_stream().wait_stream(torch.cuda.default_stream())
            return [packed(x) for _ in range(50)][-1].cpu()

    inputs = draw(device, *[(2, 40, 2, 16)] * 4)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, inputs))
    for x, result in zip(inputs, results, strict=True):
        assert torch.equal(result, packed(x).cpu())


@pytest.mark.gpu
@FUNCTIONS
def test_graph_replay(attend):
    x, other = draw("cuda", *[(2, 200, 6, 64)] * 2)
    attend(x)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        output = attend(x)
    x.copy_(other)
    graph.replay()
    assert torch.equal(output, attend(other))


@pytest.mark.parametrize("imports", ["triton, fa3", "fa3, triton"])
def test_lives_beside_triton_s_llvm(imports):
    pytest.importorskip("triton")
    script = f"""import {imports}, torch
context = triton._C.libtriton.ir.context()
triton._C.libtriton.ir.load_dialects(context)
triton._C.libtriton.llvm.init_targets()
x = torch.ones(1, 4, 1, 16).half()
with fa3.record_kernels() as kernels:
    assert torch.equal(fa3.flash_attn_func(x, x, x), x)
assert "wgmma" in kernels[0].ptx
"""
    subprocess.run([sys.executable, "-c", script], check=True)
