"""Predicting one recipe from a form, or the rows of a file."""

from pathlib import Path

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.ml.inputs import Input, Inputs
from catalode.ml.model import Model
from catalode.ml.storage.shelf import KeptModel
from catalode.report import scores
from catalode.util.table_export import write_table
from catalode.workbench.kit import blocks, files, plots
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import Row, grid, table
from catalode.workbench.screens.models import parts
from catalode.workbench.screens.models.model import open_view
from catalode.workbench.visit import Visit

_IN_ADDRESS = "x."
_RECIPE = "recipe.csv"
_SHOWN = 500


@screen("/models/model/{name}/predict", "Models")
async def predict(visit: Visit) -> None:
    kept, model = await open_view(visit, "Predict")
    form = None
    async with parts.filling(blocks.stack(), "Reading the model's inputs…"):
        form = _Form(visit, kept, model, await visit.ask(lambda store: store.inputs(model)))
    if form and any(name.startswith(_IN_ADDRESS) for name in visit.query):
        await form.predict_recipe()


class _Form:
    def __init__(self, visit: Visit, kept: KeptModel, model: Model, inputs: Inputs) -> None:
        self.visit, self.kept, self.model = visit, kept, model
        asked = any(name.startswith(_IN_ADDRESS) for name in visit.query)
        lead = "It starts as a typical training row. Under each input is what training has seen."
        with blocks.columns("minmax(0, 1fr) minmax(0, 1fr)"):
            with blocks.panel("A recipe", lead):
                with ui.element("div").classes("model-form"):
                    self.fields = {
                        it.name: self._field(
                            it, visit.query.get(_IN_ADDRESS + it.name, "" if asked else it.text)
                        )
                        for it in inputs.fields
                    }
                self.given = parts.GivenRuns(visit, inputs.target.name)
                with blocks.actions():
                    files.download_button(
                        visit, f"As {_RECIPE}", _RECIPE, lambda _, path: self._write(path)
                    )
                    parts.action("Predict", self.predict_recipe)
            self.result = blocks.stack()
        lead = f"A row for each recipe, with columns as in {_RECIPE} or as in the files you import."
        with blocks.panel("Many recipes", lead):
            files.drop_zone(visit, "Drop a file to predict its rows", self.predict_file)
            self.rows = blocks.stack()

    def _field(self, it: Input, text: str) -> ui.input:
        known = [] if it.is_mixture else it.known
        field = ui.input(it.label, value=text, autocomplete=known or None).props("stack-label")
        field.props["hint"] = it.seen + " (may be empty)" * it.optional
        if it.field.description or len(known) > 1:
            with field:
                ui.tooltip(" · ".join(filter(None, [it.field.description, ", ".join(known[:30])])))
        return field.on("keydown.enter", self.predict_recipe)

    def _typed(self) -> dict[str, str]:
        return {name: field.value or "" for name, field in self.fields.items()}

    def _write(self, path: Path) -> None:
        write_table(pl.DataFrame([{k: v or None for k, v in self._typed().items()}]), path)

    async def predict_recipe(self) -> None:
        visit, model, given = self.visit, self.model, self.given.path
        path = visit.new_folder() / _RECIPE
        self._write(path)
        visit.remember(**{_IN_ADDRESS + name: text for name, text in self._typed().items()})
        async with parts.filling(self.result, "Predicting…"):
            rows, notes = await parts.ask_with_notes(
                visit, lambda store: store.predict(model, path, given=given)
            )
            with blocks.panel(f"Predicted {model.task.target.name}"):
                _verdict(model, rows.row(0, named=True))
                parts.show_notes(notes, model.caveats)
                self._command(_RECIPE)
            lead = scores.SHAP + " The given runs play no part here." * bool(given)
            with blocks.panel("Why", lead):
                async with parts.filling(blocks.stack(), "Working out its SHAP values…"):
                    png, _ = await parts.ask_with_notes(visit, lambda it: _why(it, model, path))
                    plots.picture(png, "SHAP values of this recipe")

    async def predict_file(self, paths: list[Path]) -> None:
        model, given = self.model, self.given.path
        async with parts.filling(self.rows, f"Predicting the rows of {paths[0].name}…"):
            rows, notes = await parts.ask_with_notes(
                self.visit, lambda store: store.predict(model, paths[0], given=given)
            )
            parts.show_notes(notes, model.caveats)
            counts = {"rows": rows.height, "predicted": rows["prediction"].count()}
            blocks.tiles(counts | {"in the model's domain": int(rows["in_domain"].sum())})
            results = ["prediction", "lower", "upper", "in_domain", "domain_reason"]
            own = rows.columns[: rows.columns.index("prediction")]
            pinned = {name: {"pinned": "left"} for name in results[:3]}
            shown = parts.rounded(rows[results], 4).hstack(rows[own]).head(_SHOWN)
            grid(shown, columns=pinned)
            with blocks.actions():
                if rows.height > _SHOWN:
                    blocks.soft(f"These are the first {_SHOWN}. The export has all.")
                parts.export(self.visit, "predictions", rows)
            self._command(paths[0].name, "--out", "predictions.csv")

    def _command(self, *words: str) -> None:
        blocks.command("predict", parts.beside_store(self.kept.folder), *words, *self.given.words)


def _verdict(model: Model, row: Row) -> None:
    unit = model.task.target.unit
    interval = f"{scores.amount(row['lower'], None)} to {scores.amount(row['upper'], None)}"
    blocks.tiles({"prediction": scores.amount(row["prediction"], unit), "90% interval": interval})
    if row["in_domain"]:
        blocks.success("This is within the model's domain: it is like the rows that it has seen.")
    else:
        blocks.notice(f"This is outside the model's domain, so doubt it: {row['domain_reason']}")
    records = row["nearest_records"].split(" | ")
    measured = model.snapshot.rows.select(
        pl.col("record_id").cast(pl.String), model.task.target.name, "reference"
    )
    nearest = pl.DataFrame({"record_id": records}).join(
        measured, "record_id", maintain_order="left"
    )
    table(
        parts.filled(parts.rounded(nearest)).rename({"record_id": "nearest record"}),
        {"nearest record": lambda it: parts.record_address(it["nearest record"])},
    )


def _why(store: Store, model: Model, recipe: Path) -> bytes:
    from catalode.report.plots.explanation import waterfall

    return plots.as_png(waterfall(store.explain(model, recipe)))
