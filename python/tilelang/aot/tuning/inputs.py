"""Makes the arguments for a kernel's signature, from what the user gives and from random numbers."""

import math
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import BuildError
from ..expressions import IN_PYTHON, evaluate
from .call import Call, Tensor
from .elements import Bits, ElementType

# A prime, so that no two rows of a tensor are the same.
PATTERN_SIZE = 131_071


def _random(name: str, element: ElementType, supply: str) -> Bits:
    """`supply` names a TensorSupplyType."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    if supply in ("Zero", "One") and not element.is_packed:
        return element.encode(int(supply == "One"))
    if element.is_packed:
        return element.encode(random.integers(0, 256, PATTERN_SIZE))
    if not element.is_float or supply == "Integer":
        # A negative index would leave its tensor.
        lowest = 0 if element.is_index or element.kind in ("uint", "bool") else -2
        return element.encode(random.integers(lowest, 2 if element.kind == "bool" else 3, PATTERN_SIZE))
    if supply in ("Normal", "Randn"):
        return element.encode(random.normal(-1 if supply == "Normal" else 0, 1, PATTERN_SIZE))
    return element.encode(random.uniform(-1, 1, PATTERN_SIZE))


def _array(name: str, value: Any) -> NDArray[Any]:
    try:
        array = np.load(value) if isinstance(value, str) else np.asarray(value)
    except (OSError, ValueError, EOFError) as error:
        raise BuildError(f"the input {name} must be numbers, or a .npy file of them: {error}") from None
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf":
        raise BuildError(f"the input {name} must be numbers, or a .npy file of them")
    return array


def _given(name: str, array: NDArray[Any], element: ElementType, shape: tuple[int, ...]) -> Bits:
    """As numpy broadcasts. The bytes of a packed type may have any shape."""
    stored = shape if element.lanes == 1 and not element.is_packed else (element.count(math.prod(shape)),)
    try:
        whole = np.broadcast_to(array if stored is shape else array.ravel(), stored)
    except ValueError:
        raise BuildError(
            f"the input {name} has the shape {array.shape}, and the kernel takes {shape}"
        ) from None
    numbers = array if array.size == 1 else whole
    bits = element.encode(numbers)
    if not element.is_float and not element.is_packed and (element.decode(bits) != numbers.ravel()).any():
        raise BuildError(f"the input {name} has values that {element.in_numpy} cannot hold")
    return bits


def _number(name: str, dtype: str, values: Mapping[str, Any]) -> int | float:
    if name not in values:
        raise BuildError(
            f"tuning needs a value for {name}: give --input {name}=VALUE, or inputs in the manifest"
        )
    value = np.asarray(values[name])
    is_float = "float" in dtype
    if value.size != 1 or value.dtype.kind not in ("biuf" if is_float else "biu"):
        kind = "a number" if is_float else "an integer"
        raise BuildError(f"the input {name} must be {kind}, not {values[name]!r}")
    return (float if is_float else bool if dtype == "bool" else int)(value.item())


def _shape(
    parameter: Mapping[str, Any], symbols: Mapping[str, str], values: Mapping[str, Any]
) -> tuple[int, ...]:
    name = parameter["name"]

    def size_of(expression: Any, known: Mapping[str, Any]) -> int:
        if expression is None:
            raise BuildError(f"tuning cannot work out the shape of {name}")
        return int(
            evaluate(expression, lambda x: _number(x, symbols[x], known) if x in symbols else x, IN_PYTHON)
        )

    shape = tuple(size_of(extent, values) for extent in parameter["shape"])
    if min(shape, default=0) < 0:
        raise BuildError(f"the inputs give {name} the shape {shape}")
    for at, stride in enumerate(parameter["strides"]):
        compact = math.prod(shape[at + 1 :])
        is_free = isinstance(stride, str) and stride not in values
        if shape[at] > 1 and not is_free and size_of(stride, values) != compact:
            raise BuildError(f"tuning makes only compact tensors, and {name} has other strides")
    return shape


def make_call(signature: Mapping[str, Any], given: Mapping[str, Any], supply: str) -> Call:
    """`given` has symbols, scalars and tensors, by name."""
    parameters, symbols = signature["parameters"], signature["symbols"]
    tensors = {each["name"]: each for each in parameters if each["kind"] == "tensor"}
    arrays = {name: _array(name, value) for name, value in given.items() if name in tensors}
    values = dict(given)
    for name, array in arrays.items():
        if array.ndim == len(tensors[name]["shape"]):
            values = dict(zip(tensors[name]["shape"], array.shape, strict=True)) | values
    arguments: list[Tensor | int | float] = []
    for position, parameter in enumerate(parameters):
        name, dtype = parameter["name"], parameter["dtype"]
        if parameter["kind"] == "pointer":
            raise BuildError(f"tuning cannot make the pointer {name}: declare it as a tensor")
        if parameter["kind"] == "scalar":
            arguments.append(_number(name, dtype, values))
            continue
        element, shape = ElementType.named(dtype), _shape(parameter, symbols, values)
        is_output = position in signature["outputs"]
        if name in arrays:
            pattern = _given(name, arrays[name], element, shape)
        else:
            pattern = element.unwritten() if is_output else _random(name, element, supply)
        arguments.append(Tensor(name, dtype, shape, is_output, pattern))
    return Call(arguments)
