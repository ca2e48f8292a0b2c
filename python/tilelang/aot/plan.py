"""Traces every kernel that is asked for, before any is compiled."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import tvm_ffi

from .choices import Arguments, Choices
from .elaborate import choices_of, elaborate, variants_of
from .errors import BuildError, note
from .library import MOST_VARIANTS
from .program import Program
from .request import Request
from .sources import Sources
from .spelling import describe
from .winners import Entry, Winners, read_winners, traced_digest

# The functions that TileLang lets a source replace, to edit or compile its generated code.
CALLBACKS = [
    *(f"tilelang_callback_{kind}_postproc" for kind in ("cuda", "hip", "c_host")),
    *(f"tilelang_callback_{kind}_compile" for kind in ("cuda", "hip")),
]


@dataclass(frozen=True, eq=False)
class Variant:
    request: Request
    program: Program
    # As in `Traced`.
    returned: list[int]
    callbacks: dict[str, Any]
    # What a user's callback does is unknown, so its result is never taken from the cache.
    is_cacheable: bool

    def __str__(self) -> str:
        return str(self.request)

    def install_callbacks(self) -> None:
        install_callbacks(self.callbacks)


def current_callbacks() -> dict[str, Any]:
    return {name: tvm_ffi.get_global_func(name, allow_missing=True) for name in CALLBACKS}


def install_callbacks(callbacks: dict[str, Any]) -> None:
    for name, function in callbacks.items():
        if function is not None:
            tvm_ffi.register_global_func(name, function, override=True)
        elif tvm_ffi.get_global_func(name, allow_missing=True) is not None:
            tvm_ffi.remove_global_func(name)


def _are_same(first: dict[str, Any], second: dict[str, Any]) -> bool:
    return all(
        second[name] is None if one is None else one.same_as(second[name]) for name, one in first.items()
    )


@contextmanager
def blaming(request: Request) -> Iterator[None]:
    try:
        yield
    except BuildError as error:
        raise BuildError(f"{request}: {error}") from None
    except (Exception, SystemExit) as error:
        ours = str(Path(__file__).parent)
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if not frame.filename.startswith(ours)
        ]
        report = "".join([*traceback.format_list(frames), *traceback.format_exception_only(error)])
        raise BuildError(f"{request}:\n{report.rstrip()}") from None


def _refuse_twins(variants: Sequence[Variant]) -> None:
    """The runtime tells variants apart by their signatures alone, and would always pick the first."""
    seen: dict[str, Variant] = {}
    for variant in variants:
        signature = variant.program.signature
        numbers = {name: str(number) for number, name in enumerate(signature["symbols"])}
        parameters = [_anonymous(list(each.values())[1:], numbers) for each in signature["parameters"]]
        first = seen.setdefault(repr((signature["name"], signature["architecture"], parameters)), variant)
        if first is not variant:
            raise BuildError(f"no call could tell {first} from {variant}: give them different names")


def _anonymous(value: Any, numbers: dict[str, str]) -> Any:
    return (
        [_anonymous(item, numbers) for item in value]
        if isinstance(value, list | tuple)
        else numbers.get(value, value)
    )


class Tracer:
    """Runs the user's Python. Make it before any of that has run."""

    def __init__(self) -> None:
        self.sources = Sources()
        self.stock_callbacks = current_callbacks()

    def expanded(self, requests: Sequence[Request]) -> Iterator[tuple[Request, Choices | None]]:
        """A request for each variant, with what it leaves to tuning."""
        count = 0
        for listed in requests:
            with blaming(listed):
                variants = list(variants_of(listed, self.sources))
            if (count := count + len(variants)) > MOST_VARIANTS:
                raise BuildError(f"{listed}: a library holds at most {MOST_VARIANTS:,} variants")
            for request in variants:
                with blaming(request):
                    choices = choices_of(request, self.sources)
                yield request, choices

    def trace(self, request: Request, configuration: Arguments) -> Variant:
        with blaming(request):
            traced = elaborate(request, self.sources, configuration)
        # As in a Python program, a callback holds for the kernels that come after it.
        callbacks = current_callbacks()
        return Variant(
            request, traced.program, traced.returned, callbacks, _are_same(self.stock_callbacks, callbacks)
        )


def _autotuned(request: Request, choices: Choices, winners: Winners, tracer: Tracer) -> Variant:
    entry = Entry.create(request, choices)
    if (winner := winners.get(entry)) is None:
        with blaming(request):
            configuration = choices.untuned()
        if configuration:
            note(f"{request} is not tuned; it uses {describe(configuration)}")
        return tracer.trace(request, configuration)
    if (chosen := winner.among(choices)) is None:
        raise BuildError(
            f"{request}: its winner in {request.winners} was not chosen from the configurations that it "
            "has now: run again with --tune, or delete that entry"
        )
    variant = tracer.trace(request, chosen)
    # Without --tune, the command line has no reason to repeat the inputs.
    if winner.traced != traced_digest(variant.program) or (request.inputs and not winner.had_inputs(request)):
        note(f"{request} has changed since it was tuned; it still uses {describe(chosen)}")
    return variant


def plan(requests: Sequence[Request], tracer: Tracer) -> list[Variant]:
    winners_in = cache(read_winners)
    variants = []
    for request, choices in tracer.expanded(requests):
        winners = winners_in(request.winners) if request.winners else {}
        variants.append(
            _autotuned(request, choices, winners, tracer) if choices else tracer.trace(request, {})
        )
    if not variants:
        raise BuildError("there is no kernel to build: every list of shapes is empty")
    _refuse_twins(variants)
    return variants
