"""BayBE's default campaign on a finished table. It runs in an environment that has BayBE.

    python _baybe_replay.py TABLE.csv BATCH LIMIT

The table has a column for each parameter, `y`, `goal`, and `start_0`, `start_1` and so on, which
mark each seed's known rows. For each seed this prints one line of JSON: the experiments up to the
first goal or the limit, whether a goal was reached, the rounds, and their CPU seconds.
"""

import json
import sys
import time
import warnings

import pandas as pd
from baybe import Campaign
from baybe.parameters import CategoricalParameter, NumericalDiscreteParameter
from baybe.searchspace import SearchSpace, SubspaceDiscrete
from baybe.settings import Settings
from baybe.targets import NumericalTarget


def parameter(column: pd.Series) -> CategoricalParameter | NumericalDiscreteParameter:
    numeric = pd.api.types.is_numeric_dtype(column)
    kind = NumericalDiscreteParameter if numeric else CategoricalParameter
    return kind(column.name, column.unique().tolist())


def space_of(inputs: pd.DataFrame) -> SearchSpace:
    """`from_dataframe` would check each cell against each value, which takes minutes."""
    inputs = inputs.loc[:, inputs.nunique() > 1]
    parameters = [parameter(inputs[name]) for name in inputs]
    return SearchSpace(discrete=SubspaceDiscrete(parameters=parameters, exp_rep=inputs))


def play(space: SearchSpace, table: pd.DataFrame, start: pd.Series, batch: int, limit: int) -> dict:
    objective = NumericalTarget("y").to_objective()
    campaign = Campaign(space, objective, allow_recommending_already_measured=False)
    new = table[start]
    for rounds, done in enumerate(range(0, limit, batch), 1):
        campaign.add_measurements(new[[*space.parameter_names, "y"]])
        new = table.loc[campaign.recommend(batch).index]
        if new["goal"].any():
            experiments = done + int(new["goal"].argmax()) + 1
            return {"experiments": experiments, "reached": True, "rounds": rounds}
    return {"experiments": limit, "reached": False, "rounds": rounds}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    import botorch.fit  # noqa: F401  (BayBE would import it while the clock runs)

    table = pd.read_csv(sys.argv[1])
    starts = table.filter(regex="^start_")
    space = space_of(table.drop(columns=["y", "goal", *starts]))
    for seed, name in enumerate(starts):
        with Settings(random_seed=seed):
            started = time.process_time()
            run = play(space, table, starts[name], *map(int, sys.argv[2:]))
        print(json.dumps(run | {"seconds": time.process_time() - started}), flush=True)
