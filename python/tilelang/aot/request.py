"""What the user asks to have compiled, on the command line or in a manifest."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Typed:
    """An argument from the command line, whose meaning depends on its parameter's type."""

    text: str

    def __repr__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Python:
    """An argument that is a Python expression, over the names in the kernel's source."""

    expression: str

    def __repr__(self) -> str:
        return self.expression


@dataclass(frozen=True)
class Built:
    """An argument that the user's Python has made, which is passed as it is."""

    value: Any

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Request:
    # None leaves the kernel the name of its T.prim_func.
    name: str | None
    source: str
    function: str
    architecture: str
    arguments: dict[str, Any] = field(default_factory=dict)
    # SOURCE:FUNCTION, which lists further arguments: this request then stands for one variant of each.
    shapes_from: str | None = None
    out_idx: list[int] | None = None
    pass_configs: dict[str, Any] = field(default_factory=dict)
    compile_flags: list[str] = field(default_factory=list)
    # The file that says which of an autotuned kernel's configurations to use.
    winners: Path | None = None
    # What tuning calls the kernel with: its symbols, scalars and tensors, by name.
    inputs: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return f"{self.name or self.function}({arguments}) for {self.architecture}"
