"""A traced function's facts change whenever what it computes may."""

import functools
import math
import random
import types

import pytest
import torch
from fa3._facts import OpaqueError, describe

setting = None


def list_facts(function):
    facts, tensors = [], []
    describe([function], facts, tensors)
    return hash(tuple(facts)), facts, [x.data_ptr() for x in tensors]


def read_global(x):
    global setting
    setting = x
    return lambda s: s + setting


def read_module(x):
    module = torch.nn.Module()
    module.config = types.SimpleNamespace(window=x)
    return lambda s: s + module.config.window


def call_helper(x):
    def add(s):
        return s + x

    return lambda s: add(s).tanh()


def read_elements(x):
    numbers, table = [0, (1, x)], {"key": 1}
    return lambda s: s + numbers[1][table["key"]]


def read_table(x):
    table = {"key": x}
    return lambda s: s + table["key"]


READERS = {
    "closure": lambda x: lambda s: torch.nn.functional.relu(s) + max(math.pi, x),
    "default": lambda x: lambda s, x=x: s + x,
    "keyword default": lambda x: lambda s, *, x=x: s + x,
    "partial": lambda x: functools.partial(lambda x, s: s + x, x),
    "partial by keyword": lambda x: functools.partial(lambda s, x: s + x, x=x),
    "global": read_global,
    "attribute": read_module,
    "helper": call_helper,
    "element": read_elements,
    "dictionary": read_table,
    "branch": lambda x: lambda s: s + (x if s.shape else 0),
}
TENSOR = torch.ones(2, 2)
VALUES = [0, 1, True, 1.0, 0.0, -0.0, math.nan, torch.exp, torch.tanh, TENSOR, TENSOR.T, TENSOR + 1]


@pytest.mark.parametrize("name", READERS)
def test_facts_tell_exactly_the_values_apart(name):
    first, second = ([list_facts(READERS[name](x)) for x in VALUES] for _ in range(2))
    for i, one in enumerate(first):
        assert [one == other for other in second] == [i == j for j in range(len(VALUES))]


def test_code_is_a_fact():
    assert len({list_facts(f)[0] for f in (lambda s: s + 1, lambda s: s + 1.0, lambda s: -s)}) == 3


def test_a_global_may_hide_a_builtin(monkeypatch):
    before = list_facts(function := lambda s: abs(s))
    monkeypatch.setitem(globals(), "abs", torch.neg)
    assert list_facts(function) != before


STATE, OTHER, COUNTS = types.SimpleNamespace(size=1), types.SimpleNamespace(size=2), [0]


def count_calls(s):
    COUNTS[0] += 1
    return s


def import_state(s):
    from os import environ

    return s + len(environ)


def recur(s, depth=2):
    return recur(s, depth - 1) if depth else s


OPAQUE = {
    "random": lambda s: s + random.random(),
    "random in C": lambda s: s + torch.initial_seed(),
    "mode": lambda s: s + torch.is_grad_enabled(),
    "method": lambda s: s + TENSOR.item(),
    "getattr": lambda s: s + getattr(STATE, "size", 0),
    "object": lambda s, state=STATE: s + state.size,
    "either object": lambda s: ((STATE if s.shape else OTHER).size + s) * s - s,
    "attribute of an argument": lambda s, x=TENSOR: s + x.window,
    "inner function": lambda s: s + sum(setting for _ in range(2)),
    "undefined": lambda s: s + STATE.missing,
    "module": torch.nn.Identity(),
    "write": count_calls,
    "import": import_state,
    "recursion": recur,
}


@pytest.mark.parametrize("name", OPAQUE)
def test_what_cannot_be_followed_has_no_facts(name):
    with pytest.raises(OpaqueError):
        list_facts(OPAQUE[name])
