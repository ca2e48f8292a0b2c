"""Runs the functions that a kernel gives to @tilelang.autotune: supply_prog, ref_prog and manual_check_prog.

They run on this machine, each in a process of its own, since one written for a GPU may fail or crawl here.
"""

import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from tilelang.engine.param import KernelParam

from ..errors import BuildError, JobError, note
from ..plan import Variant
from ..sources import Sources
from ..workers import run_all, usable_memory
from .call import Call, Results, Tensor
from .elements import Bits
from .time_limit import explained, time_limit

Result = TypeVar("Result")
NAMES = ("supply_prog", "ref_prog", "manual_check_prog")


def to_numpy(value: Any) -> Any:
    """torch's tensors become arrays, and all else stays as it is."""
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(value, torch.Tensor):
        return value
    tensor = value.detach().cpu()
    if "float4" in str(tensor.dtype):
        return tensor.view(torch.uint8).numpy()
    is_foreign = "bfloat" in str(tensor.dtype) or "float8" in str(tensor.dtype)
    return (tensor.float() if is_foreign else tensor).numpy()


def _for_user(tensor: Tensor, bits: Bits) -> Any:
    """torch's tensor where there is torch, as under TileLang's autotuner."""
    element = tensor.type
    shape = (*tensor.shape[:-1], -1) if element.is_packed or element.lanes > 1 else tensor.shape
    array: NDArray[Any] = element.decode(bits).reshape(shape).copy()
    if (torch := sys.modules.get("torch")) is None:
        return array
    dtype = None if element.in_numpy is not None else KernelParam(tensor.dtype, []).torch_dtype()
    return torch.from_numpy(array).to("cuda" if torch.cuda.is_available() else "cpu", dtype)


@dataclass(frozen=True)
class UserFunctions:
    kernel: Any
    variant: Variant
    sources: Sources

    def _run(self, function: Callable[[], Result]) -> Result:
        def work(_: None) -> Result:
            # The same inputs in each run let an interrupted one be resumed.
            np.random.seed(0)
            if torch := sys.modules.get("torch"):
                torch.manual_seed(0)
            with time_limit(self.kernel.timeout), self.sources.opened(self.variant.request.source):
                return function()

        try:
            with closing(run_all([None], work, 1, usable_memory())) as results:
                return next(results)[1]
        except JobError as error:
            raise BuildError(explained(error.cause, self.kernel.timeout)) from None

    def supplied(self) -> dict[str, Any]:
        """By the parameters' names."""
        function, parameters = self.variant.program.function, self.variant.program.signature["parameters"]
        passed = {
            parameters[at]["name"]: KernelParam.from_buffer(function.buffer_map[each])
            if each in function.buffer_map
            else KernelParam.from_var(each)
            for at, each in enumerate(function.params)
            if at not in self.variant.returned
        }
        try:
            values = self._run(
                lambda: [to_numpy(each) for each in self.kernel.supply_prog([*passed.values()])]
            )
        except BuildError as error:
            raise BuildError(
                f"its supply_prog fails on this machine, so give its tensors as inputs instead: {error}"
            ) from None
        if len(values) != len(passed):
            raise BuildError(f"its supply_prog gives {len(values)} values, and it takes {', '.join(passed)}")
        return dict(zip(passed, values, strict=True))

    def _expected(self, call: Call) -> Results:
        passed = (each for at, each in enumerate(call.arguments) if at not in self.variant.returned)
        made = self.kernel.ref_prog(
            *(_for_user(x, x.contents()) if isinstance(x, Tensor) else x for x in passed)
        )
        made = list(made) if isinstance(made, list | tuple) else [made]
        positions = self.variant.returned or self.variant.program.signature["outputs"]
        if len(made) != len(positions):
            raise BuildError(f"it gives {len(made)} results, and the kernel has {len(positions)} outputs")
        expected = {}
        for at, value in zip(positions, made, strict=True):
            if value is not None and (tensor := call.tensors.get(at)):
                expected[at] = tensor.type.encode(to_numpy(value))
                if len(expected[at]) != tensor.count:
                    raise BuildError(f"it gives the shape {tuple(np.shape(value))} for {tensor.name}")
        return expected

    def expected(self, call: Call) -> Results:
        """Empty if there is no ref_prog, or none that works here."""
        if self.kernel.ref_prog is None or self.kernel.skip_check:
            return {}
        try:
            return self._run(lambda: self._expected(call))
        except BuildError as error:
            note(f"{self.variant}: its ref_prog fails on this machine, so the majority decides: {error}")
            return {}

    def objection(self, call: Call, found: Results, expected: Results) -> str | None:
        """What manual_check_prog raises."""

        def check() -> None:
            sides = ([_for_user(call.tensors[at], side[at]) for at in expected] for side in (found, expected))
            self.kernel.manual_check_prog(*sides)

        try:
            self._run(check)
        except BuildError as error:
            return f"manual_check_prog says: {error}"
        return None
