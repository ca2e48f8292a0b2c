"""A kernel refuses what its integers cannot hold, and takes all that they can."""

import json

import pytest

from tests.support import PYTHON

both_adapters = pytest.mark.parametrize("adapter", ["tvm_ffi", "cython"])


@pytest.fixture(scope="module")
def outcomes(system):
    with_torch = system(*PYTHON, "python3dist(torch)", caching=True)
    return json.loads(with_torch.python("narrow_integers.py"))


@both_adapters
def test_a_dimension_past_int32_is_refused_with_its_value(outcomes, adapter):
    refusal, longest = outcomes[adapter]["dimension"]
    assert "input X shape[0] does not fit int32" in refusal
    assert refusal.endswith(f"got: {2**31 + 8}")
    assert longest == 7


def test_a_stride_past_int32_is_refused(outcomes):
    refusal, short = outcomes["tvm_ffi"]["stride"]
    assert "input X strides[0] does not fit int32" in refusal
    assert short == 7


@both_adapters
def test_over_two_billion_elements_work_where_nothing_overflows(outcomes, adapter):
    assert outcomes[adapter]["int64 dimension"] == outcomes[adapter]["many elements"] == [7]


@both_adapters
def test_the_kernels_own_arithmetic_is_refused_from_the_first_value_that_overflows(outcomes, adapter):
    product, rounded_up, largest = outcomes[adapter]["product"]
    assert "computes m * n, which does not fit int32" in product
    assert rounded_up.endswith(f"got: {2**31}")
    assert largest == 2**23 - 1


@both_adapters
def test_a_scalar_does_not_wrap(outcomes, adapter):
    too_large, too_small, extremes = outcomes[adapter]["scalar"]
    assert "scalar a does not fit int32" in too_large
    assert "scalar b does not fit int8" in too_small
    assert extremes == -(2**31) + 127


def test_expected_is_the_kernels_value_and_got_is_the_callers(outcomes):
    short, wrapping, matrix = outcomes["tvm_ffi"]["fixed"]
    assert short.endswith("expected: 4, got: 3")
    assert wrapping.endswith(f"expected: 4, got: {2**32 + 4}")
    assert matrix.endswith("expected: 1, got: 2")


def test_a_function_with_no_name_has_limits_too(warm_python):
    script = """
from tilelang import tvm
from tilelang.aot.limits import guard_callable
function = tvm.tirx.PrimFunc([tvm.tirx.Var("count", "int32")], tvm.tirx.Evaluate(0))
guard_callable(print, function, [])(2**31)
"""
    assert "kernel main scalar count" in warm_python.error_of("python3", "-c", script)
