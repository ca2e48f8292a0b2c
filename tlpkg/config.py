"""Reads TOML files into validated models, reporting a mistake with its file and key."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from tlpkg.errors import TlpkgError


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


M = TypeVar("M", bound=Model)


def load_toml(path: Path, model: type[M]) -> M:
    try:
        return model.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise TlpkgError(f"{path} is not UTF-8 TOML: {error}") from error
    except ValidationError as error:
        mistakes = (": ".join(filter(None, [".".join(map(str, e["loc"])), e["msg"]])) for e in error.errors())
        raise TlpkgError(f"{path}: {'; '.join(mistakes)}") from error
