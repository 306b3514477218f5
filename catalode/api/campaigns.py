"""Train, suggest, measure and retrain, with every round kept in the store."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from catalode.api.base import StoreBase
from catalode.util.arguments import Names, listed
from catalode.util.progress import note

if TYPE_CHECKING:
    from catalode.campaign.results import ResultsForm
    from catalode.campaign.state import Campaign
    from catalode.campaign.status import Status
    from catalode.campaign.suggest import Suggestion
    from catalode.ingest.summary import Summary
    from catalode.ml.recipe import ModelChoice
    from catalode.ml.search.replay import Replay
    from catalode.ml.search.space.definition import SpaceLike
    from catalode.readers import Readable
    from catalode.schema.mapping import Mapping
    from catalode.snapshot.snapshot import Snapshot


class Campaigns(StoreBase):
    def campaign_start(
        self,
        name: str,
        task: str,
        space: SpaceLike,
        others: Names = (),
        strategy: str = "bayesian",
        model: ModelChoice = None,
        seed: int = 0,
    ) -> Campaign:
        """Start a campaign. `others` are further tasks, whose targets the space's SQL may name."""
        from catalode.campaign.start import start

        return start(self.database, name, [task, *listed(others)], space, strategy, model, seed)

    def campaign_suggest(
        self,
        name: str,
        out: str | Path | None = None,
        size: int = 5,
        repeats: int = 0,
        reference: int | None = None,
        space: SpaceLike | None = None,
        strategy: str | None = None,
        *,
        given: Readable | None = None,
        evaluations: int | None = None,
        trust_all: bool = False,
    ) -> Suggestion:
        """Make the next round, and write its sheet. `space` replaces the campaign's from now on.

        `given` holds a few measured runs from the rig, to which this round's models are adjusted.
        """
        from catalode.campaign.suggest import suggest

        search = strategy, evaluations, trust_all, given
        return suggest(self.database, name, out, size, repeats, reference, space, *search)

    def campaign_record(
        self,
        name: str,
        source: Readable,
        *,
        mapping: Mapping | str | Path | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
        decimal: str | None = None,
        units: dict[str, str] | None = None,
        encoding: str | None = None,
        table: str | int | None = None,
    ) -> Summary:
        """Take back a round's sheet, whole or in part. It is read as `ingest` reads."""
        from catalode.campaign.record import record
        from catalode.mapping.parsed_file import ReadOptions

        reading = ReadOptions(
            mapping=mapping,
            sheet=sheet,
            header_row=header_row,
            decimal=decimal,
            units=units or {},
            encoding=encoding,
            table=table,
        )
        return record(self.database, name, source, reading)

    def campaign_status(self, name: str) -> Status:
        """Each experiment's fate, the best so far, and how well each round was predicted."""
        from catalode.campaign.status import status

        return status(self.database, name)

    def campaigns(self) -> list[str]:
        """The names of the store's campaigns."""
        with self.database.read() as reader:
            return list(reader.definitions("campaign"))

    def campaign(self, name: str) -> Campaign:
        """A campaign's tasks, space and rounds, without its results."""
        from catalode.campaign.state import Campaign

        with self.database.read() as reader:
            return Campaign.load(reader, name)

    def campaign_sheet(self, name: str, out: str | Path, round: int | None = None) -> None:
        """Write a round's sheet again, as it went to the lab. Default: the latest."""
        from catalode.campaign.sheets import write_sheet

        found = self.campaign(name)
        write_sheet(self.definition(found.collection), name, found.round(round), Path(out))

    def campaign_form(
        self, name: str, round: int | None = None, experiments: Names | None = None
    ) -> ResultsForm:
        """A round's sheet, or some `experiments` of it, to fill in without a workbook."""
        from catalode.campaign.results import ResultsForm

        found, only = self.campaign(name), None if experiments is None else listed(experiments)
        return ResultsForm.of(found, self.definition(found.collection), round, only)

    def campaign_export(self, name: str, out: str | Path, round: int | None = None) -> None:
        """Write a round's sheet, predictions and frozen models to a folder. Default: the latest."""
        from catalode.campaign.sheets import export

        export(self.database, name, round, Path(out))

    def campaign_replay(
        self,
        task: Snapshot | str | Path,
        *,
        start: str | int = 10,
        strategy: str = "bayesian",
        model: ModelChoice = None,
        minimise: bool = False,
        best: int = 5,
        batch: int = 5,
        seeds: int = 20,
        limit: int = 200,
    ) -> Replay:
        """Count the experiments that a strategy needs to find one of a finished table's `best`."""
        from catalode.ml.search.replay import replay

        snapshot = self._training_rows(task)
        if snapshot.simulated:
            note("Warning: This replay is of simulated data.")
        return replay(snapshot, start, strategy, model, minimise, best, batch, seeds, limit)
