"""The file of the configurations that tuning has chosen, as docs/formats.md defines it."""

import fcntl
import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .architectures import target_for
from .choices import Arguments, Choices
from .errors import BuildError
from .files import write_whole
from .request import Request
from .spelling import spell
from .tables import TABLE, TEXT, Kind, Table, check_table, list_of, read_toml

FORMAT = 1
HEADING = "# Written by tilelang-compile --tune, which keeps no other comment. Builds read it, so commit it."
NUMBER: Kind = "a number", lambda value: type(value) in (int, float)
TOP: dict[str, Kind] = {"format": NUMBER, "winner": ("written as [[winner]]", list_of(dict))}
KEYS: dict[str, Kind] = {
    "kernel": TEXT,
    "function": TEXT,
    "architecture": TEXT,
    "arguments": TABLE,
    "inputs": TABLE,
    "configuration": TABLE,
    "device": TEXT,
    "microseconds": NUMBER,
    "chosen_from": TEXT,
    "traced": TEXT,
}
OPTIONAL = {"function", "inputs"}
# What T.device_assert adds to its message.
PLACE_IN_SOURCE = re.compile(r'  at [^"\n]*?:\d+ in ')


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def choices_digest(choices: Choices) -> str:
    return _digest(spell({spell(configuration) for configuration in choices.configurations}))


def traced_digest(program: Any) -> str:
    """Of what a kernel does, wherever its source lies."""
    return _digest(PLACE_IN_SOURCE.sub("", program.function.script()) + spell(program.pass_configs))


@dataclass(frozen=True, order=True)
class Entry:
    """What a winner is for. Tables, here and below, are as `spell` gives them."""

    kernel: str
    function: str
    architecture: str
    arguments: str

    @classmethod
    def create(cls, request: Request, choices: Choices) -> "Entry":
        name = request.name or request.function
        return cls(name, request.function, request.architecture, spell(choices.given))

    def __str__(self) -> str:
        return f"{self.kernel} {self.arguments} for {self.architecture}"


@dataclass(frozen=True)
class Winner:
    inputs: str
    configuration: str
    device: str
    microseconds: float
    chosen_from: str
    traced: str

    def among(self, choices: Choices) -> Arguments | None:
        """Its configuration, unless it was chosen from others than these."""
        if self.chosen_from != choices_digest(choices):
            return None
        return next((each for each in choices.configurations if spell(each) == self.configuration), None)

    def had_inputs(self, request: Request) -> bool:
        return self.inputs == spell(request.inputs)


Winners = dict[Entry, Winner]


def _parse(document: Table) -> Winners:
    if document and "format" not in document:
        raise BuildError("it has no format, so it is not a file of winners")
    if document.get("format", FORMAT) != FORMAT:
        raise BuildError(f"its format is {document['format']!r}, and this release reads only {FORMAT}")
    check_table(document, TOP, "the top level")
    winners: Winners = {}
    for number, table in enumerate(document.get("winner", ()), 1):
        check_table(table, KEYS, f"[[winner]] number {number}")
        if missing := KEYS.keys() - OPTIONAL - table.keys():
            raise BuildError(f"[[winner]] number {number} has no {min(missing)}")
        target_for(table["architecture"])
        name = table["kernel"]
        entry = Entry(name, table.get("function", name), table["architecture"], spell(table["arguments"]))
        if entry in winners:
            raise BuildError(f"it has two winners of {entry}: delete one")
        winners[entry] = Winner(
            spell(table.get("inputs", {})),
            spell(table["configuration"]),
            *(table[key] for key in ("device", "microseconds", "chosen_from", "traced")),
        )
    return winners


def read_winners(path: Path) -> Winners:
    if not path.exists():
        raise BuildError(f"there is no file of winners {path}: --tune makes it")
    return read_toml(path, _parse)


def winners_so_far(path: Path) -> Winners:
    return read_winners(path) if path.exists() else {}


def _lines(winners: Winners) -> Iterator[str]:
    yield from (HEADING, f"format = {FORMAT}")
    for entry in sorted(winners):
        winner = winners[entry]
        values = vars(entry) | vars(winner)
        implied = {"function": entry.kernel, "inputs": spell({})}
        yield "\n[[winner]]"
        for key, kind in KEYS.items():
            if values[key] != implied.get(key):
                yield f"{key} = {values[key] if kind is TABLE else spell(values[key])}"


def record_winner(path: Path, entry: Entry, winner: Winner) -> None:
    """Keeps the other entries, also those that a run for another device has added meanwhile."""
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        write_whole(path, (f"{line}\n".encode() for line in _lines(winners_so_far(path) | {entry: winner})))
    finally:
        os.close(folder)
