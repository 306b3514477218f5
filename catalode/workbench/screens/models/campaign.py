"""One campaign: its next round, its sheets, their results, and its progress."""

from functools import partial
from pathlib import Path

from nicegui import html, ui

from catalode.api.store import Store
from catalode.campaign.results import ResultsForm
from catalode.campaign.status import Status
from catalode.errors import CatalodeError
from catalode.util.table_export import write_table
from catalode.util.tabulate import cell_text
from catalode.workbench.jobs import runner
from catalode.workbench.kit import blocks, files, plots
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.tables import grid, table
from catalode.workbench.kit.waiting import action, filling
from catalode.workbench.kit.wording import counted, labelled, without_commands
from catalode.workbench.screens.models import parts
from catalode.workbench.screens.models.progress import follow, follow_latest
from catalode.workbench.screens.models.space import FILE
from catalode.workbench.visit import Visit

_Fields = dict[str, ui.input | ui.checkbox]
_MOST_IN_A_ROUND, _MOST_TYPED = 100, 120
_ROUND_HEADERS = {
    "best_so_far": "best so far",
    "mae": "error of its predictions (MAE)",
    "within_interval": "share within the 90% interval",
}


@screen("/models/campaign/{name}", "Models")
async def campaign(visit: Visit) -> None:
    parts.only_at_present(visit)
    found = await visit.ask(lambda store: store.campaign(visit.names["name"]))
    with blocks.heading(found.name, f"A campaign on {', '.join(found.tasks)}"):
        blocks.link_button("All campaigns", "/models/campaigns").props("flat")
        files.download_button(
            visit, "Its space", FILE, lambda _, it: it.write_text(found.space, encoding="utf-8")
        )
    marks = blocks.stack()
    await _Page(visit, found.name).show()
    if (await visit.ask(lambda store: store.inputs(found.tasks[0]))).simulated:
        with marks:
            blocks.notice(parts.SIMULATED)


class _Page:
    def __init__(self, visit: Visit, name: str) -> None:
        self.visit, self.name = visit, name
        self.news, self.body = blocks.stack(), blocks.stack()

    async def show(self) -> None:
        visit, name = self.visit, self.name
        async with filling(self.body, "Gathering its results…"):
            status = await visit.ask(lambda store: store.campaign_status(name))
            pending = status.experiments.filter(state="pending")
            if status.campaign.rounds:
                states = ("done", "failed", "pending")
                counts = {state: int(status.rounds[state].sum()) for state in states}
                blocks.tiles(
                    {"round" + "s" * (status.rounds.height > 1): status.rounds.height}
                    | counts
                    | _best(status)
                )
            for number in pending["round"].unique(maintain_order=True):
                await self._open_round(number, pending["experiment"].to_list())
            await self._next_round(status, first_choice=pending.is_empty())
            if status.campaign.rounds:
                await self._progress(status)

    async def _next_round(self, status: Status, first_choice: bool) -> None:
        visit, name, number = self.visit, self.name, len(status.campaign.rounds) + 1

        def count() -> int:
            return min(max(int(size.value or 1), 1), _MOST_IN_A_ROUND)

        def show_command() -> None:
            with command.clear():
                blocks.command("campaign", "suggest", name, "--size", count())

        async def suggest() -> None:
            title, settings = f"Choosing round {number}", {"size": count()}
            job = await visit.ask(
                lambda store: runner.start(store, "suggest", name, title, settings, f"{name}.round")
            )
            with jobs.clear():
                follow(visit, job, self._suggested)

        earlier = await visit.ask(lambda store: runner.listed(store, "suggest", name))
        lead = (
            "A model is trained on all results so far, and picks what is most worth trying. "
            "With too few results, the experiments are spread evenly over the space."
        )
        with blocks.panel(f"Round {number}", lead):
            with blocks.stack() as jobs:
                follow_latest(visit, earlier, self._suggested)
            if not visit.may_change:
                blocks.soft("A curator can ask for it.")
                return
            with ui.element("div").classes("model-line"):
                size = ui.number("Experiments", value=5, min=1, max=_MOST_IN_A_ROUND, precision=0)
                size.on_value_change(show_command).classes("narrow")
                action("Suggest a round", suggest).props("" if first_choice else "outline")
            command = blocks.stack()
            show_command()

    async def _suggested(self) -> None:
        jobs = await self.visit.ask(lambda store: runner.listed(store, "suggest", self.name))
        with self.news.clear():
            parts.show_notes(jobs[0].notes if jobs else ())
        await self.show()

    async def _open_round(self, number: int, pending: list[str]) -> None:
        visit, name = self.visit, self.name
        form = await visit.ask(lambda store: store.campaign_form(name, number, pending))
        sheet, typed = f"{name}-round-{number}.xlsx", list[_Fields]()

        async def store_typed() -> None:
            cells = [{column: field.value for column, field in row.items()} for row in typed]
            tables = form.filled(cells)
            paths = [visit.new_folder() / f"{experiment}.xlsx" for experiment in tables]
            await visit.ask(lambda _: list(map(write_table, tables.values(), paths)))
            await self._record(paths)

        lead = "Give what you measured. Rows that you leave empty stay here."
        with blocks.panel(f"Round {number}: to be made and measured", lead * visit.may_change):
            if visit.may_change and form.rows.height <= _MOST_TYPED:
                typed = _results_form(form)
            else:
                grid(form.rows, height=300)
            with blocks.actions():
                files.download_button(
                    visit,
                    "Download its sheet",
                    sheet,
                    lambda s, it: s.campaign_sheet(name, it, number),
                )
                if typed:
                    action("Store the results", store_typed)
            if visit.may_change:
                with ui.element("div").classes("model-drop"):
                    files.drop_zone(visit, "Or drop the filled sheet here", self._record)
                blocks.command("campaign", "record", name, sheet)

    async def _record(self, paths: list[Path]) -> None:
        """Each file is a revision of its own, so those before a refused one stay stored."""
        summaries, refusal = [], None
        try:
            for path in paths:
                record = partial(Store.campaign_record, name=self.name, source=path)
                summaries.append(await self.visit.ask(record))
        except CatalodeError as error:
            refusal = without_commands(error)
            if not summaries:  # What was typed stays in its boxes.
                raise CatalodeError(refusal) from None
        with self.news.clear():
            if stored := sum(it.accepted for it in summaries):
                blocks.success(f"Stored {counted(stored, 'row')} of results.")
            for it in (cause for summary in summaries for cause in summary.causes):
                if it.what not in ("skipped", "note"):
                    blocks.notice(without_commands(f"{it.what.capitalize()}: {it.example}"))
            if refusal:
                blocks.problem(refusal)
            if any(it.quarantined for it in summaries):
                ui.link("Mend the rows in quarantine", "/review/quarantine")
        await self.show()

    async def _progress(self, status: Status) -> None:
        with blocks.panel("Progress", f"A result is the measured {status.objective}."):
            figure = blocks.stack()
            rounds = parts.filled(parts.rounded(status.rounds))
            table(rounds.rename(_ROUND_HEADERS, strict=False))
        with blocks.panel("All experiments", "Each prediction was made before its experiment."):
            grid(parts.filled(parts.rounded(status.shown, 4)))
            with blocks.actions():
                parts.export(self.visit, f"{self.name}-experiments", status.experiments)
            blocks.command("campaign", "status", self.name, "--plot", "progress.png")
        if status.experiments["result"].count():
            async with filling(figure, "Drawing…"):
                png = await self.visit.ask(lambda _: plots.as_png(status.figure()))
                parts.picture(png, "The best result of each round", 960)


def _best(status: Status) -> dict[str, str]:
    unit = status.unit if status.objective == status.target else None
    best = status.experiments["best_so_far"].drop_nulls()
    return {f"best {labelled(status.objective, unit)}": f"{best[-1]:.4g}"} if len(best) else {}


def _results_form(form: ResultsForm) -> list[_Fields]:
    """The rows, each with its fields by the column that they fill."""
    shown, typed = form.brief, []
    with ui.element("div").classes("rows model-results-form"), ui.element("table"):
        with ui.element("tr"):
            for header in (*shown.columns, *form.to_measure.values(), "Failed"):
                html.th(header)
        for row in shown.rows():
            with ui.element("tr"):
                for value in row:
                    html.td(cell_text(value))
                fields: _Fields = {}
                for name in (*form.to_measure, form.FAILED):
                    with ui.element("td"):
                        fields[name] = ui.checkbox() if name == form.FAILED else ui.input()
                        fields[name].props["aria-label"] = f"{name} of {row[0]}"
                typed.append(fields)
    return typed
