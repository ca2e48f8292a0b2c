"""Keeps a kernel's trials until its winner is written, so that an interrupted run goes on from them."""

import hashlib
import io
import shutil
import time
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import BuildError
from ..files import write_whole
from .call import Results

FORMAT = 1
FOLDER = "trials"
KEPT_FOR_SECONDS = 7 * 24 * 3600
UNREADABLE = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Trial:
    seconds: float = 0
    samples: Results = field(default_factory=dict)
    failure: str = ""


def _name(*parts: object) -> str:
    return hashlib.sha256(repr((FORMAT, *parts)).encode()).hexdigest()


def remove_abandoned(cache: Path) -> None:
    for folder in cache.glob(f"{FOLDER}/{'[0-9a-f]' * 64}"):
        # Another run may remove it first.
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEPT_FOR_SECONDS:
                shutil.rmtree(folder)


class Journal:
    """Part of the cache: what cannot be read or written is measured again."""

    def __init__(self, cache: Path | None, *subject: object) -> None:
        self._folder = cache / FOLDER / _name(*subject) if cache else None

    def load(self, *key: object) -> Trial | None:
        if self._folder:
            with suppress(*UNREADABLE), np.load(self._folder / _name(*key)) as stored:
                samples = {int(name): stored[name] for name in stored if name.isdigit()}
                return Trial(float(stored["seconds"]), samples, str(stored["failure"]))
        return None

    def store(self, trial: Trial, *key: object) -> None:
        if self._folder:
            content = io.BytesIO()
            samples: dict[str, Any] = {str(position): bits for position, bits in trial.samples.items()}
            np.savez(content, seconds=trial.seconds, failure=trial.failure, **samples)
            with suppress(BuildError):
                write_whole(self._folder / _name(*key), [content.getvalue()])

    def discard(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
