import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import xgboost

from mcf.project.record import software

ROOT = Path(__file__).parents[1]


def imported(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_every_imported_library_is_declared():
    extra = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["dask"]
    declared = set(re.findall(r"^[\w-]+", "\n".join([(ROOT / "requirements.txt").read_text(), *extra]), re.M))
    files = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("mcf/**/*.py")]
    modules = {name.split(".")[0] for file in files for name in imported(file)} - {"mcf", *sys.stdlib_module_names}
    providers = packages_distributions()
    names = {each: {name.lower().replace("_", "-") for name in [each, *providers.get(each, [])]} for each in modules}
    assert "numpy" in modules and [each for each in modules if not names[each] & declared] == []


def test_the_record_has_the_version_of_the_xgboost_that_runs():
    assert software()["xgboost"] == xgboost.__version__
