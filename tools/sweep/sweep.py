"""Compares a tiny random model of every type in Transformers under fa3 and under eager attention.

Prints a line for each type to stderr, and then the section of docs/transformers.md to stdout.
Fails if a model gives a wrong result, or an error that does not say to use eager attention.
"""

import argparse
import collections
import concurrent.futures
import functools
import math
import multiprocessing
import os
import re
import sys
import textwrap
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

# Some default configurations name a backbone on the Hub.
os.environ["HF_HUB_OFFLINE"] = "1"

import dummies
import fa3
import tiny
import torch
import transformers
from choices import Run, fix_choices
from dummies import Inputs
from torch import Tensor

MATCHES = "Matches"
MATCHES_ON_TEXT = "Matches on text; no image or sound was found that it takes"
BYPASSES = "Matches, but never reaches fa3"
REFUSED = "Refused with an error that says to use eager"
NOT_RUNNABLE = "Not runnable tiny under eager, so not tested"
NEEDS_MORE = "Needs another package or a download, so not tested"
NO_MODEL = "Has no model with a forward pass of its own"
FAULT = "Wrong result or obscure error"
OUTCOMES = (MATCHES, MATCHES_ON_TEXT, BYPASSES, REFUSED, NOT_RUNNABLE, NEEDS_MORE, NO_MODEL, FAULT)

ADVICE = 'use attn_implementation="eager"'
TOLERANCE, MOST_NOISE, SEEDS = 0.01, 0.03, 3

# With these, eager attention is no reference: it sees future tokens, or averages padding.
LEAKS_WITHOUT_MASK = ("moshi", "moshi_depth", "kyutai_speech_to_text")
READS_LEFT_PADDING = ("minimax_m3_vl", "minimax_m3_vl_text", "qwen2_audio")
# These give BERT a boolean mask, which its eager attention adds to the scores as 0 and 1. So in the
# reference that part runs PyTorch's SDPA.
ADDS_BOOLEAN_MASK = ("grounding-dino", "mm-grounding-dino")


class Result(NamedTuple):
    model_type: str
    outcome: str
    detail: str = ""


class Subject(NamedTuple):
    """A tiny model that runs under eager attention in f32."""

    model: Any
    make_config: Callable[[], Any]
    inputs: Inputs
    is_partial: bool


def _describe(error: Exception) -> str:
    kind = "" if type(error) is LookupError else f"{type(error).__name__}: "
    return kind + " ".join(str(error).split())[:240]


def _place(inputs: Inputs, model: Any) -> Inputs:
    return {
        name: x.half().to(model.device, model.dtype)
        if x.is_floating_point()
        else x.to(model.device)
        for name, x in inputs.items()
    }


def _list_floats(output: Any) -> Iterator[Tensor]:
    if isinstance(output, dict):
        output = [x for name, x in output.items() if not str(name).endswith("attentions")]
    if isinstance(output, (list, tuple)):
        for x in output:
            yield from _list_floats(x)
    elif isinstance(output, Tensor) and output.is_floating_point() and output.numel():
        yield output.float().cpu()


def _forward(inputs: Inputs, model: Any) -> list[Tensor]:
    torch.manual_seed(0)
    outputs = list(_list_floats(model(**_place(inputs, model))))
    if not outputs:
        raise ValueError("the model returns no floats")
    # A padding token may see no key, and then its output is arbitrary.
    masks = {x.shape: x.bool() for name, x in inputs.items() if name.endswith("attention_mask")}
    return [x[masks[x.shape[:2]]] if x.shape[:2] in masks else x for x in outputs]


def _generate(inputs: Inputs, model: Any) -> list[Tensor]:
    """A prefill that is padded on the left, and a decoding step on a fixed token."""
    inputs = {name: x for name, x in inputs.items() if not name.startswith("decoder_")}
    if "input_ids" in inputs and not model.config.is_encoder_decoder:
        shape = inputs["input_ids"].shape
        for name in [name for name, x in inputs.items() if x.shape == shape]:
            inputs[name] = torch.stack([inputs[name][0], inputs[name][1].roll(dummies.PADDING)])
    torch.manual_seed(0)
    output = model.generate(
        **_place(inputs, model),
        max_new_tokens=2,
        do_sample=False,
        disable_compile=True,
        decoder_start_token_id=6,
        prefix_allowed_tokens_fn=lambda *_: [7],
        return_dict_in_generate=True,
        output_logits=True,
    )
    return [torch.stack(output.logits).float().cpu()]


def _find_inputs(model: Any, placeholders: int = 1) -> tuple[Inputs, bool]:
    reasons = []
    for inputs, is_partial in dummies.guess_inputs(model, placeholders):
        try:
            _forward(inputs, model)
            return inputs, is_partial
        except Exception as error:
            reasons.append(_describe(error))
        # Transformers says how many features, or elements of them, it has for the placeholders.
        if placeholders == 1 and (match := re.search(r"features:? (\d+)", reasons[-1])):
            count, width = int(match[1]), model.config.get_text_config().hidden_size
            count = count // width if count % width == 0 and count > width else count
            for guess in (count // dummies.BATCH, count):
                if guess > 1 and not (found := _find_inputs(model, guess))[1]:
                    return found
    raise LookupError(reasons[0] if reasons else "no input is known for its arguments")


def _find_subject(model_type: str, model_class: Any) -> Subject:
    """Stays on the CPU, as a wrong guess can raise an error on a GPU that outlasts the call."""
    reasons, partial = [], None
    for size in tiny.SIZES:
        if partial and size not in tiny.SIZES[:2]:
            break
        make_config = functools.partial(tiny.make_config, model_type, size)
        try:
            tiny.check_size(model_class, make_config())
            model = tiny.build(model_class, make_config(), "eager", torch.float32)
            tiny.sharpen(model, 0)
            with tiny.limit_activations():
                subject = Subject(model, make_config, *_find_inputs(model))
        except (ImportError, OSError):
            raise
        except Exception as error:
            reasons.append(_describe(error))
            continue
        if not subject.is_partial:
            return subject
        partial = partial or subject
    if partial is None:
        raise LookupError(reasons[0])
    return partial


def _measure(outputs: list[Tensor], references: list[Tensor]) -> float:
    """The greatest relative error of an output. Models fill some of theirs with -inf or so."""
    errors = []
    for x, reference in zip(outputs, references, strict=True):
        if x.shape != reference.shape:
            return math.inf
        counts = reference.abs() < 6e4
        errors.append((x - reference)[counts].norm() / (reference[counts].norm() + 1e-6))
    return float(torch.stack(errors).nan_to_num(math.inf).max())


def _compare(run: Run, ours: Any, half: Any, exact: Any) -> float | None:
    """Returns the error over its bound, or None if eager attention cannot judge."""
    try:
        references, rounded = run(exact), run(half)
    except Exception:
        return None
    if not all(x.isfinite().any() for x in references):
        return None
    outputs, noise = run(ours), _measure(rounded, references)
    error = min(_measure(outputs, references), _measure(outputs, rounded))
    if noise <= MOST_NOISE:
        return error / (TOLERANCE + 2 * noise)
    # Eager attention in f16 can overflow in rows that see no key, which leaves f32 to judge.
    if noise == math.inf and error < math.inf:
        return error / MOST_NOISE
    return error / TOLERANCE if error <= TOLERANCE else None


def _judge(runs: dict[str, Run], *models: Any) -> dict[str, float]:
    """Rounding can flip a choice of experts or keys, so a run gets several sets of weights.

    If its outputs differ, it is also judged with the top-k choices of eager attention in f32.
    """
    excesses: dict[str, float] = {}
    for seed in range(SEEDS):
        for model in models:
            tiny.sharpen(model, seed)
        for name, run in runs.items():
            excess = _compare(run, *models)
            if excess is None or excess > 1:
                fixed = _compare(fix_choices(run), *models)
                excess = excess if fixed is None else min(fixed, excess or fixed)
            if excess is not None:
                excesses[name] = min(excess, excesses.get(name, excess))
        runs = {name: run for name, run in runs.items() if excesses.get(name, 2) > 1}
        if not runs:
            break
    return excesses


def _list_runs(model_type: str, inputs: Inputs, can_generate: bool) -> dict[str, Run]:
    unpadded = {name: x for name, x in inputs.items() if not name.endswith("mask")}
    runs: dict[str, Run] = {"padded": functools.partial(_forward, inputs)}
    if len(unpadded) < len(inputs) and model_type not in LEAKS_WITHOUT_MASK:
        runs["unpadded"] = functools.partial(_forward, unpadded)
    if can_generate:
        prompt = unpadded if model_type in READS_LEFT_PADDING else inputs
        runs["generate"] = functools.partial(_generate, prompt)
    return runs


def check(model_type: str, device: str) -> Result:
    try:
        if (model_class := tiny.find_class(model_type)) is None:
            return Result(model_type, NO_MODEL)
        exact, make_config, inputs, is_partial = _find_subject(model_type, model_class)
        half = tiny.build(model_class, make_config(), "eager", torch.float16).to(device)
    except (ImportError, OSError) as error:
        return Result(model_type, NEEDS_MORE, _describe(error))
    except Exception as error:
        return Result(model_type, NOT_RUNNABLE, _describe(error))

    if model_type in ADDS_BOOLEAN_MASK:
        for model in (exact, half):
            model.text_backbone.set_attn_implementation("sdpa")
    runs = _list_runs(model_type, inputs, exact.can_generate())
    try:
        ours = tiny.build(model_class, make_config(), "fa3", torch.float16).to(device)
        with fa3.record_kernels() as kernels:
            judged = _judge(runs, ours, half, exact)
    except Exception as error:
        if ADVICE in str(error):
            return Result(model_type, REFUSED, str(error).split(";")[0])
        return Result(model_type, FAULT, _describe(error))

    detail = ", ".join(f"{name} {x:.2f}" for name, x in judged.items())
    if not judged:
        return Result(model_type, NOT_RUNNABLE, "eager attention fails or is too noisy in f16")
    if max(judged.values()) > 1:
        return Result(model_type, FAULT, f"error over its bound: {detail}")
    outcome = BYPASSES if not kernels else MATCHES_ON_TEXT if is_partial else MATCHES
    return Result(model_type, outcome, detail)


def prepare() -> None:
    torch.set_num_threads(1)
    torch.backends.cudnn.enabled = False  # It is slow to start, and its f32 is TF32.
    warnings.simplefilter("ignore")
    transformers.logging.set_verbosity(transformers.logging.CRITICAL)
    fa3.register_with_transformers()


def _check_aloud(model_type: str, device: str) -> Result:
    start = time.monotonic()
    result = check(model_type, device)
    seconds = time.monotonic() - start
    print(f"{model_type} | {result.outcome} | {seconds:.1f} s | {result.detail}", file=sys.stderr)
    return result


def write_section(results: list[Result], device: str) -> str:
    def wrap(text: str, indent: str = "") -> str:
        return textwrap.fill(text, 100, subsequent_indent=indent, break_on_hyphens=False)

    by_outcome = {x: [result for result in results if result.outcome == x] for x in OUTCOMES}
    where = f"an {torch.cuda.get_device_name()}" if device == "cuda" else "the interpreter"
    lines = [
        f"For {len(results)} types of Transformers {transformers.__version__}, on {where}:",
        "",
    ]
    lines += ["| Outcome | Types |", "|---|---|"]
    lines += [f"| {outcome} | {len(found)} |" for outcome, found in by_outcome.items()]
    for outcome in (FAULT, REFUSED):
        by_reason = collections.defaultdict(list)
        for result in by_outcome[outcome]:
            by_reason[result.detail].append(result.model_type)
        lines += ["", f"{outcome}:", ""] * bool(by_reason)
        lines += [wrap(f"- {', '.join(x)}: {reason}", "  ") for reason, x in by_reason.items()]
    for outcome in (MATCHES_ON_TEXT, BYPASSES, NOT_RUNNABLE, NEEDS_MORE):
        if names := ", ".join(result.model_type for result in by_outcome[outcome]):
            lines += [
                "",
                f"<details><summary>{outcome}</summary>",
                "",
                wrap(names),
                "",
                "</details>",
            ]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("types", nargs="*", help="model types, such as llama; by default all")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--jobs", type=int, default=1, help="the number of processes")
    options = parser.parse_args()
    if unknown := set(options.types) - set(tiny.list_types()):
        parser.error(f"Transformers has no model type {', '.join(sorted(unknown))}")

    types = options.types or tiny.list_types()
    work = functools.partial(_check_aloud, device=options.device)
    if options.jobs == 1:
        prepare()
        results = list(map(work, types))
    else:
        # A process that has been forked cannot use CUDA.
        context = multiprocessing.get_context("spawn")
        with concurrent.futures.ProcessPoolExecutor(options.jobs, context, prepare) as pool:
            results = list(pool.map(work, types))
    print(write_section(results, options.device))
    sys.exit(any(result.outcome == FAULT for result in results))


if __name__ == "__main__":
    main()
