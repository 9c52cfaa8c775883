"""`register_with_pytorch`: code that knows only PyTorch runs on fa3."""

import copy
import warnings

import fa3
import pytest
import torch
from contract import draw
from torch.nn import attention
from torch.nn.attention.varlen import varlen_attn
from torch.nn.functional import scaled_dot_product_attention as sdpa

pytestmark = pytest.mark.filterwarnings("error:fa3 leaves")


@pytest.fixture(autouse=True)
def registered(device):
    fa3.register_with_pytorch(device)
    yield
    attention.restore_flash_attention_impl(_raise_warn=False)


def check_training(model, x, calls, **keywords):
    """Compares f16 on fa3 with f32 on PyTorch's own attention."""
    ours = copy.deepcopy(model).half()
    with fa3.record_kernels() as kernels:
        ours(x.half(), **keywords).float().sin().sum().backward()
    assert len(kernels) == 2 * calls
    attention.restore_flash_attention_impl()
    model(x, **keywords).sin().sum().backward()
    found, expected = [torch.cat([p.grad.flatten() for p in m.parameters()]) for m in (ours, model)]
    assert (found - expected).norm() < 0.01 * expected.norm()


@pytest.mark.parametrize("is_padded", [False, True])
def test_transformer_encoder(device, is_padded):
    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(32, 2, 16, dropout=0, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 2).to(device)
    padding = torch.arange(11, device=device) >= torch.tensor([[11], [6]], device=device)
    x = torch.randn(2, 11, 32, device=device)
    check_training(model, x, 2, src_key_padding_mask=padding if is_padded else None)


def test_timm_vit(device):
    timm = pytest.importorskip("timm")
    torch.manual_seed(0)
    model = timm.create_model("vit_tiny_patch16_224", img_size=48, depth=2).to(device)
    check_training(model, torch.randn(2, 3, 48, 48, device=device), 2)


def test_dropout_under_autocast(device):
    (x,) = draw(device, (1, 2, 9, 16), dtype=torch.float32)
    outputs = []
    for function in (sdpa, fa3.scaled_dot_product_attention):
        torch.manual_seed(0)
        with torch.autocast(device, torch.bfloat16):
            outputs.append(function(x, x, x, dropout_p=0.5))
    assert torch.equal(*outputs)


def test_varlen(device):
    qkv = [x.requires_grad_() for x in draw(device, *[(20, 2, 16)] * 3)]
    offsets = torch.tensor([0, 7, 20], dtype=torch.int32, device=device)
    results = []
    for function in (varlen_attn, fa3.flash_attn_varlen_func):
        output = function(*qkv, offsets, offsets, 13, 13, window_size=(3, 0))
        results.append([output, *torch.autograd.grad(output, qkv, qkv[0].detach())])
    assert all(torch.equal(x, y) for x, y in zip(*results, strict=True))


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
@pytest.mark.parametrize("is_compiled", [False, True])
def test_modes(device, mode, is_compiled):
    def attend(x):
        return sdpa(x, x, x, is_causal=True, scale=0.3)

    torch.compiler.reset()
    if is_compiled:
        attend = torch.compile(attend, fullgraph=True, dynamic=True, backend="aot_eager")
    with mode(), fa3.record_kernels() as kernels:
        x = draw(device, (3, 2, 9, 16))[0].requires_grad_(mode is torch.enable_grad)
        output = attend(x)
    assert len(kernels) == 1
    assert torch.equal(output, fa3.scaled_dot_product_attention(x, x, x, None, 0, True, scale=0.3))


def test_what_it_cannot_take_goes_to_pytorch_with_one_warning(device):
    inputs = [*draw(device, (1, 2, 9, 16), dtype=torch.float32), *draw(device, (1, 1, 4, 1024))]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with pytest.raises(RuntimeError):
            sdpa(inputs[0], inputs[0][..., :8], inputs[0])
        caught.clear()
        outputs = [sdpa(x.requires_grad_(), x, x) for x in inputs]
    (warning,) = caught
    assert "are torch.float32" in str(warning.message)
    attention.restore_flash_attention_impl()
    for x, output in zip(inputs, outputs, strict=True):
        assert output.requires_grad
        assert torch.equal(output, sdpa(x, x, x))


def test_a_head_that_is_too_wide_for_gradients(device):
    x = draw(device, (1, 1, 9, 576))[0].requires_grad_()
    with pytest.warns(UserWarning, match="gradients take head sizes up to 512"):
        output = sdpa(x, x, x[..., :64])
    assert torch.autograd.grad(output.sum(), x)[0].isfinite().all()


@pytest.mark.gpu
@pytest.mark.parametrize("device", ["cuda"])
def test_a_flash_op_that_it_cannot_take(device):
    x = draw(device, (1, 9, 2, 16))[0].requires_grad_()
    with pytest.warns(UserWarning, match="dropout"):
        results = torch.ops.aten._flash_attention_forward(
            x, x, x, None, None, 9, 9, 0.5, False, False
        )
    assert torch.autograd.grad(results[0].sum(), x)[0].isfinite().all()


def test_it_can_be_overruled_and_undone(device):
    (x,) = draw(device, (1, 2, 9, 16))
    assert attention.current_flash_attention_impl() == "fa3"
    assert "fa3" in torch.compiler.config.cache_key_tag
    with fa3.record_kernels() as kernels:
        with attention.sdpa_kernel(attention.SDPBackend.MATH):
            sdpa(x, x, x)
        attention.restore_flash_attention_impl()
        sdpa(x, x, x)
        assert not kernels
        assert "fa3" not in torch.compiler.config.cache_key_tag
        attention.activate_flash_attention_impl("fa3")
        sdpa(x, x, x)
    assert len(kernels) == 1
