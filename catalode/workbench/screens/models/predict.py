"""Predicting one recipe from a form, or the rows of a file."""

from pathlib import Path

import polars as pl
from nicegui import ui

from catalode.api.store import Store
from catalode.errors import CatalodeError
from catalode.ml.explain.explanation import Explanation
from catalode.ml.inputs import Inputs
from catalode.ml.model import Model
from catalode.ml.storage.shelf import KeptModel
from catalode.report import scores
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import Row, grid, table
from catalode.workbench.kit.waiting import action, filling
from catalode.workbench.kit.wording import labelled
from catalode.workbench.screens.models import parts
from catalode.workbench.screens.models.fields import GivenRuns, Recipe, value_field, write_recipes
from catalode.workbench.screens.models.model import open_view
from catalode.workbench.visit import Visit

_IN_ADDRESS = "x."
_RECIPE = "recipe.xlsx"
_SHOWN = 500


@screen("/models/model/{name}/predict", "Models")
async def predict(visit: Visit) -> None:
    kept, model = await open_view(visit, "Predict")
    form = None
    async with filling(blocks.stack(), "Reading the model's inputs…"):
        form = _Form(visit, kept, model, await visit.ask(lambda store: store.inputs(model)))
    if form:
        await form.predict_recipe()


class _Form:
    def __init__(self, visit: Visit, kept: KeptModel, model: Model, inputs: Inputs) -> None:
        self.visit, self.kept, self.model = visit, kept, model
        self.file: Path | None = None
        with blocks.columns("minmax(0, 1fr) minmax(0, 1fr)"):
            with blocks.stack():
                self._recipe(inputs)
                self._own_runs()
            with blocks.stack().classes("model-result"):
                self.outdated = blocks.notice("The recipe has changed. Press Predict.")
                self.outdated.set_visibility(False)
                self.result = blocks.stack()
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
                    about = "\n".join(filter(None, [it.label, it.field.description]))
                    field.props.update(hint=it.seen, title=about)
                    field.on("keydown.enter", self.predict_recipe, [])
                    field.on_value_change(lambda: self._mark_outdated(True))
            with blocks.actions():
                files.download_button(
                    self.visit,
                    f"As {_RECIPE}",
                    _RECIPE,
                    lambda _, path: write_recipes([self._typed()], path),
                )
                action("Predict", self.predict_recipe)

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
                    result = ui.input(f"Measured {labelled(target.name, target.unit)}").classes(
                        "wide"
                    )
                    action("Add this recipe as a run", add).props("outline")
            self.given = GivenRuns(self.visit, self._predict_again)

    def _mark_outdated(self, outdated: bool) -> None:
        self.outdated.set_visibility(outdated)
        self.result.classes(replace="stack" + " model-outdated" * outdated)

    async def _predict_again(self) -> None:
        await self.predict_recipe()
        if self.file:
            await self.predict_file([self.file])

    async def _predicted(self, source: Path) -> tuple[pl.DataFrame, list[str], list[object]]:
        """The rows, the notes on them, and the words of the command that gives the same."""
        given, folder = self.given.path, parts.beside_store(self.kept.folder)
        words: list[object] = ["predict", folder, source.name, *self.given.words]
        rows, notes = await parts.ask_with_notes(
            self.visit, lambda store: store.predict(self.kept.load(), source, given=given)
        )
        return rows, notes, words

    def _typed(self) -> Recipe:
        return {name: field.value or "" for name, field in self.fields.items()}

    async def predict_recipe(self) -> None:
        visit, model, given = self.visit, self.model, self.given.path
        path = write_recipes([self._typed()], visit.new_folder() / _RECIPE)
        visit.remember(**{_IN_ADDRESS + name: text for name, text in self._typed().items()})
        self._mark_outdated(False)

        def explain(store: Store) -> Explanation:
            return store.explain(self.kept.load(), path)

        why = None
        async with filling(self.result, "Predicting…"):
            rows, notes, words = await self._predicted(path)
            with blocks.panel(f"Predicted {model.task.target.name}", parts.meaning(model.task)):
                _verdict(model, rows.row(0, named=True))
                parts.show_notes(notes, model.caveats)
                blocks.command(*words)
            lead = scores.SHAP + " Your own runs play no part here." * bool(given)
            with blocks.panel("Why", lead):
                why = blocks.stack()
        if why and not why.is_deleted:
            async with filling(why, "Working out its SHAP values…"):
                await parts.show_waterfall(visit, explain, "SHAP values of this recipe", None)

    async def predict_file(self, paths: list[Path]) -> None:
        self.file = paths[0]
        async with filling(self.rows, f"Predicting the rows of {paths[0].name}…"):
            rows, notes, words = await self._predicted(paths[0])
            parts.show_notes(notes, self.model.caveats)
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
            blocks.command(*words, "--out", "predictions.csv")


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
