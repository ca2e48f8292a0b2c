"""Finds the fastest of one kernel's configurations whose results are right."""

import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from ..errors import note
from ..spelling import spell
from .bench_process import BenchProcess, KernelFailure, Setup
from .compiling import Compiled
from .devices import Device
from .heat import Entrant, Heat, NoWinner
from .journal import Journal, Trial
from .subject import Subject

# Each configuration is timed this often, and more often if it is no slower than `CLOSE` times the best.
FIRST_RUNS, FURTHER_RUNS = 3, 12
CLOSE = 1.25
# The finalists are those that are close, within these bounds.
FEWEST, MOST = 3, 10
# The finalists take turns, so that a change of clock speed or load hits them all.
ROUNDS, RUNS_IN_A_TURN = 5, 20
SECONDS_FOR_A_TURN = 0.2
# The last winner stays unless it is beaten by more than this, so that noise does not change the file.
NOISE = 1.01


def _gist(text: str) -> str:
    """One line of a compiler's or a kernel's complaint."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return next((line for line in reversed(lines) if "error:" in line.lower()), lines[-1])[:300]


def _affordable(runs: int, seconds: float) -> int:
    return max(1, min(runs, int(SECONDS_FOR_A_TURN / max(seconds, 1e-9))))


def _duration(seconds: float) -> str:
    return f"{seconds * 1e6:,.1f} us"


class Contest:
    def __init__(
        self,
        subject: Subject,
        bench: BenchProcess,
        device: Device,
        gather: Path,
        journal: Journal,
        *,
        quiet: bool,
    ) -> None:
        self._subject, self._bench, self._journal, self._is_quiet = subject, bench, journal, quiet
        self._device, self._gather = device, gather
        self._heats: dict[str, Heat] = {}
        self._call_digests: dict[Heat, str] = {}
        self._heat_of: dict[int, Heat] = {}
        self._first_with: dict[Path, int] = {}
        self._dropped: dict[int, str] = {}

    def _say(self, text: str) -> None:
        if not self._is_quiet:
            print(text, file=sys.stderr)

    def _entrant(self, number: int) -> Entrant:
        return self._heat_of[number].entrants[number]

    def _drop(self, number: int, reason: str) -> None:
        self._dropped[number] = reason
        if heat := self._heat_of.pop(number, None):
            del heat.entrants[number]
            note(f"{self._subject}: dropped {self._subject.label(number)}: {_gist(reason)}")

    def _heat(self, number: int, compiled: Compiled) -> Heat:
        if compiled.interface not in self._heats:
            subject = self._subject
            call = subject.call(subject.trace(number))
            setup = Setup(self._device, self._gather, call, subject.choices.kernel.timeout)
            heat = self._heats[compiled.interface] = Heat(subject, number, self._bench, setup)
            self._call_digests[heat] = call.digest()
        return self._heats[compiled.interface]

    def _measure(self, setup: Setup, file: Path) -> Trial:
        try:
            samples = self._bench.sampled(setup, file)
            times = self._bench.timed(setup, file, FIRST_RUNS)
            if all(min(times) <= CLOSE * self._entrant(other).seconds for other in self._heat_of):
                times += self._bench.timed(setup, file, _affordable(FURTHER_RUNS, min(times)))
        except KernelFailure as failure:
            return Trial(failure=str(failure))
        # The compilers, which still run, can only make a time longer.
        return Trial(sorted(times)[len(times) // 4], samples)

    def _enter(self, number: int, compiled: Compiled | str) -> str:
        """What became of it."""
        if isinstance(compiled, str):
            self._drop(number, compiled)
            return f"dropped, as it does not compile: {_gist(compiled)}"
        if (twin := self._first_with.setdefault(compiled.file, number)) != number:
            # Which of them stands for both must not depend on which was compiled first.
            if number < twin and twin in self._heat_of:
                heat = self._heat_of[number] = self._heat_of.pop(twin)
                heat.entrants[number], self._first_with[compiled.file] = heat.entrants.pop(twin), number
            return f"the same code as {self._subject.label(twin)}"
        heat = self._heat(number, compiled)
        key = compiled.file.name, self._call_digests[heat], heat.setup.timeout
        earlier = self._journal.load(*key)
        trial = earlier or self._measure(heat.setup, compiled.file)
        if not earlier:
            self._journal.store(trial, *key)
        suffix = " (resumed)" if earlier else ""
        if trial.failure:
            self._drop(number, trial.failure)
            return f"dropped: {_gist(trial.failure)}{suffix}"
        self._heat_of[number] = heat
        heat.entrants[number] = Entrant(compiled.file, trial.seconds, trial.samples)
        return _duration(trial.seconds) + suffix

    def _final(self, finalists: list[int]) -> dict[int, float]:
        times: dict[int, list[float]] = {number: [] for number in finalists}
        for _ in range(ROUNDS):
            for number in list(times):
                entrant, setup = self._entrant(number), self._heat_of[number].setup
                runs = _affordable(RUNS_IN_A_TURN, entrant.seconds)
                try:
                    times[number] += self._bench.timed(setup, entrant.file, runs)
                except KernelFailure as failure:
                    self._drop(number, str(failure))
                    del times[number]
        return {number: median(each) for number, each in times.items()}

    def _passes(self, number: int) -> bool:
        try:
            objection = self._heat_of[number].objection(number)
        except KernelFailure as failure:
            objection = str(failure)
        if objection:
            self._drop(number, objection)
        return not objection

    def winner(
        self, results: Iterable[tuple[int, Compiled | str]], last_winner: str | None
    ) -> tuple[int, float]:
        """Its number and its seconds."""
        subject, configurations = self._subject, self._subject.choices.configurations
        self._say(f"tuning {subject} on {self._device}")
        for count, (number, compiled) in enumerate(results, 1):
            outcome = self._enter(number, compiled)
            self._say(f"[{count}/{len(configurations)}] {subject.label(number)}: {outcome}")
        for heat in self._heats.values():
            for number, reason in heat.wrong().items():
                self._drop(number, reason)
        holders = [number for number in self._heat_of if spell(configurations[number]) == last_winner]
        while ranked := sorted(self._heat_of, key=lambda number: self._entrant(number).seconds):
            limit = CLOSE * self._entrant(ranked[0]).seconds
            close = sum(self._entrant(number).seconds <= limit for number in ranked)
            best = ranked[: min(max(close, FEWEST), MOST)]
            finalists = [number for number in ranked if number in best or number in holders]
            self._say(f"timing the best {len(finalists)} again")
            seconds = self._final(finalists)
            for number in sorted(seconds, key=lambda each: seconds[each] / (NOISE if each in holders else 1)):
                if self._passes(number):
                    self._say(f"winner: {subject.label(number)}: {_duration(seconds[number])}")
                    return number, seconds[number]
        first = min(self._dropped)
        raise NoWinner(
            f"{subject}: no configuration is left. Of {subject.label(first)}: {self._dropped[first]}"
        )
