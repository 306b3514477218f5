"""A page or a figure with marks over it, which the user drags, adds and removes."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from nicegui import ui

from catalode.readers.articles.pdf.view import PageView
from catalode.workbench.kit.plots import png_address

Mark = dict[str, Any]
Place = tuple[float, ...]


def mark(
    shape: Literal["points", "tick", "line", "box"],
    at: Sequence[Any],
    look: str,
    name: str | None = None,
    label: str = "",
) -> Mark:
    """One with a `name` can be taken hold of. `look` is its class in papers.css.

    `at` is a list of places, a tick's place, a line's two ends, or a box's four edges.
    """
    return {"shape": shape, "at": list(at), "look": look, "id": name, "label": label}


class Canvas(ui.element, component="canvas.js"):
    """Places are in the picture's own units: a page's points, or an image's pixels."""

    def __init__(self, magnifier: bool = False) -> None:
        super().__init__()
        self.props.update(size=[1, 1], view=None, marks=[], drawing=False, magnifier=magnifier)
        # As an element of its own, the picture is not sent again with each change of the marks.
        with self:
            self._picture = ui.element("img").props("draggable=false")

    def show(self, picture: PageView, description: str) -> None:
        self._picture.props.update(src=png_address(picture.png), alt=description)
        self.props.update(size=list(picture.size), view=None, marks=[])

    def fit(self, box: Sequence[float] | None) -> None:
        """Fill the pane with a box, or with the whole picture."""
        self.props["view"] = box and list(box)

    def set_marks(self, marks: list[Mark], drawing: bool) -> None:
        """While `drawing`, a drag over bare ground draws a box. Otherwise it moves the picture."""
        self.props.update(marks=marks, drawing=drawing)
        self.update()  # A drag that was refused springs back.

    def on_place(self, handle: Callable[[Place], object]) -> None:
        """A click on bare ground."""
        self.on("place", lambda it: handle(_place(it.args["at"])))

    def on_draw(self, handle: Callable[[Place], object]) -> None:
        self.on("draw", lambda it: handle(_place(it.args["at"])))

    def on_pick(self, handle: Callable[[str, Place], object]) -> None:
        """A click on a mark."""
        self.on("pick", lambda it: handle(it.args["id"], _place(it.args["at"])))

    def on_remove(self, handle: Callable[[str, Place], object]) -> None:
        """A right click on a mark, or the Delete key."""
        self.on("remove", lambda it: handle(it.args["id"], _place(it.args["at"])))

    def on_move(self, handle: Callable[[str, Place, Place], object]) -> None:
        """`handle` gets the mark's name, where it was, and where it is."""
        self.on(
            "move", lambda it: handle(it.args["id"], _place(it.args["from"]), _place(it.args["at"]))
        )

    def on_undo(self, handle: Callable[[bool], object]) -> None:
        """Ctrl+Z. `handle` is told whether Shift was down too, which redoes."""
        self.on("undo", lambda it: handle(bool(it.args["again"])))


def _place(numbers: Sequence[float]) -> Place:
    return tuple(map(float, numbers))
