"""Write the HTML report."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase
from catalode.errors import CatalodeError, unknown
from catalode.util.safe_write import check_output_file

if TYPE_CHECKING:
    from catalode.ml.model import Model
    from catalode.ml.search.screening import Screen
    from catalode.report.page.blocks import Section


class Reports(StoreBase):
    def report(self, *subjects: str | Path | Model | Screen, out: str | Path) -> None:
        """One self-contained page with a section for each subject.

        A subject is the name of a collection or a campaign, a model or its folder, a `Screen`, or,
        after its model, a file that `screen` wrote or a space to screen. The default is every
        collection that has records, and every campaign.
        """
        from catalode.report.page.blocks import write_page
        from catalode.util.progress import track

        check_output_file(out, "report", self.path)
        chosen = subjects or self._everything()
        write_page(list(track(self._sections(chosen), "Reporting", len(chosen))), out)

    def _everything(self) -> tuple[str, ...]:
        with self.database.read() as reader:
            filled = reader.rows(
                "SELECT collection FROM record_versions WHERE rev_to IS NULL "
                "GROUP BY ALL ORDER BY count(*) DESC, collection"
            )
            names = [name for (name,) in filled if not reader.collection(name).lookup]
            if not names:
                raise CatalodeError(f"{self.path} has no records to report on.")
            return (*names, *reader.definitions("campaign"))

    def _sections(self, subjects: Sequence[Any]) -> Iterator[Section]:
        named: set[str] = set()
        if self.database.exists:
            with self.database.read() as reader:
                named = {*reader.definitions("collection"), *reader.definitions("campaign")}
        models: list[Model] = []
        for subject in subjects:
            if isinstance(subject, str) and subject in named:
                yield self._stored_section(subject)
            elif isinstance(subject, str | Path) and not Path(subject).exists():
                raise unknown("collection, campaign, folder or file", str(subject), named)
            else:
                yield _result_section(subject, models)

    def _stored_section(self, name: str) -> Section:
        with self.database.read() as reader:
            if name in reader.definitions("collection"):
                from catalode.report.page.collection import collection_section

                return collection_section(reader, name)
        from catalode.campaign.status import status as campaign_status
        from catalode.report.page.results import campaign_section

        status = campaign_status(self.database, name)
        progress = status.figure() if status.experiments.height else None
        return campaign_section(name, status.objective, status.rounds, status.experiments, progress)


def _result_section(subject: Any, models: list[Model]) -> Section:
    """`models` are those met since the last screen. A screen's `prediction` is the first's."""
    from catalode.ml.model import Model
    from catalode.ml.search.screening import Screen, screen
    from catalode.report.page import results

    if isinstance(subject, Screen):
        return results.screen_section(subject)
    if isinstance(subject, Model) or Path(subject).is_dir():
        models.append(subject if isinstance(subject, Model) else Model.load(subject))
        return results.model_section(models[-1])
    if not models:
        raise CatalodeError(f"Name the folder of its model before {subject}.")
    first, *others = models
    models.clear()
    if Path(subject).suffix == ".toml":
        return results.screen_section(screen(first, subject, others=others))
    return results.listed_candidates(first, Path(subject))
