"""Writes a function on tensors as MLIR text."""

from .._runtime.types import Type


class FunctionWriter:
    """Each value %x has its type in the alias !x."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._types: dict[str, Type] = {}
        self._arguments: list[str] = []
        self._lines: list[str] = []

    def take(self, name: str, element: str, shape: list[int | None] | None = None) -> str:
        """Adds the next argument."""
        self._arguments.append(name)
        return self.declare(name, element, shape)

    def declare(self, name: str, element: str, shape: list[int | None] | None = None) -> str:
        self._types[name] = Type(element, shape)
        return name

    def has(self, name: str) -> bool:
        return name in self._types

    def get_type(self, name: str) -> tuple[str, list[int | None]]:
        element, shape = self._types[name]
        assert shape is not None, "only a tensor has a shape"
        return element, shape

    def write(self, line: str) -> None:
        self._lines.append(line)

    def find_size(self, tensor: str, dim: int) -> str:
        """Returns a static size as a number, and else the name of a value."""
        if (size := self.get_type(tensor)[1][dim]) is not None:
            return str(size)
        index, name = f"%c{dim}", f"%{tensor}_size{dim}"
        for line in (
            f"{index} = arith.constant {dim} : index",
            f"{name} = tensor.dim %{tensor}, {index} : !{tensor}",
        ):
            if line not in self._lines:
                self.write(line)
        return name

    def list_sizes(self, tensor: str) -> list[str]:
        return [self.find_size(tensor, dim) for dim in range(len(self.get_type(tensor)[1]))]

    def make_empty(self, name: str, element: str, sizes: list[str]) -> str:
        dynamic = ", ".join(size for size in sizes if not size.isdecimal())
        self.write(f"%{name} = tensor.empty({dynamic}) : !{name}")
        return self.declare(name, element, _make_shape(sizes))

    def split(self, name: str, tensor: str, dim: int, parts: list[str]) -> str:
        """Views dimension `dim` as two, of the sizes `parts`."""
        sizes = self.list_sizes(tensor)
        sizes[dim : dim + 1] = parts
        self.write(
            f"%{name} = tensor.expand_shape %{tensor} {_group(len(sizes), dim)} "
            f"output_shape [{', '.join(sizes)}] : !{tensor} into !{name}"
        )
        return self.declare(name, self.get_type(tensor)[0], _make_shape(sizes))

    def join(self, name: str, tensor: str, dim: int) -> str:
        """Views dimension `dim`, which is dynamic, and the next as one."""
        element, shape = self.get_type(tensor)
        groups = _group(len(shape), dim)
        self.write(f"%{name} = tensor.collapse_shape %{tensor} {groups} : !{tensor} into !{name}")
        return self.declare(name, element, shape[: dim + 1] + shape[dim + 2 :])

    def take_columns(self, name: str, tensor: str, first: int, count: int) -> str:
        """Views a part of the last dimension."""
        *sizes, _ = self.list_sizes(tensor)
        self.write(
            f"%{name} = tensor.extract_slice %{tensor}{[0] * len(sizes) + [first]} "
            f"[{', '.join(sizes)}, {count}] {[1] * (len(sizes) + 1)} : !{tensor} to !{name}"
        )
        element, shape = self.get_type(tensor)
        return self.declare(name, element, [*shape[:-1], count])

    def concatenate(self, name: str, *tensors: str) -> str:
        """Joins their last dimensions, which are static."""
        element, (*shape, _) = self.get_type(tensors[0])
        self.write(
            f"%{name} = tensor.concat dim({len(shape)}) {_list('%', *tensors)} "
            f": ({_list('!', *tensors)}) -> !{name}"
        )
        columns = sum(int(self.find_size(x, len(shape))) for x in tensors)
        return self.declare(name, element, [*shape, columns])

    def write_op(self, op: str, outputs: dict[str, str], clauses: list[str]) -> None:
        """`outputs` has, by the name of each result, the operand that it is like."""
        for result, like in outputs.items():
            self._types[result] = self._types[like]
        self.write(f"{_list('%', *outputs)} = {op} " + "\n    ".join(clauses))

    def finish(self, *results: str) -> str:
        aliases = "".join(f"!{name} = {type}\n" for name, type in self._types.items())
        arguments = ", ".join(f"%{name}: !{name}" for name in self._arguments)
        types = _list("!", *results)
        body = "".join(f"  {line}\n" for line in self._lines)
        return f"""{aliases}
func.func @{self._name}({arguments}) -> ({types}) {{
{body}  return {_list("%", *results)} : {types}
}}
"""


def _make_shape(sizes: list[str]) -> list[int | None]:
    return [int(size) if size.isdecimal() else None for size in sizes]


def _group(rank: int, dim: int) -> list[list[int]]:
    return [[x, x + 1] if x == dim else [x] for x in range(rank) if x != dim + 1]


def _list(sigil: str, *names: str) -> str:
    return ", ".join(sigil + name for name in names)


def write_clause(keyword: str, *names: str) -> str:
    return f"{keyword}({_list('%', *names)} : {_list('!', *names)})"


def write_result_types(*names: str) -> str:
    return f"-> {_list('!', *names)}"
