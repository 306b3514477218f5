import itertools
import json

import numpy as np
import polars as pl
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from catalode.errors import CatalodeError
from catalode.ml.search import problem
from catalode.ml.search.ranking import Ranking
from catalode.ml.search.screening import screen
from catalode.ml.search.strategies import exhaustive

BEST = ("Fe0.2Ni0.8", "methanol", 9)


def recipes(result):
    return result.candidates.select("formula", "solvent", "time_h").rows()


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(problem, "_ROWS_AT_ONCE", 70)


def test_the_best_in_domain_comes_first_with_all_that_is_known_of_it(model, space, small_chunks):
    result = screen(model, space, top=1000)
    rows = result.candidates
    assert (result.evaluated, rows.height) == (198, 198)
    assert recipes(result)[0] == BEST
    assert rows["prediction"][0] == pytest.approx(8 + 3 + 9 + 20 + 1, abs=0.01)
    assert (rows["lower"] < rows["prediction"]).all() and (rows["prediction"] < rows["upper"]).all()
    assert rows["in_domain"].is_sorted(descending=True)
    assert rows["nearest_records"].null_count() == 0
    assert rows["measured"].sum() == 3 * 2 * 3
    assert "outside the trained range" in rows.filter(formula="Ni")["domain_reason"][0]
    assert screen(model, space, top=7).candidates.equals(rows.head(7))
    assert recipes(screen(model, space, trust_all=True))[0] == ("Ni", "methanol", 9)


@given(
    st.lists(
        st.tuples(st.integers(0, 5), st.integers(0, 5), st.booleans()), min_size=1, max_size=25
    ),
    st.integers(4, 12),
    st.booleans(),
)
def test_streaming_keeps_what_sorting_everything_would(points, chunk, pareto):
    rows = pl.DataFrame(points, ["_loss_0", "_loss_1", "inside"], orient="row").with_row_index("n")
    rows = rows if pareto else rows.drop("_loss_1")
    ranking, kept = Ranking(3, ["n"]), pl.DataFrame()
    for part in rows.reverse().iter_slices(chunk):
        kept = ranking.advance(kept, part, lambda it: it.with_columns(_key="n", in_domain="inside"))

    def beats(p, q):
        return p[:2] != q[:2] and p[0] <= q[0] and p[1] <= q[1] and (p[2] or not q[2])

    if pareto:
        expected = [i for i, q in enumerate(points) if not any(beats(p, q) for p in points)]
        assert sorted(kept["n"]) == expected
    else:
        expected = sorted(range(len(points)), key=lambda i: (not points[i][2], points[i][0], i))
        assert kept["n"].to_list() == expected[:3]


def test_constraints_and_objectives_reach_several_models(model, wear, space):
    space |= {
        "constraints": ["wear < 11", "ni < 0.45"],
        "objective": {"maximise": "rate - wear / 4"},
    }
    space["columns"] = {"ni": "fraction(composition, 'Ni')"}
    result = screen(model, space, others=[wear])
    assert result.feasible == 5 * 2 * 5
    assert recipes(result)[0] == ("Fe0.6Ni0.4", "methanol", 5)
    first = result.candidates.row(0, named=True)
    assert first["objective"] == pytest.approx(33 - 2.5, abs=0.01)
    assert first["objective_lower"] < first["objective"] < first["objective_upper"]


def test_a_window_lists_first_what_is_sure_to_lie_in_it(model, space):
    space["objective"] = {"window": ["sqrt(870.25)", 31.5]}
    rows = screen(model, space, top=198).candidates.filter("in_domain")
    inside = rows["prediction"].is_between(29.5, 31.5)
    assert inside.is_sorted(descending=True) and 0 < inside.sum() < len(inside)
    assert rows["chance"].to_list() == pytest.approx(inside.cast(float).to_list(), abs=1e-6)


def test_a_pareto_front_and_its_thinning(model, wear, space):
    space["objective"] = [{"maximise": "rate"}, {"minimise": "wear"}]
    space["constraints"] = ["fraction(composition, 'Ni') < 0.85"]
    front = recipes(screen(model, space, others=[wear], trust_all=True))
    assert front == [(*BEST[:2], hours) for hours in range(9, 0, -1)]
    thinned = recipes(screen(model, space, others=[wear], trust_all=True, top=3))
    assert [hours for *_, hours in thinned] == [9, 5, 1]


def test_an_objective_aggregates_over_a_sweep(model, space):
    space |= {"fixed": {}, "sweep": {"temperature_c": {"from": 100, "to": 300, "step": 10}}}
    space["objective"] = {"name": "share", "maximise": "avg((rate > 45.5)::INT)"}
    first = screen(model, space, top=1).candidates.row(0, named=True)
    assert first["share"] == pytest.approx(6 / 21)  # 21 + T / 10 passes 45.5 from 250 °C up
    assert first["prediction"] == pytest.approx(41, abs=0.01)
    with pytest.raises(CatalodeError, match="aggregate whatever changes"):
        screen(model, space | {"objective": {"maximise": "rate"}})


def test_each_value_of_per_gets_its_own_ranking(model, space):
    result = screen(model, space | {"per": "solvent"}, top=1)
    assert recipes(result) == [BEST, ("Fe0.2Ni0.8", "water", 9)]


def test_the_element_table_and_own_prices_serve_sql(model, space):
    space["vary"] = {"formula": ["FeNi", "Fe3Ni", "FeCo"]}
    space |= {"exclude": ["Co"], "elements": {"price": {"Fe": 1, "Ni": 15}}}
    space["fixed"] |= {"solvent": "water", "time_h": 5}
    space["columns"] = {
        "by_weight": "by_mass(composition, 'price')",
        "by_count": "by_atom(composition, 'price')",
        "rarest": "lowest(composition, 'abundance_crust_ppm')",
    }
    rows = screen(model, space, trust_all=True).candidates
    assert rows["formula"].to_list() == ["FeNi", "Fe3Ni"]
    assert rows["by_count"].to_list() == [8, 4.5]
    assert rows["by_weight"][0] == pytest.approx((55.845 + 15 * 58.6934) / (55.845 + 58.6934))
    assert rows["rarest"].to_list() == [84, 84]
    with pytest.raises(CatalodeError, match=r"no price for Co. Add it under \[elements.price\]"):
        screen(model, space | {"exclude": []})


def test_sampling_strategies_come_near_the_optimum_of_a_space_with_ranges(model, space):
    space["vary"] |= {"time_h": {"from": 1, "to": 9}}
    space["vary"]["formula"]["step"] = 0.01
    survey = screen(model, space, strategy="hypercube", evaluations=2000)
    evolved = screen(model, space, strategy="genetic", restarts=3, evaluations=1200, top=10)
    assert 40.4 < survey.candidates["prediction"][0] < 41.01
    assert 40.6 < evolved.candidates["prediction"][0] < 41.01
    assert evolved.candidates["wins"].sum() == 3
    assert evolved.frequencies.rows() == [("2", 3, 3, 3), ("any", 3, 3, 3)]


def test_a_bayesian_batch_is_new_and_more_varied_than_the_best_few(model, space):
    space["vary"]["time_h"] = {"from": 1, "to": 9}
    space["vary"]["formula"]["step"] = 0.01
    batch = screen(model, space, strategy="bayesian", evaluations=1000).candidates
    greedy = screen(model, space, strategy="hypercube", evaluations=5000, top=5).candidates
    assert sorted(batch["purpose"]) == ["exploit"] * 3 + ["explore"] * 2
    assert batch["in_domain"][0] and not batch["measured"].any()
    assert batch.filter(purpose="exploit")["prediction"].max() > 40.5
    assert batch["time_h"].std() > 1.5 * greedy["time_h"].std()


def test_an_interrupted_screen_resumes_unless_the_job_has_changed(
    model, space, tmp_path, monkeypatch, small_chunks
):
    whole, out, starts = screen(model, space, top=20), tmp_path / "best.csv", []
    work = exhaustive._chunk

    def counted(*arguments):
        starts.append(arguments[-1][0])
        if starts == [0, 70, 140]:
            raise KeyboardInterrupt
        return work(*arguments)

    monkeypatch.setattr(exhaustive, "_SAVE_EVERY_S", 0)
    monkeypatch.setattr(exhaustive, "stream", map)
    monkeypatch.setattr(exhaustive, "_chunk", counted)
    for top, expected in ((20, [140]), (10, [0, 70, 140])):
        starts.clear()
        with pytest.raises(KeyboardInterrupt):
            screen(model, space, out, top=20)
        resumed = screen(model, space, out, top=top)
        assert starts[3:] == expected
        assert resumed.candidates.equals(whole.candidates.head(top)) and resumed.evaluated == 198
        assert [path.name for path in tmp_path.iterdir()] == ["best.csv"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fixed": {"temperatur_c": 200}}, 'Did you mean "temperature_c"'),
        (
            {"fixed": {"temperature_c": 200, "stirring_rpm": 5}},
            "stirring_rpm, which the model does not",
        ),
        ({"fixed": {}}, r"(?s)needs temperature_c, which.*temperature_c = 100"),
        ({"fixed": {"temperature_c": "200 K"}}, "plain number in degC"),
        ({"vary": {"time_h": [5, 500]}}, "500 h is impossible"),
        ({"vary": {"time_h": {"from": 1, "to": 2}}}, "time_h is a range.*--strategy genetic"),
        (
            {"vary": {"time_h": {"from": 0, "to": 100, "step": 1e-6}}},
            "100,000,001 candidates.*genetic",
        ),
        ({"vary": {"formula": ["FeNi", "Qq2Ni"], "solvent": ["water"], "time_h": [1]}}, "Qq"),
        ({"constraints": ["time_h > 50"]}, "None of 198 candidates meets"),
        ({"constraints": ["time_h"]}, "true or false"),
        ({"constraints": ["(SELECT true FROM read_text('x'))"]}, "disabled"),
        ({"objective": {"maximise": "wear"}}, "wear"),
        ({"objective": {"window": [3, 1]}}, r"\[lowest, highest\]"),
        ({"objective": []}, "does not say what is wanted"),
    ],
)
def test_a_space_that_does_not_fit_is_explained(model, space, change, message):
    with pytest.raises(CatalodeError, match=message):
        screen(model, space | change)


def test_the_command_needs_no_store_and_draws(cli, store, toy, model, wear, space, tmp_path):
    space["objective"] = [{"maximise": "rate"}, {"minimise": "wear"}]
    file, out, plot = (tmp_path / name for name in ("space.toml", "best.csv", "front.png"))
    file.write_text(tomli_w.dumps(space))
    models = [toy.path.with_name("model"), file, "--with", toy.path.with_name("wear")]
    printed = json.loads(cli("screen", *models, "--out", out, "--plot", plot, "--json").stdout)
    assert pl.read_csv(out)["formula"][0] == printed["candidates"][0]["formula"] == BEST[0]
    assert plot.stat().st_size > 1000 and not store.path.exists()


def test_a_first_design_is_a_latin_hypercube_within_the_constraints(store):
    vary = {"a": {"from": 0, "to": 10}, "b": {"from": 1, "to": 1e10, "log": True}, "c": ["x", "y"]}
    rows = store.design({"vary": vary}, 10)
    assert sorted(np.floor(rows["a"])) == sorted(np.floor(np.log10(rows["b"]))) == list(range(10))
    assert rows["c"].value_counts()["count"].to_list() == [5, 5]
    limited = store.design({"vary": vary, "constraints": ["a < 2", "prediction > 1"]}, 10)
    assert limited.height == 10 and limited["a"].max() < 2
    few = store.design({"vary": {"a": [1, 2], "c": ["x", "y"]}}, 10)
    assert sorted(few.rows()) == list(itertools.product((1, 2), "xy"))
