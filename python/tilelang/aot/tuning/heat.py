"""The configurations that take the same arguments, and whose results can so be compared."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import BuildError, note
from .agreement import Judge, Tolerance, Undecided
from .bench_process import BenchProcess, KernelFailure, Setup
from .call import Results
from .subject import Subject

ADVICE = "Give it a ref_prog, wider tolerances or fitting inputs, or remove the wrong configurations"


class NoWinner(BuildError):
    pass


@dataclass(frozen=True)
class Entrant:
    file: Path
    seconds: float
    samples: Results


class Heat:
    def __init__(self, subject: Subject, number: int, bench: BenchProcess, setup: Setup) -> None:
        """`number` is that of any of its configurations."""
        self._subject, self._bench, self.setup = subject, bench, setup
        self.entrants: dict[int, Entrant] = {}
        self._settings = settings = subject.choices.kernel
        self._functions = subject.functions(subject.trace(number))
        self._expected = self._functions.expected(setup.call)
        tolerance = Tolerance(settings.rtol, settings.atol, settings.max_mismatched_ratio)
        # The default ratio is for a reference that rounds in another way, and would excuse whole tiles.
        is_default = settings.max_mismatched_ratio == type(settings).max_mismatched_ratio
        self._judge = Judge(setup.call, tolerance, list(self._expected), is_default and not self._expected)
        self._witnesses: dict[int, Results] = {}

    def _against_reference(self) -> dict[int, str]:
        tensors = self.setup.call.tensors
        sampled = {at: bits[tensors[at].sample.positions(len(bits))] for at, bits in self._expected.items()}
        verdicts = {
            number: self._judge.difference(each.samples, sampled) for number, each in self.entrants.items()
        }
        return {number: f"it disagrees with ref_prog: {text}" for number, text in verdicts.items() if text}

    def _written(self) -> list[int]:
        """A write to a few elements of a large tensor may be in no sample: then it may be any."""
        tensors, entrants = self.setup.call.tensors, self.entrants.values()
        return [
            at
            for at, tensor in tensors.items()
            if tensor.is_output or not all(tensor.is_unchanged_in(each.samples[at]) for each in entrants)
        ] or list(tensors)

    def _vote(self) -> dict[int, str]:
        samples = {number: self.entrants[number].samples for number in sorted(self.entrants)}
        written = self._written()
        outputs = [at for at in written if self.setup.call.tensors[at].is_output]
        # Each configuration may use a workspace in its own way.
        for compared in (written, outputs) if outputs and outputs != written else (written,):
            self._judge = replace(self._judge, compared=compared)
            try:
                outside = self._judge.dissenters(samples)
            except Undecided as error:
                undecided = error
                continue
            if compared is outputs:
                note(f"{self._subject}: only its outputs are compared, as there is no agreement on the rest")
            return outside
        raise self._undecided(undecided)

    def _undecided(self, error: Undecided) -> NoWinner:
        one, other, difference = error.args
        return NoWinner(
            f"{self._subject}: its configurations disagree, and no majority shows which are right. Between "
            f"{self._subject.label(one)} and {self._subject.label(other)}, {difference}. {ADVICE}"
        )

    def _against_majority(self) -> dict[int, str]:
        outside = self._vote()
        member = min(self.entrants.keys() - outside.keys())
        if self._judge.is_blank(self.entrants[member].samples):
            with suppress(KernelFailure):
                if self._judge.is_blank(self._whole(member)):
                    raise NoWinner(f"{self._subject}: its results are all NaN or unwritten: give it inputs")
        return {number: f"it disagrees with the majority: {text}" for number, text in outside.items()}

    def wrong(self) -> dict[int, str]:
        """By their samples."""
        if self._settings.skip_check or not self.entrants:
            return {}
        if self._expected:
            return {} if self._settings.manual_check_prog else self._against_reference()
        if len(self.entrants) == 1:
            note(f"{self._subject}: nothing checks the results of {self._subject.label(min(self.entrants))}")
        return self._against_majority()

    def _whole(self, number: int) -> Results:
        if number in self._witnesses:
            return self._witnesses[number]
        return self._bench.whole(self.setup, self.entrants[number].file, self._judge.compared)

    def objection(self, number: int) -> str | None:
        """To all of a winner's results, and not just a sample. Two others can outvote it."""
        if self._settings.skip_check:
            return None
        found = self._whole(number)
        if self._expected and self._settings.manual_check_prog:
            return self._functions.objection(self.setup.call, found, self._expected)
        if self._expected:
            difference = self._judge.difference(found, self._expected)
            return difference and f"it disagrees with ref_prog: {difference}"
        return self._outvoted(number, found)

    def _outvoted(self, number: int, found: Results) -> str | None:
        # The slowest is the least like the winner, and so the least likely to share its mistake.
        others = sorted(self.entrants.keys() - {number}, key=lambda other: -self.entrants[other].seconds)
        results = {number: found}
        for witness in dict.fromkeys(others[:1] + others[len(others) // 2 :][:1]):
            with suppress(KernelFailure):
                results[witness] = self._witnesses[witness] = self._whole(witness)
                if self._judge.difference(found, results[witness]) is None:
                    return None
        try:
            difference = self._judge.dissenters(results).get(number)
        except Undecided as error:
            raise self._undecided(error) from None
        return difference and f"it disagrees with others: {difference}"
