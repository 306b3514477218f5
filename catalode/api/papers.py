"""Taking numbers out of papers: their tables, and the points of their figures."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase
from catalode.errors import CatalodeError
from catalode.util.arguments import Names, listed

if TYPE_CHECKING:
    from catalode.readers.articles.article import Article
    from catalode.readers.figures.axes import Scale
    from catalode.readers.figures.calibration import AxisGiven, TickGiven
    from catalode.readers.figures.digitise import Find, Search
    from catalode.readers.figures.digitised import Digitised
    from catalode.readers.figures.rulers import Side

_KIND = "digitised figure"


class Papers(StoreBase):
    def tables(
        self,
        file: str | Path,
        table: str | int | None = None,
        article: dict[str, Any] | None = None,
        encoding: str | None = None,
    ) -> Article:
        """An article's tables as printed, or the one called `table`, and its citation.

        `article` may give a `page`, a `region` on it and `column_lines`, as for `ingest`.
        """
        from catalode.readers import archives, load
        from catalode.readers.articles import read_article
        from catalode.readers.encoding import encoding_named
        from catalode.readers.raw_file import RawFile
        from catalode.schema.mapping import ArticleSettings

        found = read_article(
            RawFile(
                *archives.gunzip(*load(Path(file).expanduser())),
                encoding=encoding and encoding_named(encoding),
                table_label=None if table is None else str(table),
                article=ArticleSettings.from_dict(article or {}, "The article's settings"),
            )
        )
        if table is not None:
            found.tables = [found.table(table)]
        return found

    def digitise(
        self,
        figure: str | Path | Digitised,
        x: Sequence[TickGiven] | None = None,
        y: Sequence[TickGiven] | None = None,
        *,
        out: str | Path | None = None,
        plot: str | Path | None = None,
        page: int | None = None,
        panel: int | None = None,
        region: Sequence[float] | None = None,
        x_scale: Scale | None = None,
        y_scale: Scale | None = None,
        x_title: str | None = None,
        y_title: str | None = None,
        x_axis: Side | None = None,
        y_axis: Side | None = None,
        find: Find = "auto",
        colours: Names = (),
        ignore: Sequence[Sequence[float]] = (),
        keep: Sequence[int] = (),
        names: Names = (),
        legend_title: str | None = None,
        constants: dict[str, str] | None = None,
    ) -> Digitised:
        """The points of a plot in an image or on a PDF's page. The store is not touched.

        `x` and `y` are the values of the first and the last label of each axis, or two ticks with
        their places: `(value, place along the axis)` or `(value, x, y)`. A vector figure needs
        neither. `out` is a .tar project with the picture and the calibration, or a plain table.
        `figure` may also be a project or an earlier result, to be renamed, drawn or saved.
        """
        from catalode.readers.figures.calibration import AxisGiven
        from catalode.readers.figures.digitise import Search
        from catalode.util.safe_write import check_output_file, check_plot_file

        check_plot_file(plot)
        check_output_file(plot, "plot", figure)
        _check_out(out, figure)
        across, up = AxisGiven(x, x_scale, x_title, x_axis), AxisGiven(y, y_scale, y_title, y_axis)
        search = Search(panel, region, ignore, find, listed(colours))
        result = _found(figure, page, across, up, search, plot)
        result = result.titled(x_title, y_title).with_series(listed(keep), listed(names))
        result = replace(
            result,
            legend_title=legend_title or result.legend_title,
            constants=result.constants | {key: str(it) for key, it in (constants or {}).items()},
        )
        if plot is not None:
            from catalode.report.plots.digitised import plot_digitised
            from catalode.report.plots.style import save

            save(plot_digitised(result), plot)
        if out is not None:
            _save(result, Path(out))
        return result


def _found(
    figure: str | Path | Digitised,
    page: int | None,
    x: AxisGiven,
    y: AxisGiven,
    search: Search,
    plot: str | Path | None,
) -> Digitised:
    from catalode.readers import load
    from catalode.readers.figures.digitise import Search, digitise
    from catalode.readers.figures.panels import find_panels
    from catalode.readers.figures.picture import open_picture
    from catalode.readers.figures.project import load_figure
    from catalode.readers.figures.reader import is_project

    if isinstance(figure, str | Path):
        name, content = load(Path(figure).expanduser())
        if not is_project(content):
            picture = open_picture(name, content, page)
            panels = find_panels(picture.image)
            try:
                return digitise(picture, panels, x, y, search)
            except CatalodeError:
                if plot is not None:  # The user needs to see what was found to answer.
                    from catalode.report.plots.digitised import plot_panels
                    from catalode.report.plots.style import save

                    save(plot_panels(picture, panels), plot)
                raise
        figure, search = load_figure(name, content, search.panel), replace(search, panel=None)
    if (
        search != Search(colours=[])
        or page
        or any(it.ticks or it.scale or it.side for it in (x, y))
    ):
        raise CatalodeError(
            "A project has its points and its calibration already, so only its titles, names and "
            "constants can be given. To find the points anew, give the picture."
        )
    return figure


def _is_project(out: str | Path) -> bool:
    return Path(out).suffix.lower() == ".tar"


def _check_out(out: str | Path | None, source: object) -> None:
    from catalode.util.safe_write import check_output_file
    from catalode.util.table_export import SUFFIXES

    if out is not None and not _is_project(out) and Path(out).suffix.lower() not in SUFFIXES:
        raise CatalodeError(
            f"{out}: end the name in .tar, which keeps the picture and the calibration, or for the "
            f"points alone in one of {', '.join(SUFFIXES)}."
        )
    check_output_file(out, _KIND, source)


def _save(figure: Digitised, out: Path) -> None:
    from catalode.readers.figures.project import dump_project
    from catalode.util.safe_write import output_file
    from catalode.util.table_export import write_table

    if _is_project(out):
        with output_file(out, _KIND, "") as draft:
            draft.write_bytes(dump_project(figure))
    else:
        write_table(figure.cells(), out, _KIND)
