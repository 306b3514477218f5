"""What a model says of itself: the summary that `train` prints, and its card."""

from collections.abc import Iterator
from typing import Any

from catalode.ml.trained import Trained
from catalode.util.tabulate import tabulate


def summary(model: Trained) -> str:
    return "\n".join([_headline(model), "", _score_table(model), "", *_findings(model)])


def card(model: Trained) -> str:
    """The model card, in Markdown."""
    task, predictor, about = model.task, model.predictor, model.snapshot.about
    features = [(it.name, it.type, it.unit, it.role) for it in task.features]
    members = [
        (it.name + " (of residuals)" * it.residual, _short(it.weight), len(it.columns))
        for it in predictor.members
    ]
    sections = {
        "Caveats": "\n".join(f"- {caveat}" for caveat in model.caveats),
        "Scores": f"{_block(_score_table(model))}\n\nEach row was predicted by a fit that had not "
        "seen its fold. Expect the grouped score for new work.",
        "Noise, intervals and other checks": _block("\n".join(_findings(model))),
        "Features": _block(tabulate(["name", "type", "unit", "role"], features))
        + "\n\n`in_domain` is false for an element, ingredient or category that training never "
        "held, a value outside its range, or a row far from all of its rows.",
        "Method": f"The target is fitted {predictor.link}. The seed is {model.seed}.\n\n"
        + _block(tabulate(["member", "weight", "columns"], members)),
        "Data": f"Snapshot {model.snapshot.id}, of revision {about['revision']}. "
        "`snapshot/sources.bib` cites the papers.\n\n"
        + _block(
            tabulate(["file", "sha256"], [(s["name"], s["sha256"]) for s in about["sources"]])
        ),
    }
    parts = [f"# Model of {task.name}", _block(_headline(model))]
    parts += [f"## {title}\n\n{text}" for title, text in sections.items() if text]
    return "\n\n".join(parts) + "\n"


def _headline(model: Trained) -> str:
    snapshot, target = model.snapshot, model.task.target
    unit = f" [{target.unit}]" if target.unit else ""
    dropped = snapshot.rows.height - snapshot.data.height
    fenced = f" {dropped:,} outliers are left out of training, and scored." if dropped else ""
    method = f"Transfer from {model.base.task.name}" if model.base else model.recipe.label
    return (
        f"{method} for {target.name}{unit}: {snapshot.rows.height:,} rows in "
        f"{snapshot.rows['group'].n_unique():,} groups ({snapshot.grouping}).{fenced}"
    )


def _score_table(model: Trained) -> str:
    scores = model.scores
    lines = [
        (kind, scores[kind], scores["baseline"][kind]["mae"]) for kind in ("grouped", "random")
    ]
    for kind, each in scores.get("left_out", {}).items():
        lines.append((f"by {kind}" if "classes" in each else kind, each, each["baseline_mae"]))
    floor = scores["noise_floor"] and scores["noise_floor"]["mae"]
    rows = [
        (
            kind,
            *map(_short, (it["mae"], it.get("mae_error"), baseline, floor, it["rmse"], it["r2"])),
        )
        for kind, it, baseline in lines
    ]
    return tabulate(["folds", "MAE", "+/-", "baseline MAE", "noise floor", "RMSE", "R2"], rows)


def _findings(model: Trained) -> Iterator[str]:
    scores, group, grouping = model.scores, model.task.definition.group, model.snapshot.grouping
    if group and grouping.startswith("equal "):
        yield (
            f"No two rows differ in {group}, so the groups are rows of {grouping}. The scores and "
            f"intervals say nothing of another {group}."
        )
    if scores.get("folds") == 5 and model.snapshot.rows["fold_grouped"].n_unique() > 5:
        yield "To save time, the scores are from 5 folds and not 10, and so a little pessimistic."
    if floor := scores["noise_floor"]:
        yield f"The noise floor is the MAE that {floor['rows']:,} replicates' scatter allows."
    else:
        yield "Too few rows are replicates of each other to give a noise floor."
    yield (
        f"The 90% intervals covered {scores['intervals']['coverage']:.1%} of the rows of unseen "
        f"groups, with a median width of {scores['intervals']['median_width']:.3g}."
    )
    if covered := scores["intervals"].get("coverage_by_paper"):
        yield f"With whole papers left out, they covered {covered:.1%}."
    if it := scores.get("rank_correlation"):
        yield (
            "Within an unseen group, the rank correlation of predicted and measured is "
            f"{it['spearman']:.2f} (the mean of {it['groups']:,} groups)."
        )
    if model.runs is not None:
        yield f"Its predictions are adjusted to {model.runs.height} given runs. Its scores are not."
    for kind, it in scores.get("repeated", {}).items():
        draws = f"Over {len(it['maes'])} draws of the {kind} folds"
        yield f"{draws}, the MAE is {it['mae']:.3g}, with a deviation of {it['mae_sd']:.2g}."
    for kind, it in scores.get("alone", {}).items():
        yield (
            f"Trained on these rows alone, the {kind} MAE is {it['mae']:.3g}. The transfer gains "
            f"{it['gain']:.3g} +/- {it['gain_margin']:.2g} (95%)."
        )
    if search := scores.get("search"):
        yield (
            f"The search tried {search['trials']} models and chose: {', '.join(search['chosen'])}. "
            "The scores are of separate searches, each blind to the rows that it was tested on."
        )
    if given := scores.get("given"):
        yield "\nGiven a few runs of an unseen group (--given), the MAE on the rest of it:"
        yield tabulate(
            ["runs given", "groups", "MAE", "without them", "in 90% interval"],
            [
                (
                    int(count),
                    it["groups"],
                    _short(it["mae"]),
                    _short(it["mae_without"]),
                    f"{it['coverage']:.0%}",
                )
                for count, it in given.items()
            ],
        )
    for kind, it in scores.get("left_out", {}).items():
        if "classes" in it:
            rows = [map(_short, each.values()) for each in it["classes"]]
            yield "\n" + tabulate([kind, "rows", "MAE", "baseline MAE"], map(tuple, rows))


def _short(value: Any) -> Any:
    return float(f"{value:.3g}") if isinstance(value, float) else value


def _block(text: str) -> str:
    """Indented as code, so that a name from a user's file cannot be read as markup."""
    return "\n".join(f"    {line}".rstrip() for line in text.splitlines())
