"""A copy of the compiling machinery, with two small kernels, stands in for an installation."""

import os
import pkgutil
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from numba.extending import is_jitted

from mcf import kernel_cache

HELPER = "from mcf.compiled import inner\n@inner\ndef step():\n    return {}\n"
CALLER = "from mcf.compiled import kernel\nfrom mcf.helper import step\n@kernel\ndef add(x):\n    return x + step()\n"
SCRIPT = "from mcf.caller import add; print(add(10), len(add.stats.cache_hits), add.stats.cache_path)"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes")


@pytest.fixture
def package(tmp_path):
    (package := tmp_path / "mcf").mkdir()
    for name in ("compiled.py", "kernel_cache.py"):
        shutil.copy(kernel_cache.PACKAGE / name, package)
    for name, text in {"__init__": "", "helper": HELPER.format(1), "caller": CALLER}.items():
        (package / f"{name}.py").write_text(text)
    return package


def run(package, **environment):
    inherited = {key: value for key, value in os.environ.items() if key not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    command = [sys.executable, "-B", "-c", SCRIPT]
    output = subprocess.check_output(command, cwd=package.parent, env=inherited | environment, text=True)
    answer, hits, folder = output.strip().split(maxsplit=2)
    return int(answer), int(hits), Path(folder)


def test_a_kernel_is_kept_until_a_helper_in_another_file_changes(package):
    *first, folder = run(package, NUMBA_CACHE_DIR=str(package.parent))
    assert first == [11, 0]
    assert run(package, NUMBA_CACHE_DIR=str(package.parent)) == (11, 1, folder)
    (package / "helper.py").write_text(HELPER.format(2))
    assert run(package, NUMBA_CACHE_DIR=str(package.parent))[:2] == (12, 0)
    assert not folder.exists()


@posix
def test_it_runs_where_neither_the_package_nor_the_home_can_be_written(package, tmp_path):
    # Not even root can make a folder where a file is.
    (blocked := package / "__pycache__").touch()
    (temporary := tmp_path / "temporary").mkdir()
    answer, _, folder = run(package, HOME=str(blocked), TMPDIR=str(temporary))
    assert answer == 11
    assert folder.is_relative_to(temporary.resolve())
    assert not list(temporary.iterdir())


@posix
@pytest.mark.parametrize("opened", [lambda kept: kept, lambda kept: kept.parent, lambda kept: kept.parents[1]])
def test_a_folder_that_others_can_write_is_passed_over(tmp_path, monkeypatch, opened):
    places = [tmp_path.resolve() / "first", tmp_path.resolve() / "second"]
    monkeypatch.setattr(kernel_cache, "_places", lambda: places)
    kept = kernel_cache.folder.__wrapped__()
    assert kept.is_relative_to(places[0])
    opened(kept).chmod(0o777)
    assert kernel_cache.folder.__wrapped__().is_relative_to(places[1])
    places.pop()
    assert kernel_cache.folder.__wrapped__() is None


def test_a_share_is_claimed_once(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_cache, "folder", lambda: tmp_path)
    assert kernel_cache.is_unclaimed("tree")
    assert [kernel_cache.claim("tree"), kernel_cache.claim("tree")] == [True, False]
    assert not kernel_cache.is_unclaimed("tree")


def test_every_file_with_compiled_code_counts_towards_the_version():
    names = [
        module.name
        for part in ("cohort", "linear", "models", "selectors", "stats")
        for module in pkgutil.walk_packages([str(kernel_cache.PACKAGE / part)], f"mcf.{part}.")
    ]
    kernels = [value for name in names for value in vars(import_module(name)).values() if is_jitted(value)]
    assert len(kernels) > 50
    assert {Path(kernel.py_func.__code__.co_filename) for kernel in kernels} <= set(kernel_cache.sources())
