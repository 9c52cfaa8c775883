"""What the benchmark times, in suites."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import fa3
import peers
import torch
from fa3._runtime.timing import Attend

VARIANTS = Path(__file__).parents[2] / "examples" / "variants"
DTYPES = {"bf16": torch.bfloat16, "f16": torch.float16}
TOKENS, WIDTH, L2_BYTES = 16384, 2048, 50 * 2**20
HEAD_SIZES, LENGTHS, SUSTAINED_LENGTH = (64, 128, 256), (1024, 2048, 4096, 8192, 16384), 8192


@dataclass
class Case:
    name: str
    input_sets: list[list[torch.Tensor]]
    visible_scores: float = 0
    """Of all sequences and heads, or 0 to count calls."""
    ours: Callable[[str], Attend] | None = None
    """Takes the pipeline's options."""
    theirs: dict[str, Callable[[], Attend]] = field(default_factory=dict)
    score_mod: Any = None
    mask_mod: Any = None
    """These two define the result, in FlexAttention's convention."""
    sustained: bool = False
    settings: tuple[str, ...] = ()
    """Options to time beside the defaults."""

    calls: dict[str, Attend] = field(default_factory=dict)
    """Of the package's functions, which choose their own options."""
    gigabytes: float | None = None
    """Of K and V, where reading those is the work."""

    @property
    def unit(self) -> str:
        return "GB/s" if self.gigabytes else "TFLOP/s" if self.visible_scores else "calls/s"

    @property
    def work(self) -> float:
        if self.gigabytes:
            return self.gigabytes
        return float(4 * self.visible_scores * self.input_sets[0][0].shape[-1] / 1e12) or 1

    def measure_error(self, output: torch.Tensor) -> float:
        """The relative RMS error against f32, on some rows of the last head and sequence."""
        q, k, v, *_ = self.input_sets[0]
        b, h = (torch.tensor(q.shape[dim] - 1, device="cuda") for dim in (0, 2))
        j = torch.arange(k.shape[1], device="cuda")
        i = torch.arange(0, q.shape[1], q.shape[1] // 1000 + 1, device="cuda")[:, None]
        scores = q[-1, i[:, 0], -1].float() @ k[-1, :, -1].float().T / math.sqrt(q.shape[-1])
        if self.score_mod:
            scores = self.score_mod(scores, b, h, i, j)
        if self.mask_mod:
            scores = scores.masked_fill(~self.mask_mod(b, h, i, j), -math.inf)
        exact = scores.softmax(-1) @ v[-1, :, -1].float()
        return float((output[-1, i[:, 0], -1] - exact).norm() / exact.norm())


compile_once = functools.cache(lambda text, options: fa3.compile(text, options=options))


def draw_inputs(
    batch: int, length: int, heads: tuple[int, int], head_size: int, dtype: str = "bf16"
) -> list[list[torch.Tensor]]:
    """Returns so many sets of Q, K and V that no call finds its own in the L2 cache."""
    shapes = [(batch, length, count, head_size) for count in (heads[0], heads[1], heads[1])]
    sets = math.ceil(2 * L2_BYTES / sum(2 * math.prod(shape) for shape in shapes))
    return [
        [torch.randn(shape, dtype=DTYPES[dtype], device="cuda") for shape in shapes]
        for _ in range(sets)
    ]


def plain(name: str, input_sets: list[list[torch.Tensor]], causal: bool) -> Case:
    """Like each peer's, one kernel serves every batch size, length and number of heads."""
    q, k, _ = input_sets[0]
    batch, length, heads, head_size = q.shape
    dtype = next(name for name, dtype in DTYPES.items() if dtype == q.dtype)
    group = [heads // k.shape[2]] if q.shape != k.shape else []
    text = f"""
    !q = tensor<?x?x?x{"?x" * len(group)}{head_size}x{dtype}>
    !kv = tensor<?x?x?x{head_size}x{dtype}>
    func.func @attention(%q: !q, %k: !kv, %v: !kv) -> !q {{
      %o = attn.attention ins(%q, %k, %v : !q, !kv, !kv) outs(%q : !q)
          layout(bshd) scale({head_size**-0.5}) {"causal" if causal else ""}
      return %o : !q
    }}"""

    def ours(options: str) -> Attend:
        function = compile_once(text, options)
        return lambda q, k, v: function(q.unflatten(2, (-1, *group)), k, v).view_as(q)

    theirs: dict[str, Callable[[], Attend]] = {
        peer: functools.partial(peers.plain, peer, causal, length)
        for peer in peers.find_installed()
    }
    visible = batch * heads * length**2 / (1 + causal)
    return Case(name, input_sets, visible, ours, theirs, mask_mod=causal and peers.is_causal)


def on_grid(head_size: int, causal: bool, length: int, dtype: str = "bf16") -> Case:
    heads = WIDTH // head_size
    inputs = draw_inputs(max(TOKENS // length, 1), length, (heads, heads), head_size, dtype)
    return plain(f"D={head_size} {'causal' if causal else 'full'} S={length}", inputs, causal)


def grid() -> Iterator[Case]:
    for head_size, causal, length in itertools.product(HEAD_SIZES, (False, True), LENGTHS):
        case = on_grid(head_size, causal, length)
        case.sustained = length == SUSTAINED_LENGTH
        del case.theirs[peers.EFFICIENT]
        yield case


def beside(case: Case, *names: str) -> Case:
    case.theirs = {name: make for name, make in case.theirs.items() if name in names}
    return case


def f16() -> Iterator[Case]:
    for head_size, causal in itertools.product(HEAD_SIZES, (False, True)):
        yield beside(on_grid(head_size, causal, 4096, "f16"), peers.CUDNN, peers.FLASH3)


def long() -> Iterator[Case]:
    """One call at the longer length outlasts a burst, so only the sustained rates compare."""
    for causal, length in itertools.product((False, True), (2**14, 2**17)):
        case = beside(on_grid(128, causal, length))
        case.sustained = True
        yield case


def ablation() -> Iterator[Case]:
    """Each optional pass switched off in turn, and then FlashAttention-3's published schedule."""
    switches = "guard-softmax lazy-rescale fast-math defer-reductions persist software-pipeline"
    settings = [f"{name}=false" for name in [*switches.split(), "split-loops", "ping-pong"]]
    published = "block-m=128 block-n=128 persist=false lazy-rescale=false"
    for head_size, causal in ((64, True), (128, False), (128, True), (256, True)):
        case = beside(on_grid(head_size, causal, 4096))
        case.settings = (*settings, published) if head_size <= 128 else tuple(settings)
        yield case


def prefill() -> Iterator[Case]:
    for length in (512, 2048, 8192):
        case = plain(f"32/8 heads S={length}", draw_inputs(1, length, (32, 8), 128), causal=True)
        yield beside(case, peers.CUDNN, peers.FLASH3)


def data() -> Iterator[Case]:
    """Scores that move a row's max more or less often."""
    kinds = "normal", "peaked, sink", "peaked", "climbing"
    for head_size, kind in itertools.product((64, 128), kinds):
        case = beside(on_grid(head_size, True, 8192), peers.FLASH3)
        case.name += f" {kind}"
        case.settings = ("guard-softmax=false",)
        q, k, _ = case.input_sets[0]
        if kind.startswith("peaked"):
            q *= 8
        # The first component of a key now adds itself to the key's scores.
        q[..., 0], k[..., 0] = head_size**0.5, 0
        if kind == "peaked, sink":
            k[:, 0] = 0
            k[:, 0, :, 0] = 32
        if kind == "climbing":
            k[..., 0] = torch.arange(8192, device="cuda")[:, None] / 8
        yield case


def scale() -> Iterator[Case]:
    """A scale other than the default is an argument of the kernel."""
    for head_size, causal in itertools.product((64, 128), (False, True)):
        case = beside(on_grid(head_size, causal, 8192))
        # So close to the default, the result is the same within its rounding.
        own = head_size**-0.5 * (1 + 2**-20)
        case.calls["fa3, own scale"] = functools.partial(
            fa3.flash_attn_func, softmax_scale=own, causal=causal
        )
        yield case


def example(name: str, *arguments: Any) -> Callable[[str], Attend]:
    def ours(options: str) -> Attend:
        function = compile_once((VARIANTS / f"{name}.mlir").read_text(), options)
        return lambda q, k, v: function(q, k, v, *arguments)

    return ours


def draw_lengths() -> tuple[torch.Tensor, torch.Tensor]:
    """Returns those of the packed batch, and its offsets on the GPU."""
    lengths = torch.randint(100, 8001, (32,), generator=torch.manual_seed(0))
    return lengths, torch.nn.functional.pad(lengths.cumsum(0), (1, 0)).int().cuda()


def packed() -> Case:
    lengths, offsets = draw_lengths()
    sequences = torch.arange(32).repeat_interleave(lengths).cuda()

    def ours(options: str) -> Attend:
        attend = example("packed", offsets)(options)
        return lambda *inputs: attend(*(x[0] for x in inputs))[None]

    return Case(
        "packed, 100 to 8000",
        draw_inputs(1, len(sequences), (16, 16), 128),
        16 * float((lengths**2).sum()) / 2,
        ours,
        mask_mod=lambda b, h, i, j: (j <= i) & (sequences[i] == sequences[j]),
    )


def variants() -> Iterator[Case]:
    batch, heads, length, window = 2, 16, 8192, 1024
    inputs = draw_inputs(batch, length, (heads, heads), 128)
    positions = torch.arange(length, device="cuda")

    def beside_flex(
        name: str, ours: Callable[[str], Attend], score: Any = None, mask: Any = peers.is_causal
    ) -> Case:
        visible = heads * sum(int(mask(b, 0, positions[:, None], positions).sum()) for b in (0, 1))
        theirs = {peers.FLEX: lambda: peers.flex(peers.list_blocks(mask, length, batch), score)}
        return Case(name, inputs, visible, ours, theirs, score, mask)

    yield beside_flex("soft cap", example("soft-cap"), lambda s, *_: 50 * torch.tanh(s / 50))

    slopes = 2 ** (-8 * torch.arange(1, heads + 1, device="cuda") / heads)
    yield beside_flex(
        "ALiBi", example("alibi", slopes), lambda s, b, h, i, j: s + slopes[h] * (j - i)
    )

    yield beside_flex(
        f"window {window}",
        example("window", window - 1, 0),
        mask=lambda b, h, i, j: (j <= i) & (i - j < window),
    )

    cuts = [torch.randperm(length - 1, generator=torch.manual_seed(b))[:11] + 1 for b in (0, 1)]
    documents = (positions >= torch.stack(cuts).cuda()[..., None]).sum(1).int()

    def within_documents(b: Any, h: Any, i: Any, j: Any) -> Any:
        return (j <= i) & (documents[b, i] == documents[b, j])

    blocks = peers.list_blocks(within_documents, length, batch)
    lists = (
        blocks.kv_num_blocks,
        blocks.kv_indices,
        blocks.full_kv_num_blocks,
        blocks.full_kv_indices,
    )
    yield beside_flex(
        "12 documents", example("documents", documents, *lists), mask=within_documents
    )

    bias = torch.randn(1, heads, length, length, dtype=torch.bfloat16, device="cuda")
    yield beside_flex(
        "bias [1, H, S, S]",
        example("additive-mask", bias),
        lambda s, b, h, i, j: s + bias[0, h, i, j],
    )

    yield packed()
    yield beside(on_grid(128, True, 4096))
