import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "module, loaded", [("strategies.registry", "set()"), ("planner.decide", "{'numpy'}")]
)
def test_slow_libraries_are_not_loaded_before_a_strategy_is_called(module, loaded):
    slow = {"numpy", "numba", "highspy"}
    code = f"import sys, pgveil.hiding.{module}; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == loaded
