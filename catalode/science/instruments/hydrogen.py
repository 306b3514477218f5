"""A run of hydrogen evolved against time, as a measurement."""

import numpy as np

from catalode.science.instruments.measurement import Measurement, Panel, Trace
from catalode.science.instruments.traces import in_order
from catalode.science.kinetics import steady_rate


def analyse_run(time_h: np.ndarray, amount_umol: np.ndarray) -> Measurement:
    time, amount = in_order(time_h, amount_umol)
    rate = steady_rate(time, amount)
    result = Measurement()
    curves = [Trace("measured", time, amount, "points")]
    result.panels.append(Panel("Time (h)", "H₂ (µmol)", curves, band=(rate.start_h, time[-1])))
    if rate.rate_umol_h <= 2 * rate.error_umol_h:
        return result.withhold("hydrogen does not grow by more than its scatter", "rate_umol_h")
    result.give("rate_umol_h", rate.rate_umol_h, rate.error_umol_h)
    result.give("induction_h", round(rate.induction_h, 4))
    line = np.array([time[0] + rate.induction_h, time[-1]])
    curves.append(Trace("steady rate", line, rate.intercept_umol + rate.rate_umol_h * line, "fit"))
    if rate.slowing:
        result.notes.append("The run slows towards its end, so this is a mean rate.")
    return result
