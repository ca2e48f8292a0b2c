"""One variant of an autotuned kernel, as the thing to be tuned."""

import importlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..choices import Choices
from ..elaborate import evaluated
from ..errors import BuildError, note
from ..plan import Tracer, Variant, blaming
from ..request import Python, Request
from ..spelling import describe, spell
from ..winners import Entry, Winner, traced_digest
from .call import Call
from .compiling import Task
from .inputs import make_call
from .user_functions import NAMES, UserFunctions, to_numpy


@dataclass(frozen=True, eq=False)
class Subject:
    request: Request
    choices: Choices
    tracer: Tracer
    callbacks: dict[str, Any]

    def __str__(self) -> str:
        return str(self.request)

    @cached_property
    def entry(self) -> Entry:
        return Entry.create(self.request, self.choices)

    @cached_property
    def tasks(self) -> list[Task]:
        return [Task(self.request, each, self.callbacks) for each in self.choices.configurations]

    def label(self, number: int) -> str:
        return describe(self.choices.configurations[number])

    def trace(self, number: int) -> Variant:
        return self.tracer.trace(self.request, self.choices.configurations[number])

    def has_won(self, winner: Winner) -> bool:
        """Whether tuning again would try the same kernels on the same inputs."""
        if (chosen := winner.among(self.choices)) is None or not winner.had_inputs(self.request):
            return False
        with suppress(BuildError):
            return winner.traced == traced_digest(self.tracer.trace(self.request, chosen).program)
        return False

    def _traceable(self) -> Iterator[Variant]:
        for number in range(len(self.tasks)):
            with suppress(BuildError):
                yield self.trace(number)

    def import_torch_if_wanted(self) -> None:
        """The user's functions expect its tensors, and the command can start again with it only so early."""
        if any(getattr(self.choices.kernel, name) for name in NAMES):
            with suppress(ImportError):
                importlib.import_module("torch")

    def check(self) -> None:
        """Finds the user's mistakes before anything is compiled."""
        with blaming(self.request):
            self.choices.require_some()
            spelled: dict[str, Any] = {}
            for configuration in self.choices.configurations:
                if spelled.setdefault(spell(configuration), configuration) != configuration:
                    raise BuildError(f"two configurations would both be written as {spell(configuration)}")
        # If none can be traced, the first says why.
        variant = next(self._traceable(), None) or self.trace(0)
        if not self._is_supplied(variant):
            for tensor in self.call(variant).tensors.values():
                if tensor.type.is_index and not tensor.is_output and tensor.name not in self.request.inputs:
                    note(f"{self}: {tensor.name} is made up: if it holds indices or lengths, give it")

    def functions(self, variant: Variant) -> UserFunctions:
        return UserFunctions(self.choices.kernel, variant, self.tracer.sources)

    def _is_supplied(self, variant: Variant) -> bool:
        tensors = {each["name"] for each in variant.program.signature["parameters"] if "shape" in each}
        return self.choices.kernel.supply_prog is not None and tensors.isdisjoint(self.request.inputs)

    def _given(self, variant: Variant) -> dict[str, Any]:
        request, signature = self.request, variant.program.signature
        known = dict.fromkeys([*signature["symbols"], *(each["name"] for each in signature["parameters"])])
        # One list of inputs serves all of a kernel's shapes, of which some may fix what others leave open.
        if unknown := request.inputs.keys() - known.keys() - request.arguments.keys():
            raise BuildError(f"it has no input named {min(unknown)}; it has {', '.join(known)}")
        plain = {name: value for name, value in request.inputs.items() if not isinstance(value, Python)}
        names = {"np": np, "random": np.random.default_rng(0), **plain, **self.choices.given}
        with self.tracer.sources.opened(request.source) as module:
            return {
                name: plain[name] if name in plain else to_numpy(evaluated(value, request, module, **names))
                for name, value in request.inputs.items()
            }

    def call(self, variant: Variant) -> Call:
        with blaming(self.request):
            supplied = self.functions(variant).supplied() if self._is_supplied(variant) else {}
            given = supplied | self._given(variant)
            return make_call(variant.program.signature, given, self.choices.kernel.supply_type.name)
