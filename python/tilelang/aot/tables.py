"""Reads the TOML files that users keep, and says what is wrong with them."""

import difflib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from .errors import BuildError

if sys.version_info >= (3, 11):  # noqa: UP036  The packages run on 3.10 too.
    import tomllib
else:
    import tomli as tomllib

LARGEST = 16 << 20

Table = dict[str, Any]
Kind = tuple[str, Callable[[Any], bool]]
Content = TypeVar("Content")


def list_of(kind: type) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(type(item) is kind for item in value)


TEXT: Kind = "text", lambda value: isinstance(value, str) and bool(value)
TEXTS: Kind = "a list of text", list_of(str)
TABLE: Kind = "a table", lambda value: isinstance(value, dict)


def check_table(table: Any, kinds: dict[str, Kind], where: str) -> None:
    if not isinstance(table, dict):
        raise BuildError(f"{where} must be a table")
    for key, value in table.items():
        if key not in kinds:
            close = difflib.get_close_matches(key, kinds, n=1)
            hint = f"did you mean {close[0]}?" if close else f"it takes {', '.join(kinds)}"
            raise BuildError(f"{where} has an unknown key '{key}': {hint}")
        description, fits = kinds[key]
        if not fits(value):
            raise BuildError(f"{key} in {where} must be {description}")


def read_toml(path: Path, interpret: Callable[[Table], Content]) -> Content:
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST + 1)
        if len(content) > LARGEST:
            raise BuildError(f"it is larger than {LARGEST >> 20} MiB")
        return interpret(tomllib.loads(content.decode("utf-8-sig")))
    except OSError as error:
        raise BuildError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BuildError(f"{path}: it is not UTF-8 text, as TOML must be") from None
    except RecursionError:
        raise BuildError(f"{path}: its values are nested too deeply") from None
    except (BuildError, ValueError) as error:
        raise BuildError(f"{path}: {error}") from None
