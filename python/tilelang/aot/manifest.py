"""Reads a library's manifest. docs/libraries.md describes it."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from .architectures import target_for
from .errors import BuildError
from .library import MOST_VARIANTS
from .request import Python, Request
from .tables import TABLE, TEXT, TEXTS, Kind, Table, check_table, list_of, read_toml

SETTINGS: dict[str, Kind] = {
    "source": TEXT,
    "function": TEXT,
    "arguments": TABLE,
    "shapes": (
        'a list of one or more tables, or "SOURCE:FUNCTION"',
        lambda value: ":" in value if isinstance(value, str) else bool(value) and list_of(dict)(value),
    ),
    "out_idx": ("a list of integers", list_of(int)),
    "pass_configs": TABLE,
    "compile_flags": TEXTS,
    "winners": TEXT,
    "inputs": TABLE,
}
SHARED = {key: SETTINGS[key] for key in ("source", "pass_configs", "compile_flags", "winners")}
SKIP: dict[str, Kind] = {"skip": ("true or false", lambda value: isinstance(value, bool))}
SCOPE: dict[str, Kind] = {"architectures": TEXTS, "on": TABLE}
LIBRARY = SHARED | SCOPE | {"kernel": ("written as [[kernel]]", list_of(dict))}
KERNEL = SETTINGS | SCOPE | {"name": TEXT}


def _check_scope(table: Table, exceptions: dict[str, Kind], known: Sequence[str], where: str) -> None:
    for architecture in table.get("architectures", ()):
        target_for(architecture)
    for pattern, settings in table.get("on", {}).items():
        check_table(settings, exceptions, f"on.{pattern} of {where}")
        if not any(fnmatchcase(architecture, pattern) for architecture in known):
            raise BuildError(f"on.{pattern} of {where} matches none of {', '.join(known)}")


def _dotted(table: Table, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Without quotes, TOML reads tl.enable_fast_math as a table named tl."""
    for key, value in table.items():
        if isinstance(value, dict) and not prefix and "." not in key:
            yield from _dotted(value, f"{key}.")
        else:
            yield prefix + key, value


def _settings(scopes: Sequence[Table], architecture: str) -> Table:
    """Later scopes win. Tables are merged, and flags added."""
    merged: Table = {"arguments": {}, "inputs": {}, "pass_configs": {}, "compile_flags": [], "shapes": [{}]}
    for scope in scopes:
        exceptions = [on for pattern, on in scope.get("on", {}).items() if fnmatchcase(architecture, pattern)]
        for layer in (scope, *exceptions):
            merged |= layer | {
                "arguments": merged["arguments"] | layer.get("arguments", {}),
                "inputs": merged["inputs"] | layer.get("inputs", {}),
                "pass_configs": merged["pass_configs"] | dict(_dotted(layer.get("pass_configs", {}))),
                "compile_flags": merged["compile_flags"] + layer.get("compile_flags", []),
            }
    return merged


def _argument(value: Any) -> Any:
    if isinstance(value, dict) and list(value) == ["python"] and isinstance(value["python"], str):
        return Python(value["python"])
    return value


def _requests(library: Table, kernel: Table, number: int, chosen: Sequence[str]) -> Iterator[Request]:
    name: Any = kernel.get("name", kernel.get("function"))
    where = f"kernel {name}" if name and isinstance(name, str) else f"[[kernel]] number {number}"
    check_table(kernel, KERNEL, where)
    if name is None:
        raise BuildError(f"{where} needs a name or a function")
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise BuildError(f"the name '{name}' may hold only letters, digits, '_', '.' and '-'")
    listed: Any = kernel.get("architectures", library.get("architectures", []))
    if not listed and (not chosen or "architectures" in kernel):
        raise BuildError(f"{where} has no architectures: list them at the top, or give --architecture")
    _check_scope(kernel, SETTINGS | SKIP, [*listed, *chosen], where)
    for architecture in dict.fromkeys(chosen or listed):
        settings = _settings([library, kernel], architecture)
        if settings.get("skip") or architecture not in kernel.get("architectures", [architecture]):
            continue
        if "source" not in settings:
            raise BuildError(f"{where} needs a source")
        shapes_from = settings["shapes"] if isinstance(settings["shapes"], str) else None
        for shape in [{}] if shapes_from else settings["shapes"]:
            yield Request(
                name,
                settings["source"],
                settings.get("function", name),
                architecture,
                {key: _argument(value) for key, value in (settings["arguments"] | shape).items()},
                shapes_from,
                settings.get("out_idx"),
                settings["pass_configs"],
                settings["compile_flags"],
                Path(settings["winners"]) if "winners" in settings else None,
                {key: _argument(value) for key, value in settings["inputs"].items()},
            )


def _parse(library: Table, chosen: Sequence[str]) -> list[Request]:
    check_table(library, LIBRARY, "the top level")
    requests = []
    for number, kernel in enumerate(library.get("kernel", ()), 1):
        for request in _requests(library, kernel, number, chosen):
            requests.append(request)
            if len(requests) > MOST_VARIANTS:
                raise BuildError(f"it has more than {MOST_VARIANTS:,} variants")
    if not requests:
        raise BuildError("it has no [[kernel]] to build")
    listed = [name for scope in (library, *library["kernel"]) for name in scope.get("architectures", ())]
    _check_scope(library, SHARED, [*listed, *chosen], "the top level")
    return requests


def read_manifest(path: Path, architectures: Sequence[str] = ()) -> list[Request]:
    """`architectures` replace those at the manifest's top."""
    return read_toml(path, lambda library: _parse(library, architectures))
