"""Campaigns: train, suggest, measure and retrain, with every round kept in the store."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.modelling import ModellingVerbs
from catalode.util.progress import note

if TYPE_CHECKING:
    from catalode.campaign.state import Campaign
    from catalode.campaign.status import Status
    from catalode.campaign.suggest import Suggestion
    from catalode.ingest.summary import Summary
    from catalode.ml.recipe import ModelChoice
    from catalode.ml.search.replay import Replay
    from catalode.ml.search.space.definition import SpaceLike
    from catalode.snapshot.snapshot import Snapshot


class CampaigningVerbs(ModellingVerbs):
    def campaign_start(
        self,
        name: str,
        task: str,
        space: SpaceLike,
        others: Sequence[str] = (),
        strategy: str = "bayesian",
        model: ModelChoice = None,
        seed: int = 0,
    ) -> Campaign:
        """`others` are further tasks, whose targets the space's SQL may name."""
        from catalode.campaign.start import start

        return start(self.database, name, [task, *others], space, strategy, model, seed)

    def campaign_suggest(
        self,
        name: str,
        out: str | Path | None = None,
        size: int = 5,
        repeats: int = 0,
        reference: int | None = None,
        space: SpaceLike | None = None,
        strategy: str | None = None,
        **options: Any,
    ) -> Suggestion:
        """Make the next round, and write its sheet. `space` replaces the campaign's from now on."""
        from catalode.campaign.suggest import suggest

        return suggest(self.database, name, out, size, repeats, reference, space, strategy, options)

    def campaign_record(self, name: str, source: Any, **options: Any) -> Summary:
        """Take back a round's sheet, whole or in part. `options` say how to read it."""
        from catalode.campaign.record import record
        from catalode.mapping.parsed_file import ReadOptions

        return record(self.database, name, source, ReadOptions(**options))

    def campaign_status(self, name: str) -> Status:
        from catalode.campaign.status import status

        return status(self.database, name)

    def campaigns(self) -> list[str]:
        with self.database.read() as reader:
            return list(reader.definitions("campaign"))

    def campaign_export(self, name: str, out: str | Path, round: int | None = None) -> None:
        """Write a round's sheet, predictions and frozen models to a folder. Default: the latest."""
        from catalode.campaign.sheets import export

        export(self.database, name, round, Path(out))

    def campaign_replay(self, task: Snapshot | str | Path, **options: Any) -> Replay:
        """Run a strategy on a finished table. `options` are the command's."""
        from catalode.ml.search.replay import replay

        snapshot = self.training_rows(task)
        if snapshot.simulated:
            note("Warning: This replay is of simulated data.")
        return replay(snapshot, **options)
