"""Spells Python's values as TOML, in the same way on every machine."""

import json
import re
from collections.abc import Mapping, Set
from enum import Enum
from numbers import Integral, Real
from typing import Any

ADDRESS = re.compile(r" at 0x[0-9a-f]+")


def _quoted(text: str) -> str:
    # TOML's escapes are JSON's, but for DEL.
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")


def _key(key: Any) -> str:
    text = str(key.value if isinstance(key, Enum) else key)
    return text if re.fullmatch(r"[A-Za-z0-9_-]+", text) else _quoted(text)


def _name(value: Any) -> str:
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if not ADDRESS.search(text := repr(value)):
        return text
    if hasattr(value, "__qualname__"):
        return str(value.__qualname__)
    if text == object.__repr__(value) and hasattr(value, "__dict__"):
        return f"{type(value).__name__}({spell(vars(value))})"
    return ADDRESS.sub("", text)


def spell(value: Any) -> str:
    """What TOML has no form for gets a name to know it by. Once read back, it is spelled the same."""
    match value:
        case Enum():
            pass
        case bool():
            return str(value).lower()
        case Integral():
            return str(int(value))
        case Real():
            return repr(float(value))
        case str():
            return _quoted(str(value))
        case list() | tuple():
            return f"[{', '.join(map(spell, value))}]"
        case Set():
            return f"[{', '.join(sorted(map(spell, value)))}]"
        case Mapping():
            pairs = sorted(f"{_key(key)} = {spell(item)}" for key, item in value.items())
            return f"{{ {', '.join(pairs)} }}" if pairs else "{}"
    return spell({"python": _name(value)})


def describe(configuration: Mapping[str, Any]) -> str:
    """For a message. Python's own spelling of pass_configs would fill a line."""
    return ", ".join(
        f"{name}={spell(value) if isinstance(value, Mapping) else _name(value)}"
        for name, value in configuration.items()
    )
