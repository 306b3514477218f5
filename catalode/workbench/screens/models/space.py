"""The form of a space: what each input may be, and what makes a candidate good."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from nicegui import ui

from catalode.errors import CatalodeError
from catalode.ml.inputs import Input, Inputs
from catalode.ml.search.space.choices import Site, SpaceForm, ways_to_choose
from catalode.ml.search.space.definition import Space
from catalode.science.elements import INDEX
from catalode.workbench.kit import blocks, files
from catalode.workbench.kit.waiting import Latest
from catalode.workbench.kit.wording import counted, labelled
from catalode.workbench.screens.models import parts
from catalode.workbench.screens.models.fields import value_field
from catalode.workbench.visit import Visit

FILE = "space.toml"
_WAYS = {"fixed": "Fixed", "range": "A range", "list": "A list", "mixture": "A mixture"}
_AIMS = {"highest": "As high as can be", "lowest": "As low as can be", "between": "Between"}
_MOST_SITES, _FIXED_IN_VIEW = 4, 4


class SpaceEditor:
    """The fields write into `form`. For what they cannot say, the space is edited as TOML."""

    def __init__(self, visit: Visit, inputs: Inputs, saved: dict[str, Any] | None = None) -> None:
        self.visit, self.inputs, saved = visit, inputs, saved or {}
        self._latest = Latest()
        self._changed: Callable[[Space | None], object] = lambda _: None
        self.form = saved.get("form") or SpaceForm.to_start_from(inputs).model_dump()
        self._form_of_text = deepcopy(self.form) if "toml" in saved else None
        with ui.element("div").classes("heading"):
            self._size = ui.label()
            self._as_text = ui.switch("Edit as TOML", value="toml" in saved).props("dense")
        with blocks.stack().bind_visibility_from(self._as_text, "value", value=False):
            self._aim()
            self._inputs()
        with blocks.stack().bind_visibility_from(self._as_text, "value"):
            self._text = ui.textarea("The space", value=saved.get("toml", ""))
            self._text.props("autogrow debounce=400 input-style=font-family:monospace")
            blocks.soft("Here a space can also have constraints, sweeps and several objectives.")
        self._text.on_value_change(self._count)
        self._as_text.on_value_change(self._turn)

    async def watch(self, changed: Callable[[Space | None], object] = lambda _: None) -> None:
        """Count the candidates, now and after each edit. `changed` gets a sound space."""
        self._changed = changed
        await self._count()

    def saved(self) -> dict[str, Any]:
        """What brings this form back as it is now."""
        text = {"toml": self._text.value} if self._as_text.value else {}
        return {"form": deepcopy(self.form)} | text

    async def space(self, saved: dict[str, Any] | None = None) -> Space:
        """Counting a large mixture takes a while, so it is kept off the other pages' way."""
        saved = saved or self.saved()
        return await self.visit.ask(lambda _: self._read(saved))

    def download_button(self) -> None:
        def write(_: object, path: Path) -> None:
            path.write_text(self._read(self.saved()).to_toml(), encoding="utf-8")

        files.download_button(self.visit, f"As {FILE}", FILE, write)

    def _read(self, saved: dict[str, Any]) -> Space:
        if "toml" in saved:
            return Space.from_toml(saved["toml"], "The space")
        return SpaceForm.from_dict(saved["form"], "The form").space(self.inputs)

    async def _turn(self) -> None:
        """Text that was typed stays, unless the form has been changed since."""
        if self._as_text.value and self.form != self._form_of_text:
            self._form_of_text, typed = deepcopy(self.form), self._text.value
            with suppress(CatalodeError):
                text = (await self.space({"form": self._form_of_text})).to_toml()
                self._text.value = text if self._text.value == typed else self._text.value
        await self._count()

    async def _count(self) -> None:
        is_latest, space = self._latest.begin(), None
        try:
            space = await self.space()
            size = space.size
            said = counted(size, "candidate") if size else "A continuous range of candidates"
        except CatalodeError as error:
            said = str(error)
        if is_latest():
            self._size.classes(replace="text-weight-medium" if space else "notice").set_text(said)
            self._changed(space)

    def _bound(self, field: Any, settings: dict[str, Any], name: str) -> Any:
        def write(event: Any) -> Awaitable[None]:
            settings[name] = event.value
            return self._count()

        field.value = settings[name]
        return field.on_value_change(write)

    def _number(self, label: str, settings: dict[str, Any], name: str) -> None:
        self._bound(ui.number(label), settings, name).classes("narrow").props("stack-label")

    def _aim(self) -> None:
        target = self.inputs.target
        with ui.element("div").classes("model-choice"):
            _name(labelled(target.name, target.unit), "The aim")
            with ui.element("div").classes("model-line").style("grid-column: span 2"):
                aim = self._bound(ui.select(_AIMS), self.form, "aim").props("aria-label=Aim")
                with ui.row().classes("model-line") as ends:
                    self._number("Lowest", self.form, "low")
                    self._number("Highest", self.form, "high")
                ends.bind_visibility_from(aim, "value", value="between")
        ui.separator()

    def _inputs(self) -> None:
        """Many fixed inputs would bury the few that vary."""
        fields = self.inputs.fields
        fixed = [it for it in fields if self.form["inputs"][it.name]["how"] == "fixed"]
        folded = fixed if len(fixed) > _FIXED_IN_VIEW else []
        for it in fields:
            if it not in folded:
                self._input(it)
        if folded:
            with parts.folded(f"{len(folded)} more inputs, fixed at first"):
                for it in folded:
                    self._input(it)

    def _input(self, it: Input) -> None:
        choice = self.form["inputs"][it.name]

        def show() -> None:
            with settings.clear():
                self._settings(it, choice)

        with ui.element("div").classes("model-choice"):
            _name(it.label, it.seen)
            how = ui.select({way: _WAYS[way] for way in ways_to_choose(it)})
            how.props["aria-label"] = f"How to set {it.name}"
            self._bound(how, choice, "how").on_value_change(show)
            settings = blocks.stack()
        show()

    def _settings(self, it: Input, choice: dict[str, Any]) -> None:
        if choice["how"] == "mixture":
            self._sites(it, choice["sites"])
            return
        with ui.element("div").classes("model-line"):
            if choice["how"] == "range":
                for label, name in (("From", "low"), ("To", "high"), ("Step", "step")):
                    self._number(label, choice, name)
                return
            field: ui.element
            if choice["how"] == "fixed":
                field = self._bound(value_field(it), choice, "value")
            else:
                options = [*choice["values"], *([] if it.is_mixture else it.known)]
                field = self._bound(_chips(options, new=True), choice, "values")
            field.props["aria-label"] = it.name

    def _sites(self, it: Input, sites: list[dict[str, Any]]) -> None:
        amounts = it.field.type == "amounts"

        def line(site: dict[str, Any]) -> None:
            with lines, ui.element("div").classes("model-line"):
                options = [*site["components"], *it.known, *([] if amounts else INDEX)]
                label = "Ingredients" if amounts else "Elements"
                self._bound(_chips(options, amounts, label), site, "components")
                self._number("Adding up to", site, "total")
                if amounts:
                    self._number("Or down to", site, "least")
                self._number("In steps of", site, "step")
                self._number("At a time", site, "most")

        def add() -> None:
            sites.append(Site().model_dump())
            line(sites[-1])
            button.set_visibility(len(sites) < _MOST_SITES and not amounts)

        lines = blocks.stack()
        for site in sites:
            line(site)
        button = ui.button("Add a site, such as the B of AB₂", icon="add", on_click=add)
        button.props("flat dense").classes("self-start").set_visibility(not amounts)


def _name(text: str, below: str) -> None:
    with ui.element("div"):
        ui.label(text)
        blocks.soft(below)


def _chips(options: list[str], new: bool, label: str | None = None) -> ui.select:
    field = ui.select(
        list(dict.fromkeys(options)),
        label=label,
        multiple=True,
        with_input=True,
        new_value_mode="add-unique" if new else None,
    )
    return field.props("use-chips").classes("wide")
