"""The parts of tuning that need no compiler: the file of winners, element types, and the vote."""

import enum
import tomllib
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.unit.aot import modules

errors, spelling, winners = modules("errors", "spelling", "winners")
agreement, call, devices, elements = modules(
    *(f"tuning.{name}" for name in ("agreement", "call", "devices", "elements"))
)

STORED = """\
# Written by tilelang-compile --tune, which keeps no other comment. Builds read it, so commit it.
format = 1

[[winner]]
kernel = "gemm"
architecture = "sm_80"
arguments = { depth = 512, dtype = "float16" }
configuration = { stages = 2, tile = 128 }
device = "NVIDIA A100"
microseconds = 21.5
chosen_from = "0123456789abcdef"
traced = "fedcba9876543210"

[[winner]]
kernel = "gemm"
function = "hopper_gemm"
architecture = "sm_90a"
arguments = {}
inputs = { rows = 4096 }
configuration = { pass_configs = { "tl.enable_fast_math" = true }, policy = { python = "Policy.ROW" } }
device = "NVIDIA H100"
microseconds = 9.0
chosen_from = "0123456789abcdef"
traced = "fedcba9876543210"
"""
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@pytest.fixture
def stored(tmp_path):
    path = tmp_path / "winners.toml"
    path.write_text(STORED)
    return path


def test_winners_are_written_in_one_way_whatever_their_order(stored, tmp_path):
    for entry, winner in reversed(winners.read_winners(stored).items()):
        winners.record_winner(tmp_path / "new/again.toml", entry, winner)
    assert (tmp_path / "new/again.toml").read_text() == STORED


def test_a_file_that_an_editor_has_saved_or_reformatted_means_the_same(stored):
    expected = winners.read_winners(stored)
    edited = STORED.replace('{ depth = 512, dtype = "float16" }', "{dtype='float16', depth=0x200}")
    stored.write_bytes(edited.replace("\n", "\r\n").encode("utf-8-sig"))
    assert winners.read_winners(stored) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (STORED.replace("format = 1", "format = 2"), "its format is 2"),
        ('architectures = ["cpu"]', "not a file of winners"),
        (STORED.replace("\n[[winner]]", "\n<<<<<<< HEAD\n[[winner]]"), "line 4"),
        (STORED + STORED.partition("format = 1")[2], "two winners of gemm"),
        (STORED.replace("sm_80", "SM_80"), "'SM_80' is not cpu"),
        (STORED.replace("traced", "tarced"), "did you mean traced"),
        (STORED.replace('device = "NVIDIA H100"\n', ""), "number 2 has no device"),
    ],
)
def test_a_file_that_is_not_understood_is_refused_and_left_alone(stored, content, cause):
    [entry, winner] = winners.read_winners(stored).popitem()
    stored.write_text(content)
    with pytest.raises(errors.BuildError, match=cause):
        winners.record_winner(stored, entry, winner)
    assert stored.read_text() == content


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(VALUES)
def test_a_value_that_is_read_back_is_spelled_the_same(value):
    text = spelling.spell(value)
    assert spelling.spell(tomllib.loads(f"value = {text}")["value"]) == text


class Policy(enum.IntEnum):
    ROW = 1


@dataclass
class Tiles:
    rows: int


class Bare:
    def __init__(self):
        self.rows = 2


@pytest.mark.parametrize(
    ("value", "name"),
    [
        (Policy.ROW, "Policy.ROW"),
        (Tiles(2), "Tiles(rows=2)"),
        (Bare(), "Bare({ rows = 2 })"),
        (modules, "modules"),
    ],
)
def test_objects_are_named_without_their_addresses(value, name):
    assert spelling.spell(value) == f'{{ python = "{name}" }}'


@pytest.mark.parametrize(
    ("dtype", "one", "largest", "largest_bits"),
    [
        ("bfloat16", 0x3F80, 2.0**128 - 2.0**120, 0x7F7F),
        ("float8_e4m3fn", 0x38, 448, 0x7E),
        ("float8_e4m3fnuz", 0x40, 240, 0x7F),
        ("float8_e5m2", 0x3C, 57344, 0x7B),
        ("float8_e8m0fnu", 0x7F, 2.0**127, 0xFE),
        ("float16x2", 0x3C00, 65504, 0x7BFF),
    ],
)
def test_floats_have_the_bits_that_their_standards_give(dtype, one, largest, largest_bits):
    element = elements.ElementType.named(dtype)
    bits = element.encode([1.0001, largest])
    assert bits.tolist() == [one, largest_bits]
    assert element.decode(bits).tolist() == [1, largest]
    assert np.isnan(element.to_compare(element.unwritten())).all()


def test_packed_and_vector_types_take_their_real_size():
    names = ("int4", "float4_e2m1fnx2", "float16x2", "bool")
    assert [elements.ElementType.named(name).count(5) for name in names] == [3, 5, 10, 5]


def output(count, dtype="float32"):
    return call.Tensor("Out", dtype, (count,), True, elements.ElementType.named(dtype).unwritten())


def test_a_sample_reaches_every_row_and_column_and_the_last_element():
    positions = output(4096 * 4096).sample.positions(4096 * 4096)
    assert len(set(positions)) == call.SAMPLE_SIZE
    assert (len(set(positions % 4096)), len(set(positions // 4096))) == (4096, 4096)
    assert 4096 * 4096 - 1 in positions


def dissenters(*results, is_strict=False):
    tensor = output(len(results[0]))
    judge = agreement.Judge(call.Call([tensor]), agreement.Tolerance(0.01, 0.01, 0.01), [0], is_strict)
    return list(
        judge.dissenters({number: {0: tensor.type.encode(each)} for number, each in enumerate(results)})
    )


RIGHT = np.linspace(1, 2, 1000)
ONE_OFF, ONE_MISSING = (np.append(RIGHT[:-1], last) for last in (50, np.nan))


def test_the_majority_decides_and_not_the_first():
    assert dissenters(RIGHT + 1, RIGHT, RIGHT * 1.001, RIGHT * 0.999) == [0]
    # The first is too far from the last two, and the second is close to all.
    assert dissenters(RIGHT * 0.99, RIGHT, RIGHT * 1.01, RIGHT * 1.011) == []


def test_a_stray_value_is_allowed_but_no_missing_one():
    assert dissenters(RIGHT, RIGHT, ONE_OFF, ONE_MISSING) == [3]
    assert dissenters(ONE_MISSING, ONE_MISSING) == []


def test_strictly_a_wild_value_is_allowed_only_where_there_is_no_majority_without_it():
    rounded = np.append(RIGHT[:-1], 1.75)
    assert dissenters(ONE_OFF, RIGHT, RIGHT, rounded, is_strict=True) == [0]
    assert dissenters(ONE_OFF, RIGHT, is_strict=True) == []


@pytest.mark.parametrize(
    "results",
    [(RIGHT, RIGHT + 1), (RIGHT, RIGHT, RIGHT + 1, RIGHT + 2), (ONE_MISSING, ONE_MISSING, RIGHT)],
    ids=["a tie", "only a half", "a majority that writes less"],
)
def test_nothing_is_decided_without_a_sound_majority(results):
    with pytest.raises(agreement.Undecided):
        dissenters(*results)


@pytest.mark.parametrize(
    ("architecture", "or_later", "index"),
    [
        ("sm_90a", False, 1),
        ("sm_80", False, None),
        ("sm_80", True, 0),
        ("sm_89", True, None),
        ("sm_100a", True, None),
        ("gfx90a", False, 3),
    ],
)
def test_a_device_stands_for_an_architecture_that_it_runs(architecture, or_later, index):
    present = [
        devices.Device("gpu", at, "", name) for at, name in enumerate(("sm_86", "sm_90", "sm_103", "gfx90a"))
    ]
    assert getattr(devices.device_for(architecture, present, or_later=or_later), "index", None) == index
