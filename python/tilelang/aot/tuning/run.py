"""Tunes every autotuned kernel that has no current winner for a device of the host."""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ..architectures import target_for
from ..build import Resources, prepare_workers
from ..errors import BuildError, note
from ..plan import Tracer, current_callbacks
from ..request import Request
from ..spelling import spell
from ..winners import Winner, choices_digest, record_winner, traced_digest, winners_so_far
from .bench_process import BenchProcess
from .compiling import Compilation, Task
from .contest import Contest
from .devices import Device, device_for
from .heat import NoWinner
from .journal import Journal, remove_abandoned
from .subject import Subject


@dataclass(frozen=True)
class Options:
    remote: str | None
    # Whether to tune those that have a current winner too.
    again: bool
    # Whether the user has named the architectures, and so expects each to be tuned.
    insists: bool
    quiet: bool
    cache_folder: Path | None


def _file_of(subject: Subject) -> Path:
    if subject.request.winners is None:
        raise BuildError(f"{subject}: say where to keep its winner, with --winners or the manifest's winners")
    return subject.request.winners


def find_subjects(requests: Sequence[Request], tracer: Tracer) -> list[Subject]:
    subjects = [
        Subject(request, choices, tracer, current_callbacks())
        for request, choices in tracer.expanded(requests)
        if choices
    ]
    if not subjects:
        raise BuildError(
            "there is nothing to tune: no kernel has @tilelang.autotune and a parameter left open"
        )
    seen: dict[object, Subject] = {}
    for subject in subjects:
        if seen.setdefault((_file_of(subject), subject.entry), subject) is not subject:
            raise BuildError(f"two kernels would share the winner of {subject}: give them different names")
        subject.import_torch_if_wanted()
    return subjects


def _on_devices(
    subjects: Sequence[Subject], devices: Sequence[Device], options: Options
) -> dict[Subject, Device]:
    architectures = dict.fromkeys(subject.request.architecture for subject in subjects)
    found = {name: device_for(name, devices, or_later=options.insists) for name in architectures}
    if lacking := [name for name, device in found.items() if device is None]:
        host = f"'{options.remote}' reaches" if options.remote else "this machine has"
        text = (
            f"no device for {', '.join(lacking)}: {host} only {', '.join(dict.fromkeys(map(str, devices)))}"
        )
        if options.insists or len(lacking) == len(found):
            raise BuildError(f"there is {text}" + ("" if options.remote else ". --remote names another"))
        note(f"tuning the rest, as there is {text}")
    return {subject: device for subject in subjects if (device := found[subject.request.architecture])}


def _note_leftovers(subjects: Sequence[Subject]) -> None:
    """They are not deleted, since another command may build from the same file."""
    kernels = {(subject.entry.kernel, subject.entry.architecture) for subject in subjects}
    for file in dict.fromkeys(map(_file_of, subjects)):
        for entry in sorted(winners_so_far(file).keys() - {subject.entry for subject in subjects}):
            if (entry.kernel, entry.architecture) in kernels:
                note(f"{file} also has a winner of {entry}: delete it if nothing builds that any more")


def pending(subjects: Sequence[Subject], bench: BenchProcess, options: Options) -> dict[Subject, Device]:
    """Runs the user's Python, which may start the command again."""
    known = {file: winners_so_far(file) for file in set(map(_file_of, subjects))}
    chosen = {}
    for subject, device in _on_devices(subjects, bench.connect(), options).items():
        winner = None if options.again else known[_file_of(subject)].get(subject.entry)
        if winner and subject.has_won(winner):
            if not options.quiet:
                print(f"{subject} is already tuned", file=sys.stderr)
        else:
            subject.check()
            chosen[subject] = device
    _note_leftovers(subjects)
    return chosen


def _record(subject: Subject, device: Device, number: int, seconds: float) -> None:
    winner = Winner(
        inputs=spell(subject.request.inputs),
        configuration=spell(subject.choices.configurations[number]),
        device=device.name,
        microseconds=float(f"{seconds * 1e6:.3g}"),
        chosen_from=choices_digest(subject.choices),
        traced=traced_digest(subject.trace(number).program),
    )
    record_winner(_file_of(subject), subject.entry, winner)


def _compiled(compilation: Compilation, task: Task) -> Path:
    [(_, compiled)] = compilation.results([task])
    if isinstance(compiled, str):
        raise BuildError(f"cannot compile for {task.request.architecture}: {compiled}")
    return compiled.file


def tune(
    subjects: dict[Subject, Device],
    tracer: Tracer,
    bench: BenchProcess,
    resources: Resources,
    options: Options,
) -> None:
    """Each winner is written as it is found. A kernel that has none does not stop the others."""
    architectures = dict.fromkeys(subject.request.architecture for subject in subjects)
    gathers = {
        name: Task(Request(None, f"{__package__}.gather", "gather", name), {}, tracer.stock_callbacks)
        for name in architectures
    }
    tasks = [*gathers.values(), *(task for subject in subjects for task in subject.tasks)]
    prepare_workers({target_for(name)["kind"] for name in architectures})
    failures = []
    with (
        tempfile.TemporaryDirectory(prefix="tilelang-") as scratch,
        closing(Compilation(tasks, tracer, resources, Path(scratch))) as compilation,
    ):
        files = {name: _compiled(compilation, task) for name, task in gathers.items()}
        for subject, device in subjects.items():
            if device.kind == "cpu" and not options.remote:
                # The compilers would take the cores that it is timed on.
                compilation.finish()
            journal = Journal(options.cache_folder, subject.entry, device, options.remote)
            gather = files[subject.request.architecture]
            contest = Contest(subject, bench, device, gather, journal, quiet=options.quiet)
            last = winners_so_far(_file_of(subject)).get(subject.entry)
            results = compilation.results(subject.tasks)
            try:
                _record(subject, device, *contest.winner(results, last.configuration if last else None))
            except NoWinner as error:
                failures.append(str(error))
            journal.discard()
    if resources.cache and options.cache_folder:
        resources.cache.remove_unused()
        remove_abandoned(options.cache_folder)
    if failures:
        raise BuildError("\n".join(failures))
