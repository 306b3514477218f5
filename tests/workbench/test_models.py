import io
import re
import shlex
import shutil
import zipfile

import polars as pl
import pytest
from playwright.sync_api import expect

from catalode.workbench.access.users import Users
from catalode.workbench.jobs import runner, worker
from tests.support.modelled import HEADER, law
from tests.support.workbench import MARKUP, Tab


@pytest.fixture
def filled(store, modelled, monkeypatch):
    """Commands run where the store is, as the pages assume."""
    monkeypatch.chdir(store.path.parent)
    shutil.copy(modelled.path, store.path)
    shutil.copytree(modelled.models_folder, store.models_folder)
    return store


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(within, name):
    with getattr(within, "page", within).expect_download() as download:
        press(within, name)
    return download.value


def exported(page):
    press(page, "Export")
    with page.expect_download() as download:
        page.get_by_text("CSV", exact=True).click()
    return pl.read_csv(download.value.path())


def command(page, verb):
    return shlex.split(page.locator("code", has_text=f"catalode {verb}").first.inner_text())[1:]


def drop(page, text, path):
    page.locator(".drop-zone", has_text=text).locator("input").set_input_files(path)


def tile(page, name):
    return page.locator(".tiles > div", has=page.get_by_text(name, exact=True)).locator(".figure")


def says(server, token, path, text, *lacks):
    with Tab(server, token, f"/models{path}") as tab:
        tab.find(text)
        assert not any(map(tab.having, lacks))


def test_with_no_store_or_model_the_pages_say_so(server, store):
    says(server, server.token, "", "This store is empty")
    says(server, server.token, "/model/..%5Cnothing", 'There is no model "..')


def test_a_model_is_trained_judged_outdated_and_deleted(page, server, filled, csv):
    page.visit("/models")
    expect(tile(page, "rows")).to_have_text("72")
    expect(tile(page, "groups")).to_have_text("12")
    with zipfile.ZipFile(downloaded(page, "Download the snapshot").path()) as snapshot:
        assert pl.read_parquet(io.BytesIO(snapshot.read("data.parquet"))).height == 72
    page.get_by_label("Method").click()
    page.get_by_role("option", name="ridge", exact=True).click()
    expect(
        page.get_by_text("train runs --model ridge --out catalode.models/runs-1")
    ).to_be_visible()
    page.get_by_role("button", name="Train a model").dblclick(delay=100)
    expect(page.get_by_text("Training runs-1")).to_be_visible()
    page.visit("/models?task=runs")
    page.get_by_role("link", name="runs-1").click()
    assert len(runner.listed(filled)) == 1

    model = filled.model("runs-1").load()
    expect(tile(page, "MAE on unseen groups")).to_have_text(f"{model.scores['grouped']['mae']:.3g}")
    expect(page.get_by_role("heading", name="With a few runs of your own")).to_be_visible()
    expect(page.get_by_alt_text("The intervals' coverage")).to_be_visible()
    worst = model.out_of_fold.top_k(1, by=(pl.col("grouped") - pl.col("measured")).abs())
    record = worst["record_id"].item()
    link = page.get_by_role("link", name=str(record), exact=True)
    expect(link).to_have_attribute("href", f"/record/{record}")
    page.get_by_role("link", name="explain").first.click()
    expect(page.get_by_alt_text(f"SHAP values of record {record}")).to_be_visible()
    press(page, "Explain the model")
    press(page, "Cancel")
    expect(page.get_by_text("cancelled it.").first).to_be_visible()
    worker.explain(filled, runner.listed(filled)[0])
    page.visit("/models/model/runs-1/explain")
    expect(page.get_by_text("all 72 training rows")).to_be_visible()
    expect(page.get_by_label("Input", exact=True).first).to_be_attached()

    filled.ingest("runs", csv("Pt,333,1,53,late", header=HEADER, name="late.csv"))
    says(server, server.token, "/model/runs-1", "learned from 72 rows, and the task now has 73")
    assert "model.json" in zipfile.ZipFile(downloaded(page, "Download").path()).namelist()
    press(page, "Delete")
    press(page, "Delete the model")
    expect(page.get_by_role("link", name="plain")).to_be_visible()
    assert not [*filled.models_folder.glob("runs-1*"), *runner.listed(filled, "explain")]


def test_the_forms_predict_and_screen_as_their_commands_do(page, filled, csv, cli):
    page.visit("/models/model/plain/predict?x.metal=Au&x.temperature_c=%2B300 °C&x.mass_g=2")
    expect(page.get_by_text("within the model's domain")).to_be_visible()
    assert float(tile(page, "prediction").inner_text()) == pytest.approx(law("Au", 300), abs=0.5)
    expect(page.get_by_alt_text("SHAP values of this recipe")).to_be_visible()
    page.get_by_label("temperature_c (degC)").fill("1173.15 K")
    expect(page.get_by_text("The recipe has changed")).to_be_visible()
    page.get_by_label("Measured rate").fill("90")
    press(page, "Add this recipe as a run")
    expect(page.get_by_text("recipe.xlsx --given runs.xlsx")).to_be_visible()
    expect(page.get_by_text("outside the trained range, 200 to 500")).to_be_visible()
    downloaded(page.locator(".model-line"), "Download").save_as("runs.xlsx")
    downloaded(page, "As recipe.xlsx").save_as("recipe.xlsx")
    printed = pl.read_csv(cli(*command(page, "predict"), "--format", "csv").stdout.encode())
    expect(tile(page, "prediction")).to_have_text(f"{printed['prediction'].item():.3g}")
    assert printed["prediction"].item() == pytest.approx(law("Au", 900), abs=1)

    rows = f'Pt,250,1,"{MARKUP}"', "Pt,hot,1,x"
    drop(page, "predict its rows", csv(*rows, header="metal,T (°C),mass_g,<b>note", name="<i>.csv"))
    expect(tile(page, "predicted")).to_have_text("1")

    (manifest := filled.models_folder / "plain/model.json").write_text(manifest.read_text() + " ")
    press(page, "Predict")
    expect(page.get_by_text("has been deleted or trained anew")).to_be_visible()

    page.visit("/models/model/plain/screen")
    drop(page, "a few runs", "runs.xlsx")
    page.get_by_label("Aim").first.click()
    page.get_by_role("option", name="As low as can be").click()
    page.get_by_label("Candidates to list").fill("3")
    expect(page.get_by_text("--top 3 --given runs.xlsx")).to_be_visible()
    press(page, "Run the screen")
    expect(page.get_by_role("heading", name="Candidates")).to_be_visible()
    page.wait_for_function("() => window.did_handshake")
    expect(page.get_by_text("--given runs.xlsx")).to_have_count(2)
    downloaded(page, "Its space").save_as("space.toml")
    cli(*command(page, "screen"))
    assert (found := exported(page)).equals(pl.read_csv("candidates.csv"))
    assert found["metal"].to_list() == ["Au"] * 3


def test_a_reader_predicts_and_like_the_past_is_offered_no_job_or_change(server, filled):
    token = Users(filled.path).add("modelless", "reader")
    views = {
        "": "Download the snapshot",
        "/model/plain/predict": "within the model's domain",
        "/model/plain/explain": "once a curator has",
        "/model/plain/screen": "No screen has been run",
        "/campaigns/new?task=runs": "Only a curator",
    }
    deeds = ("Train a model", "Delete", "Explain the model", "Run the", "Start the")
    for path, text in views.items():
        says(server, token, path, text, *deeds)
    says(server, server.token, "?as_of=3", "None has been trained", *deeds)
    for path in ("/model/plain", "/campaigns", "/campaign/any"):
        says(server, server.token, f"{path}?as_of=3", "only as they are now", *deeds)


def test_a_campaign_starts_on_no_results_and_takes_them_typed_or_as_a_sheet(page, lab, tmp_path):
    page.visit("/models/campaigns/new?task=runs")
    page.get_by_label("Name").fill("hot")
    page.get_by_text("Edit as TOML").click()
    page.get_by_label("The space").fill(
        'blank = ["mass_g"]\nobjective.maximise = "rate"\n'
        '[vary]\nmetal = ["../Pd", "-OH"]\ntemperature_c = { from = 200, to = 400, step = 50 }'
    )
    expect(page.get_by_text("10 candidates")).to_be_visible()
    press(page, "Start the campaign")
    page.get_by_label("Experiments").fill("3")
    expect(page.get_by_text("--size 3")).to_be_visible()
    press(page, "Suggest a round")
    page.get_by_label("rate of hot-1-01").fill("4l,5")
    page.get_by_label(re.compile("Failed.* of hot-1-02")).click()
    press(page, "Store the results")
    expect(page.get_by_text("4l,5")).to_be_visible()
    expect(tile(page, "pending")).to_have_text("2")
    page.get_by_label("rate of hot-1-01").fill("41,5")
    press(page, "Store the results")
    expect(tile(page, "pending")).to_have_text("1")
    [stored] = lab.sql("SELECT figure, rate, metal FROM runs").rows()
    assert stored == ("hot-1-01", 41.5, lab.campaign("hot").experiments[0].asked["metal"])
    assert lab.sources()["name"][-1] == "hot-1-01.xlsx"

    sheet = pl.read_excel(
        downloaded(page, "Download its sheet").path().read_bytes(), engine="openpyxl"
    )
    sheet.tail(1).with_columns(rate=pl.lit(7)).write_excel(tmp_path / "back.xlsx")
    drop(page, "filled sheet", tmp_path / "back.xlsx")
    expect(tile(page, "pending")).to_have_text("0")
    expect(page.get_by_alt_text("The best result of each round")).to_be_visible()
    states = lab.campaign_status("hot").experiments["state"]
    assert states.to_list() == ["done", "failed", "done"]
    page.visit("/models/campaigns")
    assert exported(page).rows() == [("hot", "runs", 1, 3)]
