"""Random score and mask functions mean to fa3 what they mean to eager PyTorch on the CPU.

`FA3_SEEDS=100:200 pytest test/python/test_differential.py` runs other seeds.

Each element of the attention matrix checks one statement of a program against PyTorch's value,
which it reads from a tensor. V is the identity, so the output shows the verdict of every element.
"""

import math

import pytest
import torch
from random_mods import (
    CANCELLING,
    CONTINUOUS,
    EXACT,
    ROUNDED,
    SHAPE,
    Program,
    count_programs,
    deal,
    draw_position_mask,
    read_scores,
    seeds,
)

ALL = EXACT + ROUNDED + CANCELLING
SMOOTH = CONTINUOUS + ROUNDED + CANCELLING


class Check:
    """Gives each element one statement, with PyTorch's value and the tolerance there."""

    def __init__(self, program, seed):
        self.program, self.values = program, program.compute()
        generator = torch.Generator().manual_seed(seed)
        self.which = torch.randint(len(self.values), SHAPE, generator=generator, dtype=torch.int8)
        self.spread = self.gather(program.measure_spreads(self.values))
        self.reals = self.gather([x.double() for x in self.values])
        self.integers = self.gather([x.long() * (not x.is_floating_point()) for x in self.values])

    def gather(self, tensors):
        return torch.stack(tensors).gather(0, self.which[None].long())[0]

    def make_exact_mod(self, device):
        """Whether the value is PyTorch's: to the bit, unless the spread is more than 0."""
        function, dtypes = self.program.to_function(device), [x.dtype for x in self.values]
        is_real = self.gather([torch.full(SHAPE, x.is_floating_point) for x in dtypes])
        reals = self.reals.where(is_real, 0)
        which, integers, lows, highs, is_free = (
            x.to(device)
            for x in (
                *(self.which, self.integers, reals - self.spread, reals + self.spread),
                self.spread.isinf(),
            )
        )

        def agrees(s, *place):
            integer, real = place[0] * 0, place[0].double() * 0
            for number, x in enumerate(function(s, *place)):
                assert x.dtype == dtypes[number], f"the type of v{number}"
                if x.dtype.is_floating_point:
                    real = torch.where(which[place] == number, x, real)
                else:
                    integer = torch.where(which[place] == number, x, integer)
            is_near = (real >= lows[place]) & (real <= highs[place])
            is_near |= (real != real) & (lows[place] != lows[place])
            return is_near & (integer == integers[place]) | is_free[place]

        return agrees

    def run_exactly(self, device, in_score):
        q, k, agrees = self.program.q, self.program.k, self.make_exact_mod(device)
        if in_score:
            scores = read_scores(q, k, device, lambda *x: torch.where(agrees(*x), 0.0, -math.inf))
        else:
            scores = read_scores(q * 0, k, device, mask_mod=lambda *x: agrees(None, *x))
        self.report(scores.isfinite(), self.spread.isfinite())

    def run_continuously(self, device):
        """The score is the error over the tolerance, through ops that allow approximations."""
        function = self.program.to_function(device)
        tolerance = self.spread + 2**-22 * (1 + self.reals.abs())
        is_checked = (tolerance < 0.01 * (1 + self.reals.abs())) & (self.reals.abs() < 1e30)
        which, reals, tolerance = (
            x.to(device)
            for x in (self.which.where(is_checked, -1), self.reals.float(), tolerance.float())
        )

        two = torch.tensor(2.0, device=device)

        def measure(s, *place):
            value = s
            for number, x in enumerate(function(s, *place)):
                value = torch.where(which[place] == number, x, value)
            # Unlike `clamp`, these keep a NaN from spoiling its whole row.
            error = ((value - reals[place]) / tolerance[place]).fmin(two).fmax(-two)
            return torch.where(which[place] < 0, 0.0, error)

        scores = read_scores(self.program.q, self.program.k, device, measure)
        self.report(scores.abs() <= 1, is_checked)

    def report(self, is_right, is_checked):
        assert is_checked.float().mean() > 0.3
        failures = {}
        for place in map(tuple, (~is_right).nonzero().tolist()):
            failures.setdefault(self.which[place].item(), []).append(place)
        assert not failures, "\n\n".join(
            f"{len(places)} wrong, first at {places[0]}:\n{self.program.explain(number, places[0])}"
            for number, places in sorted(failures.items())[:3]
        )


@seeds(3 * count_programs(ALL))
def test_every_value_is_pytorch_s(device, seed):
    in_score = seed % 2 == 1
    Check(Program(seed, deal(ALL, seed), in_score), seed).run_exactly(device, in_score)


@seeds(2 * count_programs(SMOOTH))
def test_approximate_scores_are_near_pytorch_s(device, seed):
    Check(Program(seed, deal(SMOOTH, seed), True, True), seed).run_continuously(device)


@seeds(12)
def test_bounds_of_the_key_loop_hide_only_what_the_mask_does(device, seed):
    tables = {
        "lengths": torch.tensor([131, -3]),
        "widths": torch.tensor([70], dtype=torch.int32),
        "sizes": torch.tensor([96, -50]),
    }
    text = f"lambda b, h, i, j: {draw_position_mask(seed)}"
    mask_mod = eval(text, {"torch": torch} | {name: x.to(device) for name, x in tables.items()})
    shape = 2, 1, 300, 256
    q, k = (torch.zeros(2, 1, length, 8).half() for length in shape[2:])
    positions = torch.meshgrid(*map(torch.arange, shape), indexing="ij")
    expected = eval(text, {"torch": torch} | tables)(*positions)
    assert torch.equal(read_scores(q, k, device, mask_mod=mask_mod).isfinite(), expected), text


@pytest.mark.parametrize("kind", ["integer", "float", "score"])
def test_one_wrong_element_is_noticed(kind):
    template = "{m}.long() * 3" if kind == "integer" else "{m}.float() / 3"
    check = Check(Program(0, [template], True, is_continuous=kind == "score"), 0)
    place = 1, 0, 60, 55
    if kind == "integer":
        check.integers[place] ^= 1
    elif kind == "float":
        check.spread *= 0
        check.reals[place] = check.reals[place].float().nextafter(torch.tensor(math.inf))
    else:
        check.reals[place] += 1e-5 * (1 + check.reals[place].abs())
    run = check.run_continuously if kind == "score" else lambda x: check.run_exactly(x, False)
    with pytest.raises(AssertionError, match=r"^1 wrong, first at \(1, 0, 60, 55\)"):
        run("cpu")
