"""Random scores and masks in linalg give, once compiled, what upstream's lowering gives.

For a longer search, run this file with a device and a range of seeds.
"""

import random
import sys
import warnings

import fa3
import pytest
import random_linalg
import torch

HEADS, QUERIES, KEYS = 2, 70, 48
DTYPES = {"i8": torch.int8, "i32": torch.int32, "i64": torch.int64}
DTYPES |= {"f16": torch.float16, "f32": torch.float32, "f64": torch.float64}


def draw_arguments(draw):
    """The products are whole numbers, and V is the identity, so the output holds the weights."""
    generator = torch.manual_seed(draw.randrange(2**32))
    q = torch.zeros(HEADS, QUERIES, 16, dtype=torch.float16)
    q[..., 0] = 1
    kt = torch.randint(0, 2, (HEADS, 16, KEYS), generator=generator).half()
    v = torch.eye(KEYS, dtype=torch.float16).repeat(HEADS, 1, 1)
    scalars = [random_linalg.draw_argument(draw, type) for type in random_linalg.ARGUMENTS]
    tables = []
    for type in random_linalg.TABLES:
        bits = random_linalg.INTEGERS.get(type) or random_linalg.FLOATS[type] // 2 + 4
        values = [random_linalg.draw_integer(draw, bits) for _ in range(random_linalg.TABLE_SIZE)]
        tables.append(torch.tensor(values).to(DTYPES[type]))
    return [q, kt, v, *scalars, *tables]


def check(device, seed):
    of_scores, of_attention = random_linalg.write(seed, HEADS, QUERIES, KEYS)
    with pytest.warns(UserWarning, match="runs only on CPU tensors"):
        upstream = fa3.compile(of_scores)
    # The warning would say that the attention is not fused.
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        ours = fa3.compile(of_attention, options="block-m=64 block-n=16")
    draw = random.Random(seed)
    for _ in range(2):
        arguments = draw_arguments(draw)
        expected = upstream(*arguments).softmax(-1)
        moved = [x.to(device) if isinstance(x, torch.Tensor) else x for x in arguments]
        note = f"seed {seed}, scalars {[x for x in arguments if isinstance(x, int)]}"
        torch.testing.assert_close(ours(*moved).cpu(), expected, rtol=0.01, atol=0, msg=note)


@pytest.mark.parametrize("seed", range(24))
def test_compiled_linalg_keeps_its_meaning(device, seed):
    check(device, seed)


if __name__ == "__main__":
    failures = 0
    for seed in range(*map(int, sys.argv[2:4])):
        try:
            check(sys.argv[1], seed)
        except Exception as error:
            failures += 1
            print(f"seed {seed}: {error!s:.400}", flush=True)
    sys.exit(failures > 0)
