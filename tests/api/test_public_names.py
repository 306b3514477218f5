import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import catalode
from catalode.api.base import StoreBase

ROOT = Path(__file__).parents[2]
VERBS = {n: f for n, f in inspect.getmembers(catalode.Store, inspect.isfunction) if n[0] != "_"}
WALK = """
import sys, catalode
for name in sys.argv[1:]:
    here = catalode
    for part in name.split(".")[1:]:
        assert part in dir(here), name
        here = getattr(here, part)
"""


def names_in(text):
    dotted = re.findall(r"(?<![\w/.])catalode(?:\.(?!duckdb)\w+)+", text)
    imports = re.findall(r"from (catalode[\w.]*) import ([\w, ]+)", text)
    return {*dotted, *(f"{home}.{it}" for home, names in imports for it in names.split(", "))}


def documented():
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    return names_in("\n".join(page.read_text(encoding="utf-8") for page in pages))


def test_every_documented_name_works_after_a_plain_import():
    assert {"catalode.Store", "catalode.ml.cluster.on_cluster"} <= documented()
    subprocess.run([sys.executable, "-c", WALK, *documented()], check=True)


def test_the_examples_import_only_documented_names():
    scripts = "\n".join(it.read_text(encoding="utf-8") for it in ROOT.glob("examples/*.py"))
    known = {name.rsplit(".", n)[0] for name in documented() for n in range(name.count(".") + 1)}
    assert names_in(scripts) - known == set()


def test_no_family_of_verbs_inherits_from_another():
    assert {family.__bases__ for family in catalode.Store.__bases__} == {(StoreBase,)}


@pytest.mark.parametrize("verb", VERBS)
def test_every_verb_names_its_arguments_and_says_what_it_does(verb):
    kinds = [it.kind for it in inspect.signature(VERBS[verb]).parameters.values()]
    assert VERBS[verb].__doc__ and inspect.Parameter.VAR_KEYWORD not in kinds
