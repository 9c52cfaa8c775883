"""A compiled function as the native library describes it."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Type:
    element: str
    shape: list[int | None] | None
    """None for a scalar. A size of None is dynamic."""

    def __str__(self) -> str:
        if self.shape is None:
            return self.element
        sizes = "".join(f"{'?' if size is None else size}x" for size in self.shape)
        return f"tensor<{sizes}{self.element}>"


@dataclass(frozen=True)
class Step:
    """One op. Values are numbered as in `Plan.types`."""

    op: str
    location: str
    operands: list[int]
    results: list[int]
    attributes: dict[str, Any]


@dataclass(frozen=True)
class Plan:
    arguments: list[int]
    result_types: list[Type]
    types: list[Type]
    steps: list[Step]

    @classmethod
    def from_json(cls, function: dict[str, Any]) -> "Plan":
        return cls(
            function["arguments"],
            [Type(**fields) for fields in function["result_types"]],
            [Type(**fields) for fields in function["types"]],
            [Step(**fields) for fields in function["steps"]],
        )
