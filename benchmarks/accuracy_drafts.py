"""Whether `collection new` gives other people's tables the right features and groups.

Each table in the folder `tables`, beside the public data, has an answer that gives its columns'
kinds. The kinds are model-labelled. A draft is right if no outcome or label is a feature, at least
four fifths of the inputs are, and its groups are the papers where the table names them. Each table
is drafted with weights that were fitted on the other tables alone.

`python -m benchmarks.accuracy_drafts` prints the weights from all tables, for `draft/patterns.py`.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from benchmarks.harness import Figure, Influence, data_folder
from catalode.mapping.draft import draft_collection, label_columns
from catalode.mapping.draft.columns import guess_columns
from catalode.mapping.draft.patterns import Pattern, log_odds, patterns
from catalode.mapping.draft.roles import KEPT_OUT
from catalode.mapping.normalise import choose_mapping, normalise
from catalode.readers import read
from catalode.readers.table import Table
from catalode.schema.mapping import Mapping

INFLUENCE = Influence(
    "yes",
    "The header words and the rules were written with these tables in view, so the figures for "
    "the pattern alone are the stricter ones.",
)
FEW_ROWS, FURTHER_TARGETS = 30, 2


@dataclass
class Case:
    table: Table
    kinds: dict[str, str]
    target: str
    papers: int | None = None

    @classmethod
    def read(cls, folder: Path) -> "Case":
        answer = json.loads((folder / "answer.json").read_text(encoding="utf-8"))
        table = read(folder / answer["file"], sheet=answer["sheet"])
        headers = {column.position + 1: column.header for column in table.columns}
        kinds = {
            headers[c["column"]]: c["kind"] for c in answer["columns"] if c["column"] in headers
        }
        papers = pl.read_csv(folder / "tidy.csv", infer_schema=False)["group"].n_unique()
        return cls(table, kinds, headers[answer["target"]["column"]], answer["paper"] and papers)

    def of_rows(self, rows: np.ndarray) -> "Case":
        table = replace(self.table, frame=self.table.frame[rows], rows=self.table.rows[: len(rows)])
        return Case(table, self.kinds, self.target)

    def shuffled(self) -> "Case":
        return self.of_rows(np.random.default_rng(0).permutation(self.table.frame.height))

    def shortened(self) -> "Case":
        filled = self.table.frame[self.target].is_not_null().arg_true().to_numpy()
        return self.of_rows(filled[len(filled) // 2 :][:FEW_ROWS])

    def labelled_patterns(self) -> Iterator[tuple[Pattern, bool]]:
        guesses = guess_columns(self.table, self.table.frame)
        target = label_columns(guesses, self.table, self.target)
        columns = [guess for guess in guesses if guess.role is None or guess is target]
        for guess, pattern in patterns(columns, target).items():
            kind = self.kinds.get(guess.headers[0])
            if kind in ("input", "outcome") and guess.distinct > 1:
                yield pattern, kind == "outcome"

    @cached_property
    def examples(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From the table as it is, shuffled and cut short, and with other outcomes as the target.

        Every table has the same weight, and within it the two kinds have.
        """
        frame = self.table.frame
        outcomes = [h for h, kind in self.kinds.items() if kind == "outcome" and h != self.target]
        full = [
            h for h in outcomes if frame[h].n_unique() > 20 and frame[h].count() > len(frame) / 2
        ]
        others = [replace(self, target=h) for h in dict.fromkeys(full[:1] + full[-1:])]
        variants = [self, self.shuffled(), self.shortened(), *others[:FURTHER_TARGETS]]
        pairs = [pair for variant in variants for pair in variant.labelled_patterns()]
        x = np.array([pattern for pattern, _ in pairs]).reshape(-1, len(Pattern._fields))
        y = np.array([is_outcome for _, is_outcome in pairs], dtype=bool)
        return x, y, np.where(y, 1 / max(y.sum(), 1), 1 / max((~y).sum(), 1))

    def faults(self, weights: Pattern) -> dict[str, list[str]]:
        bundle = draft_collection("t", self.table, self.target, weights=weights).bundle
        collection, stored = bundle.collection, map(Mapping.from_toml, bundle.mappings.values())
        mapping = choose_mapping(self.table, collection, list(stored))
        values = normalise(self.table, collection, mapping).values
        used = {
            header
            for name, source in mapping.fields.items()
            if collection.columns[name].role in ("recipe", "condition", "property")
            for header in source.columns
        }

        def headers(kind: str, as_feature: bool) -> list[str]:
            return [h for h, k in self.kinds.items() if k == kind and (h in used) == as_feature]

        lost, kept = headers("input", False), headers("input", True)
        found = {
            "leak": headers("outcome", True),
            "label": headers("label", True),
            "lost": lost if len(lost) > max(1, 0.2 * len(lost + kept)) else [],
        }
        if self.papers:
            group = collection.tasks["t"].group
            parts = ["doi", "reference"] if group == "paper" else [group]
            keys = values.select(pl.coalesce(parts)).n_unique() if parts[0] in values else 0
            if abs(keys - self.papers) > 0.15 * self.papers:
                found["group"] = [f"{keys} groups for {self.papers} papers"]
        return {kind: headers for kind, headers in found.items() if headers}


def fit(cases: list[Case]) -> Pattern:
    x, y, weight = map(np.concatenate, zip(*(case.examples for case in cases), strict=True))
    model = LogisticRegression(C=10, max_iter=1000).fit(x[:, :-1], y, sample_weight=weight)
    return Pattern(*(round(float(it), 2) for it in (*model.coef_[0], model.intercept_[0])))


def all_cases() -> list[Case]:
    answers = sorted((data_folder().parent / "tables").glob("*/answer.json"))
    return [Case.read(answer.parent) for answer in answers]


def measure() -> list[Figure]:
    cases = all_cases()
    weights = [fit([other for other in cases if other is not case]) for case in cases]
    figures = []
    for what, variant in {"": replace, ", shuffled": Case.shuffled}.items():
        faults = [variant(case).faults(own) for case, own in zip(cases, weights, strict=True)]
        right, leaks = sum(not each for each in faults), sum("leak" in each for each in faults)
        figures += [
            Figure(f"Right drafts of {len(cases)} tables{what}", right, goal="" if what else "16"),
            Figure(f"Drafts with an outcome as a feature{what}", leaks, goal="0"),
        ]
    calls = [
        (log_odds(pattern, own) >= KEPT_OUT, is_outcome)
        for case, own in zip(cases, weights, strict=True)
        for pattern, is_outcome in case.labelled_patterns()
    ]
    for what, kind in (("outcomes caught", True), ("inputs lost", False)):
        kept_out = [call for call, is_outcome in calls if is_outcome == kind]
        title = f"Pattern alone, with no words: {what}, of {len(kept_out)} columns of numbers"
        figures.append(Figure(title, 100 * float(np.mean(kept_out)), "%"))
    return figures


if __name__ == "__main__":
    print(fit(all_cases()))
