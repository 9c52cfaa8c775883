"""Large regions take bounded work: a result, a remark, or a quick error. And Ctrl-C is heard."""

import signal
import subprocess
import sys
import time

import fa3
import pytest
import torch
from test_meaning import POSITIONS, assert_sees, masked, scored


def chain(op, count, type):
    return "\n".join(f"%x{n + 1} = {op.format(x=f'%x{n}')} : {type}" for n in range(count))


def test_a_mask_that_shares_its_parts_is_not_expanded(device):
    steps = "\n".join(
        f"%y{n} = arith.muli %x{n}, %three : index\n%x{n + 1} = arith.subi %y{n}, %x{n} : index"
        for n in range(70)
    )
    run = masked(f"""%three = arith.constant 3 : index
        %x0 = arith.addi %i, %j : index
        {steps}
        %keep = arith.cmpi sle, %x59, %j : index""")
    i, j = POSITIONS
    assert_sees(run(device), (i + j) * 2**59 <= j)


def test_sums_of_quotients_are_not_expanded(device):
    lines = [f"%c{n} = arith.constant {n} : index" for n in (2, 3)] + ["%x0 = attn.index 0"]
    expected, j = POSITIONS
    for n in range(60):
        lines += [f"%q{d}_{n} = arith.divui %x{n}, %c{d} : index" for d in (2, 3)]
        lines += [f"%sum{n} = arith.addi %q2_{n}, %q3_{n} : index"]
        lines += [f"%x{n + 1} = arith.addi %sum{n}, %i : index"]
        expected = expected // 2 + expected // 3 + POSITIONS[0]
    run = masked("\n".join([*lines, "%keep = arith.cmpi ule, %j, %x60 : index"]))
    assert_sees(run(device), j <= expected)


def test_a_mask_past_the_budget_runs_for_each_element_and_keeps_its_other_bounds(device):
    starts = range(3, 60, 2)
    lines = ["%one = arith.constant 1 : index", "%i0 = arith.constant 0 : index"]
    lines += ["%j0 = arith.constant 0 : index"]
    for n, start in enumerate(starts):
        lines += [f"%before{n} = arith.constant {start - 1} : index"]
        for p in "ij":
            lines += [
                f"%a{p}{n} = arith.subi %{p}, %before{n} : index",
                f"%b{p}{n} = arith.maxsi %a{p}{n}, %i0 : index",
                f"%c{p}{n} = arith.minsi %b{p}{n}, %one : index",
                f"%{p}{n + 1} = arith.addi %{p}{n}, %c{p}{n} : index",
            ]
    lines += [f"%same = arith.cmpi eq, %i{len(starts)}, %j{len(starts)} : index"]
    lines += ["%past = arith.cmpi sle, %j, %i : index", "%keep = arith.andi %same, %past : i1"]
    run = masked("\n".join(lines))
    assert "where j <= i;" in run.remarks
    assert "too large to solve, and runs for each element" in run.remarks
    i, j = POSITIONS
    own, other = (sum((p >= start).long() for start in starts) for p in POSITIONS)
    assert_sees(run(device), (own == other) & (j <= i))


@pytest.mark.parametrize(
    ("op", "count", "message"),
    [
        ("arith.addf {x}, %s", 30000, "ops, but the limit is 10000"),
        ("math.sin {x}", 200, "200 functions such as exp, but the limit is 128"),
    ],
)
def test_a_region_past_a_limit_is_refused(op, count, message):
    ops = f"%x0 = arith.negf %s : f32\n{chain(op, count, 'f32')}\n%new = arith.negf %x{count} : f32"
    with pytest.raises(fa3.CompileError, match=message):
        scored(ops)


def test_a_long_chain_on_the_host_is_passed_as_one_scalar():
    function = fa3.compile(f"""!t = tensor<1x16xf16>
    func.func @f(%x: !t) -> !t {{
      %one = arith.constant 1.0 : f32
      %x0 = arith.negf %one : f32
      {chain("arith.addf {x}, %one", 30000, "f32")}
      %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) scale(%x30000)
      return %o : !t
    }}""")
    x = torch.eye(1, 16, dtype=torch.float16)
    assert torch.equal(function(x), x)


@pytest.mark.parametrize("is_caught", [False, True])
def test_ctrl_c_interrupts_the_compiler(is_caught):
    text = f"""!t = tensor<?x64xf16>
    func.func @f(%x: !t) -> !t {{
      %o = attn.attention ins(%x, %x, %x : !t, !t, !t) outs(%x : !t) score {{
      ^bb0(%x0: f32):
        {chain("math.sin {x}", 100, "f32")}
        attn.yield %x100 : f32
      }}
      return %o : !t
    }}"""
    program = f"""import ctypes, signal, sys
libc = ctypes.CDLL(None)
libc.__cxa_atexit(libc.sleep, ctypes.c_void_p(3), None)  # The compiler outlives later handlers.
import fa3
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
try:
    print(flush=True)
    fa3.compile({text!r})
except {"KeyboardInterrupt" if is_caught else "()"}:
    sys.exit(3)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        time.sleep(0.2)
        child.send_signal(signal.SIGINT)
        try:
            assert child.wait(timeout=15) == (3 if is_caught else -signal.SIGINT)
        finally:
            child.kill()
