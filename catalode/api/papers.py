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
    from catalode.readers.articles.pdf.view import PageView
    from catalode.readers.figures.axes import Scale
    from catalode.readers.figures.by_hand.mending import Spots
    from catalode.readers.figures.by_hand.tracing import Tracing
    from catalode.readers.figures.calibration import AxisGiven, TickGiven
    from catalode.readers.figures.captions import Figures
    from catalode.readers.figures.digitise import Find, Scene, Search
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

        `article` may give a `page`, a `region` on it, `column_lines` and `header_rows`, as for
        `ingest`.
        """
        from catalode.readers.articles import read_article
        from catalode.readers.encoding import encoding_named
        from catalode.readers.raw_file import RawFile
        from catalode.schema.mapping import ArticleSettings

        found = read_article(
            RawFile(
                *_content(file),
                encoding=encoding and encoding_named(encoding),
                table_label=None if table is None else str(table),
                article=ArticleSettings.from_dict(article or {}, "The article's settings"),
            )
        )
        if table is not None:
            found.tables = [found.table(table)]
        return found

    def pages(self, file: str | Path) -> int:
        """How many pages a PDF has. Any other file has none."""
        from catalode.readers.articles.pdf.document import is_pdf, open_pdf

        name, content = _content(file)
        if not is_pdf(content):
            return 0
        with open_pdf(name, content) as pdf:
            return len(pdf)

    def page(self, file: str | Path, number: int = 1) -> PageView:
        """A picture of a PDF's page, with its size in points and the number of pages."""
        from catalode.readers.articles.pdf.view import view_page

        return view_page(*_content(file), number)

    def figures(self, file: str | Path) -> Figures:
        """The page of each of a PDF's figures, by its label, and the article's DOI."""
        from catalode.readers.articles.pdf.document import open_pdf
        from catalode.readers.figures.captions import list_figures

        with open_pdf(*_content(file)) as pdf:
            return list_figures(pdf)

    def trace(self, figure: str | Path, page: int | None = None) -> Tracing:
        """An image or a PDF's page with the plots found in it, to be digitised step by step.

        Once it `lacks` nothing, `digitise(tracing.scene, **tracing.options)` gives the points.
        """
        from catalode.readers.figures.by_hand.tracing import Tracing
        from catalode.readers.figures.digitise import Scene
        from catalode.readers.figures.picture import open_picture

        return Tracing(Scene(open_picture(*_content(figure), page)))

    def digitise(
        self,
        figure: str | Path | Digitised | Scene,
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
        search: bool = True,
        bars: bool = False,
        also: Names = (),
        add: Spots | None = None,
        drop: Spots | None = None,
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

        `also` looks for more series by their colours, and without `search` for those alone. `add`
        and `drop` give places by the series' number, as in `{2: [(310, 122)]}`. With
        `bars` there is no x axis and no search, and each added place is the top of a bar.
        """
        from catalode.readers.figures.calibration import AxisGiven
        from catalode.readers.figures.digitise import Search
        from catalode.util.safe_write import check_output_file, check_plot_file

        check_plot_file(plot)
        check_output_file(plot, "plot", figure)
        _check_out(out, figure)
        across, up = AxisGiven(x, x_scale, x_title, x_axis), AxisGiven(y, y_scale, y_title, y_axis)
        sought = Search(panel, region, ignore, find, listed(colours), search, listed(also), bars)
        result = _found(figure, page, across, up, sought, add or {}, drop or {}, plot)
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


def _content(file: str | Path) -> tuple[str, bytes]:
    from catalode.readers import archives, load

    return archives.gunzip(*load(Path(file).expanduser()))


def _found(
    figure: str | Path | Digitised | Scene,
    page: int | None,
    x: AxisGiven,
    y: AxisGiven,
    search: Search,
    add: Spots,
    drop: Spots,
    plot: str | Path | None,
) -> Digitised:
    from catalode.readers.figures.digitise import Scene, Search, digitise
    from catalode.readers.figures.picture import open_picture
    from catalode.readers.figures.project import load_figure
    from catalode.readers.figures.reader import is_project

    if isinstance(figure, str | Path):
        name, content = _content(figure)
        if is_project(content):
            figure, search = load_figure(name, content, search.panel), replace(search, panel=None)
        else:
            figure = Scene(open_picture(name, content, page))
    if isinstance(figure, Scene):
        try:
            return digitise(figure, x, y, search, add, drop)
        except CatalodeError:
            if plot is not None:  # The user needs to see what was found to answer.
                from catalode.report.plots.digitised import plot_panels
                from catalode.report.plots.style import save

                save(plot_panels(figure.picture, figure.panels), plot)
            raise
    if (
        search != Search(colours=[], also=[])
        or add
        or drop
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
