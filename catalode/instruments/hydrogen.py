"""A run's table of the hydrogen evolved against time."""

from __future__ import annotations

from catalode.instruments.columns import Signals
from catalode.science.instruments.hydrogen import analyse_run
from catalode.science.instruments.measurement import Measurement


def analyse(file: Signals) -> Measurement:
    column = file.need("amount", r"(?<!/)(?<!/ )(?<![a-z])[nµμum]?mol\)?$|^(h2|amount)$", 1)
    return analyse_run(file.time("h"), file.quantity("amount", column, "µmol"))
