import pytest

pytest.register_assert_rewrite("tests.run_cases", "tests.support")
