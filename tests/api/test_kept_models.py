import json
import shutil

import numpy as np
import polars as pl
import pytest

import catalode
from catalode.ml.inputs import Inputs
from catalode.ml.search.space.choices import SpaceForm, strategy_for
from catalode.schema.collection_folder import Bundle


@pytest.fixture
def filled(store, modelled):
    shutil.copy(modelled.path, store.path)
    return store


def test_a_kept_model_names_its_trainer_and_only_a_curator_deletes_it(filled, cli):
    ada, bob = (catalode.User(*it) for it in (("ada", "curator"), ("bob", "reader")))
    curator, reader = (catalode.open(filled.path, it) for it in (ada, bob))
    model = curator.train("runs", curator.models_folder / "first", "ridge")
    [listed] = json.loads(cli("model", "list", "--format", "json").stdout)
    assert (listed["model"], listed["who"], listed["revision"]) == ("first", "ada", 4)
    assert listed["mae"] == pytest.approx(model.scores["grouped"]["mae"], rel=0.01)
    assert reader.model("first").load().snapshot.id == model.snapshot.id
    assert "200 to 500" in cli("model", "inputs", curator.models_folder / "first").stdout

    with pytest.raises(catalode.Forbidden):
        reader.delete_model("first")
    with pytest.raises(catalode.Forbidden):
        reader.train("runs", reader.models_folder / "second", "ridge")
    for name in ("..", "../test.models/first", str(curator.models_folder / "first")):
        with pytest.raises(catalode.CatalodeError, match="There is no model"):
            curator.delete_model(name)
    cli("model", "delete", "first")
    assert not list(filled.models_folder.iterdir())


def test_what_belongs_to_a_model_does_not_pass_to_another_of_its_name(filled, modelled):
    folder = filled.models_folder / "same"
    filled.train("runs", folder, "ridge")
    old = filled.model("same")
    old.load()
    old.explanation.mkdir()
    shutil.copytree(modelled.model("plain").folder, folder, dirs_exist_ok=True)
    new = filled.model("same")
    assert (new.load().recipe.name, new.who, new.explanation.exists()) == ("linear", None, False)
    for deed in (old.load, lambda: filled.delete_model(old.version)):
        with pytest.raises(catalode.CatalodeError, match="deleted or trained anew"):
            deed()
    filled.delete_model(new.version)
    assert not list(filled.models_folder.iterdir())


def test_inputs_are_the_given_fields_with_one_real_rows_values(filled):
    metal, celsius, mass = (inputs := filled.inputs("runs")).fields
    assert (sorted(metal.known), celsius.span, mass.label) == (
        ["Au", "Pt"],
        (200, 500),
        "mass_g (g)",
    )
    same = "FROM runs WHERE metal = ? AND temperature_c = ? AND mass_g = ?"
    assert filled.sql(same, metal.typical, celsius.typical, mass.typical).height
    many = Inputs(inputs.target, [metal] * 200 + [celsius])
    assert many.table().row(-1)[-1] == "200 to 500 degC"


def test_a_field_that_follows_from_another_is_not_asked_for(store):
    from catalode.demo.nox_coatings import simulate

    store.ingest("nox_coatings", simulate().head(12))
    names = [it.name for it in store.inputs("nox_coatings").fields]
    assert names == ["precursor", "deposition_c", "bubbler_c", "time_min"]


def test_a_form_gives_the_space_that_it_describes(modelled):
    inputs = modelled.inputs(modelled.model("plain").load())

    def space(celsius, **aim):
        choices = {"metal": {"value": "gold"}, "temperature_c": celsius}
        return SpaceForm.from_dict({"inputs": choices, **aim}).space(inputs)

    grid = space({"how": "range", "low": 200, "high": 300, "step": 25}, aim="lowest")
    assert (grid.size, grid.fixed, grid.blank) == (5, {"metal": "gold"}, ["mass_g"])
    assert grid.objectives[0].minimise and strategy_for(grid) == "exhaustive"
    assert strategy_for(space({"how": "range", "low": 200, "high": 300})) == "genetic"
    assert space({"how": "list", "values": ["250", "250.0", "1e2"]}).size == 2
    for celsius, aim, cause in (
        ({"how": "list", "values": ["hot"]}, {}, "plain number in degC"),
        ({"how": "range", "low": 200}, {}, "both ends"),
        ({"value": "200"}, {}, "at least one input vary"),
        ({"how": "list", "values": ["1"]}, {"aim": "between", "low": 2, "high": 1}, "lowest"),
    ):
        with pytest.raises(catalode.CatalodeError, match=cause):
            space(celsius, **aim)


def test_a_form_makes_formulas_site_by_site(store):
    fields = 'formula = { type = "formula", role = "recipe" }, y.role = "outcome"'
    store.add_collection(Bundle(f'name = "t"\nfields = {{ {fields} }}\ntasks.t.target = "y"'))
    store.ingest("t", pl.DataFrame({"formula": ["TiFe", "TiMn2", "ZrMn2"], "y": [1.8, 1.9, 1.7]}))
    inputs = store.inputs("t")
    assert set(inputs.fields[0].known[:2]) == {"Ti", "Mn"}
    sites = [{"components": ["Ti", "Zr"], "step": 0.5}, {"components": ["Mn"], "total": 2}]
    form = SpaceForm.from_dict({"inputs": {"formula": {"how": "mixture", "sites": sites}}})
    space = form.space(inputs)
    formulas = space.at(np.arange(space.size))["formula"]
    assert set(formulas) == {"TiMn2", "Ti0.5Zr0.5Mn2", "ZrMn2"}


def test_a_form_starts_with_the_sums_and_the_whole_numbers_of_training(store):
    fields = 'metals = { type = "amounts", role = "recipe" }, washed.role = "recipe"'
    text = f'name = "t"\nfields = {{ {fields}, y.role = "outcome" }}\ntasks.t.target = "y"'
    store.add_collection(Bundle(text))
    rows = [(f"Ir={n}, Ru={100 - n}", n % 2, n % 7) for n in range(11, 90, 7)]
    store.ingest("t", pl.DataFrame(rows, ["metals", "washed", "y"], orient="row"))
    inputs = store.inputs("t")
    space = SpaceForm.to_start_from(inputs).space(inputs)
    assert (space.vary["metals"].total, space.vary["washed"].size) == ((100, 100), 2)
    assert space.size == 11 * 2
