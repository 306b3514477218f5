"""Explain a model."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.studying import StudyingVerbs
from catalode.util.safe_write import check_output_folder

if TYPE_CHECKING:
    from catalode.ml.explain.explanation import Explanation
    from catalode.ml.model import Model


class ExplainingVerbs(StudyingVerbs):
    def explain(
        self,
        model: Model | str | Path,
        source: Any = None,
        out: str | Path | None = None,
        features: Sequence[str] = (),
        waterfalls: Sequence[int] = (),
        sample: int | None = None,
        **options: Any,
    ) -> Explanation:
        """SHAP values of a file's or a frame's rows, or else of up to `sample` training rows.

        `sample` is by default 1,000, or down to 200 for a large kernel model.
        `out` is a folder for the tables and plots. These look closely at `features`, by default
        the most important, and at the `waterfalls`: row numbers of the file, or else record ids.
        `options` are `ingest`'s. No store is needed.
        """
        from catalode.ml.explain.explainer import Explainer
        from catalode.ml.explain.rows import Cases
        from catalode.ml.explain.terms import find
        from catalode.ml.model import open_model

        if out is not None:
            check_output_folder(out)
        opened = open_model(model)
        explainer = Explainer.of(opened)
        focus = [find(explainer.terms, name).name for name in features]
        if source is None:
            cases = Cases.of_training(opened, sample or explainer.affordable(1000), waterfalls)
        else:
            cases = Cases.of_source(opened, source, waterfalls, **options)
        explanation = explainer.explain(cases.features).labelled(cases.labels)
        if out is not None:
            from catalode.report.folders.explanation import contents
            from catalode.report.folders.write import write_folder

            drawn = cases.waterfalls(explanation.prediction)
            parts = contents(explainer, explanation, cases.features, focus, drawn)
            write_folder(out, parts, opened.caveats)
        return explanation
