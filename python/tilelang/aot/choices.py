"""The configurations of an autotuned kernel that a request leaves open."""

import inspect
from dataclasses import dataclass
from typing import Any

from .errors import BuildError

Arguments = dict[str, Any]


@dataclass(frozen=True)
class Choices:
    # What @tilelang.autotune made, with its settings.
    kernel: Any
    given: Arguments
    # The tuned parameters that are not given.
    open: list[str]
    # Those that fit what is given, without it.
    configurations: list[Arguments]

    @classmethod
    def create(cls, kernel: Any, given: Arguments) -> "Choices | None":
        listed = list(kernel.configs(**given) if callable(kernel.configs) else kernel.configs)
        names = [
            name for name in (listed[0] if listed else ()) if name in kernel.jit_impl.signature.parameters
        ]
        left_open = [name for name in names if name not in given]
        # With no tuned parameter at all, the configurations differ in their pass_configs.
        if not listed or (names and not left_open):
            return None
        fitting = (each for each in listed if all(given.get(name, v) == v for name, v in each.items()))
        rest = [{name: value for name, value in each.items() if name not in given} for each in fitting]
        return cls(kernel, given, left_open, rest)

    def require_some(self) -> None:
        if not self.configurations:
            raise BuildError(
                f"no autotuning configuration has these arguments: give {', '.join(self.open)} too"
            )

    def untuned(self) -> Arguments:
        """The defaults, or else the first configuration."""
        defaults = {name: self.kernel.jit_impl.signature.parameters[name].default for name in self.open}
        if all(value is not None and value is not inspect.Parameter.empty for value in defaults.values()):
            return defaults
        self.require_some()
        return self.configurations[0]
