"""The two-stage strategies as plain GridSearchCV loops, and simulated coatings for them."""

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import AdaBoostRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from xgboost import XGBRegressor

from catalode.demo.simulated_coatings import simulate
from catalode.ml.evaluation.folds import draw_folds
from catalode.ml.two_stage.strategies import INNER_FOLDS, STRATEGIES, Samples
from catalode.schema.collection_folder import built_in


def simulated_samples() -> Samples:
    table, collection = simulate(), built_in("nox_coatings").collection
    recipe = table.select(collection.with_role("recipe")).to_dummies("precursor")
    parts = [
        recipe,
        table[collection.with_role("property")],
        table[collection.with_role("outcome")[:3]],
    ]
    recipe, measured, outcomes = (part.to_numpy().astype(float) for part in parts)
    return Samples(recipe, recipe[:, :0], measured, outcomes, np.arange(len(table)))


def plain_pipeline(learner, seed=0, **settings):
    if learner == "xgboost":
        model = XGBRegressor(tree_method="exact", n_jobs=1, random_state=seed, **settings)
    elif learner == "svr":
        model = TransformedTargetRegressor(SVR(**settings), transformer=StandardScaler())
    elif learner == "linear":
        model = LinearRegression(**settings)
    else:
        kind = AdaBoostRegressor if learner == "adaboost" else RandomForestRegressor
        model = kind(random_state=seed, **settings)
    filling = SimpleImputer(strategy="median", keep_empty_features=True)
    return make_pipeline(filling, StandardScaler(), model)


def plain_search(grids, x, y, folds):
    """The best pipeline of all learners, refitted."""
    known = np.isfinite(y)
    splits = [
        (np.flatnonzero(folds[known] != fold), np.flatnonzero(folds[known] == fold))
        for fold in np.unique(folds[known])
    ]
    searches = []
    for learner, grid in grids.items():
        pipeline = plain_pipeline(learner)
        step = pipeline.steps[-1][0]
        prefix = f"{step}__regressor__" if step.startswith("transformed") else f"{step}__"
        settings = {prefix + name: values for name, values in grid.items()}
        search = GridSearchCV(
            pipeline, settings, scoring="neg_mean_squared_error", cv=splits, refit=False
        )
        searches.append(search.fit(x[known], y[known]))
    best = max(searches, key=lambda search: search.best_score_)
    return best.estimator.set_params(**best.best_params_)


def plain_loops(train, new, grids):
    """Predictions by strategy and outcome, with nothing but scikit-learn's own estimators."""
    folds, predictions = draw_folds(train.groups, INNER_FOLDS, 0), {}
    for outcome, y in enumerate(train.outcomes.T):
        for strategy, reads in STRATEGIES.items():
            out_of_fold, predicted = np.empty_like(train.measured), np.empty_like(new.measured)
            for column, values in enumerate(train.measured.T if "predicted" in reads else ()):
                model, known = plain_search(grids, train.recipe, values, folds), np.isfinite(values)
                for fold in np.unique(folds):
                    seen = known & (folds != fold)
                    model.fit(train.recipe[seen], values[seen])
                    out_of_fold[folds == fold, column] = model.predict(train.recipe[folds == fold])
                predicted[:, column] = model.fit(train.recipe[known], values[known]).predict(
                    new.recipe
                )
            x = train.inputs(strategy, out_of_fold)
            model = plain_search(grids, x, y, folds).fit(x, y)
            predictions[strategy, outcome] = model.predict(new.inputs(strategy, predicted))
    return predictions
