"""Ranking candidates: those of a space, and surfaces with their sites and structures."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase
from catalode.errors import CatalodeError
from catalode.util.arguments import Names, listed
from catalode.util.progress import note
from catalode.util.safe_write import check_output_folder, check_plot_file

if TYPE_CHECKING:
    import polars as pl
    from ase import Atoms

    from catalode.ingest.summary import Summary
    from catalode.ml.model import Model
    from catalode.ml.search.screening import Screen
    from catalode.ml.search.space.definition import SpaceLike
    from catalode.readers import Readable
    from catalode.schema.collection import Collection
    from catalode.science.surfaces.candidates import Candidates

_STORED = (
    "SELECT structure_id, surface, facet, site, adsorbate, functional, delta_e_ev, delta_g_ev, "
    "reference FROM {} WHERE structure_id IS NOT NULL ORDER BY record_id"
)


class Screening(StoreBase):
    def screen(
        self,
        model: Model | str | Path,
        space: SpaceLike,
        out: str | Path | None = None,
        others: Sequence[Model | str | Path] | Model | str | Path = (),
        *,
        given: Readable | None = None,
        strategy: str = "exhaustive",
        top: int | None = None,
        evaluations: int | None = None,
        restarts: int = 12,
        seed: int = 0,
        trust_all: bool = False,
    ) -> Screen:
        """Rank a space's candidates. Its SQL may name the `others`. No store is needed.

        `given` holds a few measured runs from the rig, to which the predictions are adjusted.
        """
        from catalode.ml.model import adjusted, open_model
        from catalode.ml.search.screening import screen
        from catalode.ml.search.space.definition import Space
        from catalode.util.table_export import check_output_table

        space = Space.load(space)
        check_output_table(out, "candidates", given)
        first, *rest = adjusted([open_model(it) for it in (model, *listed(others))], given)
        return screen(
            first,
            space,
            out,
            rest,
            strategy=strategy,
            top=top,
            evaluations=evaluations,
            restarts=restarts,
            seed=seed,
            trust_all=trust_all,
        )

    def design(
        self, space: SpaceLike, size: int, out: str | Path | None = None, seed: int = 0
    ) -> pl.DataFrame:
        """A Latin hypercube of `size` experiments. Neither a model nor a store is needed."""
        from catalode.ml.search.space.definition import Space
        from catalode.ml.search.strategies.design import design
        from catalode.util.table_export import write_table

        experiments = design(Space.load(space), size, seed)
        if out is not None:
            write_table(experiments, out, "design")
        return experiments

    def pull_cathub(
        self,
        out: str | Path,
        url: str | None = None,
        per_minute: int = 10,
        dry_run: bool = False,
        *,
        publication: str | None = None,
        adsorbate: str | None = None,
        surface: str | None = None,
        facet: str | None = None,
        functional: str | None = None,
        geometry: bool = False,
    ) -> Summary | None:
        """Save a Catalysis-hub query's pages in `out`, and ingest them once all are there.

        A second call goes on from the pages in `out`. A dry run only counts the requests.
        """
        from catalode.ingest.pipeline import ingest
        from catalode.mapping.parsed_file import ReadOptions
        from catalode.remote.cathub.client import Client
        from catalode.remote.cathub.pull import Pull, Query
        from catalode.remote.cathub.rate_limit import Allowance

        query = Query(publication, adsorbate, surface, facet, functional, geometry)
        pull = Pull(Client(url, Allowance(per_minute)), query, out)
        plan = pull.plan()
        if plan.reactions:
            note(str(plan))
            if dry_run:
                return None
            pull.run()
        if not (plan.reactions and pull.saved):
            raise CatalodeError("No reaction matches. Text must be exact, unless it starts with ~.")
        return ingest(self.database, calculations().name, [Path(out)], ReadOptions())

    def sites(
        self,
        *surfaces: str | Path | Atoms,
        facets: Names = (),
        out: str | Path | None = None,
        export: str | Path | None = None,
        format: str = "poscar",
    ) -> pl.DataFrame:
        """The distinct sites of formulas, structure files or ASE Atoms, as rows for `predict`.

        `export` is a folder to fill with their idealised structures. No store is needed.
        """
        from catalode.util.table_export import check_output_table, write_table

        check_output_table(out, "sites")
        check_output_folder(export, "runs.csv", *surfaces)
        candidates = _candidates(surfaces, facets, ())
        table = candidates.table()
        if out is not None:
            write_table(table, out, "sites")
        if export is not None:
            from catalode.report.folders.structures import write_inputs

            write_inputs(candidates, range(table.height), Path(export), format)
        return table

    def screen_surfaces(
        self,
        model: Model | str | Path,
        *surfaces: str | Path | Atoms,
        elements: Names = (),
        exclude: Names = (),
        facets: Names = (),
        trust_all: bool = False,
        out: str | Path | None = None,
        plot: str | Path | None = None,
        export: str | Path | None = None,
        top: int = 20,
        sites: int = 3,
        format: str = "poscar",
    ) -> pl.DataFrame:
        """Every surface, ranked by |ΔG(H)| at its most stable site.

        With no `surfaces`, they are the metals and binary alloys of `elements`, or of the model's
        own. `export` gets DFT inputs for the most stable `sites` of the `top` surfaces.
        """
        from catalode.ml.model import open_model
        from catalode.ml.search.surfaces import check_model, rank_surfaces, trained_metals
        from catalode.science.surfaces.alloys import binaries
        from catalode.util.table_export import check_output_table, write_table

        check_output_table(out, "surfaces")
        check_output_folder(export, "runs.csv", model, *surfaces)
        check_plot_file(plot)
        opened = open_model(model)
        check_model(opened.task, next(iter(calculations().tasks)))
        candidates = _candidates(surfaces, facets, exclude)
        if elements or not surfaces:
            candidates.add_alloys(binaries(listed(elements) or trained_metals(opened)))
        ranking = rank_surfaces(opened, candidates, trust_all)
        if out is not None:
            write_table(ranking.surfaces, out, "surfaces")
        if export is not None:
            from catalode.report.folders.structures import write_inputs

            write_inputs(candidates, ranking.most_stable(top, sites), Path(export), format)
        if plot is not None:
            from catalode.report.plots.style import save
            from catalode.report.plots.surfaces import volcano

            save(volcano(ranking.surfaces, opened.snapshot.simulated), plot)
        return ranking.surfaces

    def export_structures(
        self, out: str | Path, query: str | None = None, format: str = "poscar"
    ) -> int:
        """Write the structures of a query's `structure_id` column, and count them."""
        from catalode.report.folders.structures import write_stored

        rows = self.sql(query or _STORED.format(calculations().name))
        if "structure_id" not in rows:
            raise CatalodeError("The query must select a column named structure_id.")
        named = rows["structure_id"].cast(str).drop_nulls().unique().to_list()
        _, found = self.rows(
            "SELECT structure_id, geometry FROM structures WHERE structure_id IN ?",
            named or [""],
        )
        if not found:
            raise CatalodeError("No row has a stored structure. Ingest a source with geometry.")
        geometries = dict(found)
        rows = rows.filter(rows["structure_id"].is_in(list(geometries)))
        write_stored(rows, geometries, Path(out), format)
        return len(geometries)


def calculations() -> Collection:
    """The built-in collection whose definition lets a record name its structure."""
    from catalode.schema.collection_folder import built_in, built_in_names

    definitions = (built_in(name).collection for name in built_in_names())
    return next(it for it in definitions if it.lookups and "structure_id" in it.columns)


def _candidates(surfaces: Sequence[Any], facets: Names, exclude: Names) -> Candidates:
    from catalode.readers.structures.ase_files import read_structure
    from catalode.science.surfaces.candidates import Candidates

    candidates = Candidates([str(facet) for facet in listed(facets)], listed(exclude))
    for number, surface in enumerate(surfaces, 1):
        if not isinstance(surface, str | Path):
            candidates.add_structure(f"structure {number}", surface)
        elif isinstance(surface, Path) or Path(surface).is_file():
            candidates.add_structure(str(surface), read_structure(surface))
        else:
            candidates.add_formula(surface)
    return candidates
