import io
import re
import shlex
import shutil
import zipfile

import polars as pl
import pytest
from playwright.sync_api import expect

from catalode.ml import Model
from catalode.workbench.access.users import Users
from tests.support.modelled import HEADER, law, runs
from tests.support.workbench import MARKUP, Tab


@pytest.fixture
def filled(lab, csv, monkeypatch):
    """Commands run where the store is, as the pages assume."""
    shutil.rmtree(lab.models_folder, ignore_errors=True)
    monkeypatch.chdir(lab.path.parent)
    lab.ingest("runs", csv(*runs(MARKUP), header=HEADER))
    return lab


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value


def command(page, verb):
    return shlex.split(page.locator("code", has_text=f"catalode {verb}").first.inner_text())[1:]


def drop(page, text, path):
    page.locator(".drop-zone", has_text=text).locator("input").set_input_files(path)


def tile(page, name):
    return page.locator(".tiles > div", has=page.get_by_text(name, exact=True)).locator(".figure")


def test_with_no_store_or_model_the_pages_say_so(page):
    page.visit("/models")
    expect(page.get_by_role("heading", name="This store is empty")).to_be_visible()
    page.visit("/models/model/nothing")
    expect(page.get_by_role("alert")).to_contain_text('There is no model "nothing"')


def test_a_model_is_trained_judged_outdated_and_deleted(page, filled, csv):
    page.visit("/models")
    expect(tile(page, "rows")).to_have_text("72")
    expect(tile(page, "groups")).to_have_text("12")
    with zipfile.ZipFile(downloaded(page, "Download the snapshot").path()) as snapshot:
        assert pl.read_parquet(io.BytesIO(snapshot.read("data.parquet"))).height == 72
    page.get_by_label("Method").click()
    page.get_by_role("option", name="ridge", exact=True).click()
    expect(page.get_by_text("train runs --model ridge --out lab.models/runs-1")).to_be_visible()
    press(page, "Train a model")
    expect(page.get_by_text("Training runs-1")).to_be_visible()
    page.visit("/models?task=runs")
    page.get_by_role("link", name="runs-1").click()

    model = Model.load(filled.models_folder / "runs-1")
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
    expect(page.get_by_text("all 72 training rows")).to_be_visible()
    expect(page.get_by_label("Input", exact=True).first).to_be_attached()

    filled.ingest("runs", csv("Pt,333,1,53,late", header=HEADER, name="late.csv"))
    page.visit("/models/model/runs-1")
    expect(page.get_by_text("learned from 72 rows, and the task now has 73")).to_be_visible()
    assert "model.json" in zipfile.ZipFile(downloaded(page, "Download").path()).namelist()
    press(page, "Delete")
    press(page, "Delete the model")
    expect(page.get_by_text("None has been trained yet.")).to_be_visible()
    assert [it.name for it in filled.models_folder.iterdir()] == [".jobs"]


def test_the_forms_predict_and_screen_as_their_commands_do(page, filled, csv, cli):
    filled.train("runs", filled.models_folder / "plain", "linear")
    page.visit("/models/model/plain/predict?x.metal=Au&x.temperature_c=300&x.mass_g=2")
    expect(page.get_by_text("within the model's domain")).to_be_visible()
    assert float(tile(page, "prediction").inner_text()) == pytest.approx(law("Au", 300), abs=0.5)
    expect(page.get_by_alt_text("SHAP values of this recipe")).to_be_visible()
    page.get_by_label("Measured rate").fill("31")
    press(page, "Add this recipe as a run")
    expect(page.get_by_text("recipe.csv --given runs.csv")).to_be_visible()
    press(page, "Leave them out")
    page.get_by_label("temperature_c (degC)").fill("1173.15 K")
    press(page, "Predict")
    expect(page.get_by_text("outside the trained range, 200 to 500")).to_be_visible()
    downloaded(page, "As recipe.csv").save_as("recipe.csv")
    printed = pl.read_csv(cli(*command(page, "predict"), "--format", "csv").stdout.encode())
    expect(tile(page, "prediction")).to_have_text(f"{printed['prediction'].item():.3g}")
    assert printed["prediction"].item() == pytest.approx(law("Au", 900), abs=1)

    rows = f'Pt,250,1,"{MARKUP}"', "Pt,hot,1,x"
    drop(page, "predict its rows", csv(*rows, header="metal,T (°C),mass_g,<b>note", name="<i>.csv"))
    expect(tile(page, "predicted")).to_have_text("1")

    page.visit("/models/model/plain/screen")
    page.get_by_label("Aim").first.click()
    page.get_by_role("option", name="As low as can be").click()
    page.get_by_label("Candidates to list").fill("3")
    expect(page.get_by_text("--top 3")).to_be_visible()
    press(page, "Run the screen")
    expect(page.get_by_role("heading", name="Candidates")).to_be_visible()
    page.wait_for_function("() => window.did_handshake")
    downloaded(page, "Its space").save_as("space.toml")
    cli(*command(page, "screen"))
    press(page, "Export")
    with page.expect_download() as download:
        page.get_by_text("CSV", exact=True).click()
    exported = pl.read_csv(download.value.path())
    assert exported.equals(pl.read_csv("candidates.csv"))
    assert exported["metal"].to_list() == ["Au"] * 3


def test_a_reader_predicts_and_is_offered_no_job_or_change(server, filled):
    filled.train("runs", filled.models_folder / "plain", "linear")
    token = Users(filled.path).add("modelless", "reader")
    views = {
        "": "Download the snapshot",
        "/model/plain/predict": "within the model's domain",
        "/model/plain/explain": "once a curator has",
        "/model/plain/screen": "No screen has been run",
        "/campaigns/new?task=runs": "Only a curator",
    }
    for path, text in views.items():
        with Tab(server, token, f"/models{path}") as tab:
            tab.find(text)
            for deed in ("Train a model", "Delete", "Explain the model", "Run the", "Start the"):
                assert not tab.having(deed)


def test_a_campaign_starts_on_no_results_and_takes_them_typed_or_as_a_sheet(page, lab, tmp_path):
    page.visit("/models/campaigns")
    page.get_by_role("link", name="Start a campaign").click()
    page.visit("/models/campaigns/new?task=runs")
    page.get_by_label("Name").fill("hot")
    page.get_by_text("Edit as TOML").click()
    page.get_by_label("The space").fill(
        'blank = ["mass_g"]\nobjective.maximise = "rate"\n'
        '[vary]\nmetal = ["Pt", "Au"]\ntemperature_c = { from = 200, to = 400, step = 50 }'
    )
    expect(page.get_by_text("10 candidates")).to_be_visible()
    press(page, "Start the campaign")
    page.get_by_label("Experiments").fill("4")
    expect(page.get_by_text("--size 4")).to_be_visible()
    press(page, "Suggest a round")
    page.get_by_label("rate of hot-1-01").fill("4l,5")
    page.get_by_label("rate of hot-1-03").fill("7")
    press(page, "Store the results")
    expect(page.get_by_text("4l,5")).to_be_visible()
    expect(tile(page, "pending")).to_have_text("3")
    page.get_by_label("rate of hot-1-01").fill("41,5")
    page.get_by_label(re.compile("Failed.* of hot-1-02")).click()
    press(page, "Store the results")
    expect(tile(page, "pending")).to_have_text("1")
    assert dict(lab.rows("SELECT figure, rate FROM runs")[1]) == {"hot-1-01": 41.5, "hot-1-03": 7}

    sheet = pl.read_excel(
        downloaded(page, "Download its sheet").path().read_bytes(), engine="openpyxl"
    )
    sheet.tail(1).with_columns(rate=pl.lit(7)).write_excel(tmp_path / "back.xlsx")
    drop(page, "filled sheet", tmp_path / "back.xlsx")
    expect(tile(page, "pending")).to_have_text("0")
    expect(page.get_by_alt_text("The best result of each round")).to_be_visible()
    states = lab.campaign_status("hot").experiments["state"]
    assert states.to_list() == ["done", "failed", "done", "done"]
