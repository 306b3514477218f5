"""Write the pages that come from the code and from the benchmarks' results: `make docs`."""

import inspect
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

import catalode
from catalode.api.base import StoreBase
from catalode.cli import cli
from catalode.schema import describe
from catalode.schema.collection_folder import built_in, built_in_names
from catalode.science.derivation import derivations

DOCS = Path(__file__).parent
RESULTS = DOCS.parent / "benchmarks" / "results"
PUBLISHED = [
    (
        "hydrides",
        "MAE of ln P 1.07, in ten random folds of 806 rows",
        "accuracy_hydrides",
        ["MAE of ln P, random folds", "MAE of ln P, unseen chemical systems"],
    ),
    (
        "photo_her",
        "MAE 7.25 µmol/h on its training rows, and 11.37 on its test rows",
        "accuracy_photo_her",
        [
            "MAE, random folds, alone, so without light",
            "MAE, a paper left out, alone, so without light",
            "MAE, a paper left out, joined, with the computed AcP",
        ],
    ),
    (
        "adsorption",
        "MAE 0.104 eV on a random test set, from relaxed geometry",
        "accuracy_adsorption",
        ["MAE, random folds", "MAE, unseen element pairs"],
    ),
    (
        "adsorption",
        "R² 0.913 for CGCNN, 0.921 for OGCNN and 0.922 for extra trees, from relaxed geometry",
        "accuracy_graphs",
        [
            f"{network}: R², {case}"
            for network in ("cgcnn", "ogcnn")
            for case in ("a random fifth", "relaxed structures")
        ],
    ),
    (
        "scr",
        "RMSE 6.32 points of conversion, on a random split",
        "accuracy_scr",
        ["MAE, random folds", "MAE, unseen catalysts"],
    ),
]
MARK = "<!-- `make docs` writes the rest of this page. -->"


def pages() -> dict[Path, str]:
    """Each page with a generated part. What stands above the mark is written by hand."""
    parts = {
        "commands.md": commands(cli, None),
        "python.md": verbs(),
        "benchmarks.md": benchmarks(),
        "papers.md": papers(),
        "definitions.md": functions(),
    }
    for name in built_in_names():
        if not built_in(name).collection.lookup:
            parts[f"collections/{name}.md"] = collection(name)
    return {
        DOCS / name: "\n\n".join([_by_hand(DOCS / name), MARK, *blocks]) + "\n"
        for name, blocks in parts.items()
    }


def commands(command: click.Command, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(
        command,
        parent,
        command.name if parent else "catalode",
        terminal_width=96,
        max_content_width=96,
        **command.context_settings,
    )
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    for _, child in sorted(getattr(command, "commands", {}).items()):
        yield from commands(child, context)


def verbs() -> Iterator[str]:
    for family in (*catalode.Store.__bases__, StoreBase):
        yield f"## {'SQL and snapshots' if family is StoreBase else family.__name__}"
        for name, verb in vars(family).items():
            if inspect.isfunction(verb) and not name.startswith("_"):
                signature = inspect.signature(verb)
                plain = [it.replace(annotation=it.empty) for it in signature.parameters.values()]
                shown = f"{name}{inspect.Signature(plain[1:])} -> {signature.return_annotation}"
                yield f"`{shown}`\n\n{inspect.getdoc(verb)}"


def collection(name: str) -> Iterator[str]:
    definition = built_in(name).collection
    for title, listing in (
        ("Fields", describe.fields),
        ("Rules", describe.rules),
        ("Tasks", describe.tasks),
    ):
        header, rows = listing(definition)
        if rows:
            yield f"## {title}\n\n{_table(header, rows)}"
    for lookup in definition.lookups:
        described = built_in(lookup).collection
        yield f"## Lookup `{lookup}`\n\n{described.description}"
        yield _table(*describe.fields(described))


def functions() -> Iterator[str]:
    rows = [
        (f"`{name}`", ", ".join(inspect.signature(function).parameters), inspect.getdoc(function))
        for name, function in derivations().items()
    ]
    yield f"## Functions\n\n{_table(['function', 'inputs, then lookups', 'gives'], rows)}"


def benchmarks() -> Iterator[str]:
    for path in sorted(RESULTS.glob("*.json")):
        result = json.loads(path.read_text())
        rows = [_figure(**figure) for figure in result["figures"]]
        table = _table(["what", "Catalode", "baseline", "goal"], rows)
        run = f"`python -m benchmarks {path.stem}`, on {result['machine']}."
        yield f"## {path.stem}\n\n{result['method'].strip()}"
        if influence := result.get("influence"):
            answer = f"{influence['played_a_part'].capitalize()}. {influence['how']}"
            yield f"**Did these data play a part in choosing the model or rules?** {answer}"
        yield f"{run}\n\n{table}"


def papers() -> Iterator[str]:
    rows = []
    for name, published, benchmark, figures in PUBLISHED:
        result = json.loads((RESULTS / f"{benchmark}.json").read_text())
        ours = [_figure(**it)[:3] for it in result["figures"] if it["what"] in figures]
        rows += [[f"`{name}`", published, *ours[0]], *(["", "", *row] for row in ours[1:])]
    yield _table(["collection", "published", "our measure", "Catalode", "baseline"], rows)
    yield "[Benchmarks](benchmarks.md) gives each figure's method."


def _figure(
    what: str, value: float, unit: str, baseline: float | None, baseline_name: str, goal: str
) -> list[str]:
    def shown(number: float) -> str:
        digits = f"{number:,.0f}" if 1e3 <= abs(number) < 1e9 else f"{number:.3g}"
        return f"{digits} {unit}".strip()

    return [
        what,
        shown(value),
        "" if baseline is None else f"{shown(baseline)} ({baseline_name})",
        goal,
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[str | None]]) -> str:
    def line(cells: Iterable[str | None]) -> str:
        return (
            "| " + " | ".join(" ".join((c or "").split()).replace("|", "\\|") for c in cells) + " |"
        )

    return "\n".join([line(header), line(["---"] * len(header)), *map(line, rows)])


def _by_hand(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition(MARK)[0].strip()


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
