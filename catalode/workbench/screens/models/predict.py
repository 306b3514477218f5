"""Predicting one recipe from a form, or the rows of a file."""

from functools import partial
from pathlib import Path

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.ml.inputs import Inputs
from catalode.ml.model import Model
from catalode.ml.storage.shelf import KeptModel
from catalode.report import scores
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import Row, grid, table
from catalode.workbench.screens.models import parts
from catalode.workbench.screens.models.fields import GivenRuns, Recipe, value_field, write_recipes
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
    if form:
        await form.predict_recipe()


class _Form:
    def __init__(self, visit: Visit, kept: KeptModel, model: Model, inputs: Inputs) -> None:
        self.visit, self.kept, self.model = visit, kept, model
        with blocks.columns("minmax(0, 1fr) minmax(0, 1fr)"):
            with blocks.stack():
                self._recipe(inputs)
                self._own_runs()
            self.result = blocks.stack().classes("in-view")
        lead = f"A row for each recipe, with columns as in {_RECIPE} or as in the files you import."
        with blocks.panel("Many recipes", lead):
            files.drop_zone(visit, "Drop a file to predict its rows", self.predict_file)
            self.rows = blocks.stack()

    def _recipe(self, inputs: Inputs) -> None:
        query = self.visit.query
        asked = any(name.startswith(_IN_ADDRESS) for name in query)
        lead = "It starts as a typical training row. Under each input is what training has seen."
        self.fields: dict[str, ui.input] = {}
        with blocks.panel("A recipe", lead):
            with ui.element("div").classes("model-form"):
                for it in inputs.fields:
                    field = self.fields[it.name] = value_field(it, it.label).props("stack-label")
                    field.value = query.get(_IN_ADDRESS + it.name, "" if asked else it.text)
                    field.props.update(hint=it.seen, title=it.field.description)
                    field.on("keydown.enter", self.predict_recipe)
            with blocks.actions().classes("within-reach"):
                files.download_button(
                    self.visit,
                    f"As {_RECIPE}",
                    _RECIPE,
                    lambda _, path: write_recipes([self._typed()], path),
                )
                parts.action("Predict", self.predict_recipe)

    def _own_runs(self) -> None:
        async def add() -> None:
            if not result.value.strip():
                raise CatalodeError(f"Type the {target.name} that you measured for this recipe.")
            run, result.value = self._typed() | {target.name: result.value}, ""
            await self.given.add(run)

        target = self.model.task.target
        lead = "Rigs differ. One to five of your own runs adjust every prediction to yours."
        with blocks.panel("Your own runs", lead):
            if target.name in self.model.task.collection.given:
                with ui.element("div").classes("model-line"):
                    result = ui.input(f"Measured {parts.labelled(target)}").classes("wide")
                    parts.action("Add this recipe as a run", add).props("outline")
            self.given = GivenRuns(self.visit, self.predict_recipe)

    def _typed(self) -> Recipe:
        return {name: field.value or "" for name, field in self.fields.items()}

    async def predict_recipe(self) -> None:
        visit, model, given = self.visit, self.model, self.given.path
        path = write_recipes([self._typed()], visit.new_folder() / _RECIPE)
        visit.remember(**{_IN_ADDRESS + name: text for name, text in self._typed().items()})
        async with parts.filling(self.result, "Predicting…"):
            rows, notes = await parts.ask_with_notes(
                visit, lambda store: store.predict(model, path, given=given)
            )
            with blocks.panel(f"Predicted {model.task.target.name}", parts.meaning(model.task)):
                _verdict(model, rows.row(0, named=True))
                parts.show_notes(notes, model.caveats)
                self._command(_RECIPE)
            lead = scores.SHAP + " Your own runs play no part here." * bool(given)
            with blocks.panel("Why", lead):
                async with parts.filling(blocks.stack(), "Working out its SHAP values…"):
                    explain = partial(Store.explain, model=model, source=path)
                    await parts.show_waterfall(visit, explain, "SHAP values of this recipe", None)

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
        pl.col("record_id").cast(pl.String), model.task.target.name, parts.SHORT_REFERENCE
    )
    nearest = pl.DataFrame({"record_id": records}).join(
        measured, "record_id", maintain_order="left"
    )
    table(
        parts.filled(parts.rounded(nearest)).rename({"record_id": "nearest record"}),
        {"nearest record": lambda it: parts.record_address(it["nearest record"])},
    )
