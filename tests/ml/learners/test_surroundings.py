"""Fitting leaves the user's process as it was, and says what a machine lacks."""

import os
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from catalode import CatalodeError
from catalode.ml import compare, fit
from catalode.ml.learners import library

HASTY = {"name": "mlp", "parameters": {"max_iter": 2}}


def test_our_fits_are_quiet_and_the_users_own_still_warn(dataset):
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        before = list(warnings.filters)
        compare(dataset, [HASTY, "decision_tree"])
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda seed: fit(dataset, HASTY, seed=seed), range(8)))
        assert (warnings.filters, shown) == (before, [])
        MLPRegressor(max_iter=2).fit([[0], [1]], [0, 1])
    assert [it.category for it in shown] == [ConvergenceWarning]


def test_importing_the_learners_installs_no_filter():
    script = (
        "import warnings, catalode.ml.training.train;"
        "assert not [it for it in warnings.filters if 'converge' in str(it)]"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("error", ["OSError", "ValueError"])
def test_a_missing_openmp_names_the_remedy(tmp_path, monkeypatch, error):
    message = "dlopen(lib_trees.dylib, 0x0006): Library not loaded: @rpath/libomp.dylib"
    (tmp_path / "boosted_trees.py").write_text(f"raise {error}({message!r})")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CatalodeError, match="brew install libomp"):
        library("boosted_trees")


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    """Each cache folder would have to be made inside a file."""
    (tmp_path / "__pycache__").touch()
    (tmp_path / "kernel.py").write_text(
        "from catalode.util.compiled import compiled\n"
        "@compiled()\ndef double(x): return 2 * x\n"
        "print(double(21), double.stats.cache_path)"
    )
    blocked = dict.fromkeys(
        ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "__pycache__/x")
    )
    command = [sys.executable, tmp_path / "kernel.py"]
    assert subprocess.check_output(command, env=os.environ | blocked, text=True) == "42 None\n"
