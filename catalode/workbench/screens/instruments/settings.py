"""The settings of a measurement as a form, and as the options of its command."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from nicegui import ui

from catalode.errors import CatalodeError
from catalode.instruments.outline import Outline
from catalode.workbench.kit import blocks


@dataclass(frozen=True)
class Setting:
    label: str
    option: str
    hint: str = ""
    """What holds while it is empty."""
    choices: Mapping[Any, str] | None = None
    count: int | None = 1
    """How many numbers it takes, or None for a list."""
    limits: tuple[float, float] = (0, 1e6)


def _named(*names: str) -> dict[str, str]:
    return {name: name[0].upper() + name[1:] for name in names}


_SIGNALS = _named("transmittance", "absorbance", "reflectance") | {"kubelka-munk": "Kubelka-Munk"}
_LEVELS = {"plane": "The sample's tilt", "lines": "Each scan line's tilt", "none": "Nothing"}
SETTINGS = {
    "signal": Setting("Signal", "--signal", choices=_SIGNALS),
    "direct": Setting("Band gap", "--direct", choices={False: "Indirect", True: "Direct"}),
    "edge_ev": Setting("Tauc line (eV)", "--edge", count=2, limits=(0.01, 100)),
    "substrate_index": Setting(
        "Substrate's refractive index", "--substrate-index", "1.52", limits=(1, 5)
    ),
    "film_index": Setting(
        "Film's refractive index", "--film-index", "From the fringes", limits=(1, 5)
    ),
    "instrument_width_deg": Setting(
        "Instrument's peak width (° 2θ)", "--instrument-width", "0", limits=(0, 5)
    ),
    "wavelength_nm": Setting("X-ray wavelength (nm)", "--wavelength", limits=(0.01, 0.25)),
    "anode": Setting("Anode", "--anode", choices=_named("Cu", "Co", "Mo", "Cr", "Fe", "Ag")),
    "light_min": Setting("Light on (min)", "--light", count=2, limits=(-1e6, 1e6)),
    "settle_min": Setting("Time to settle (min)", "--settle", "3"),
    "size_um": Setting(
        "Scan's side (µm)", "--size", "One, or a width and a length", count=None, limits=(1e-6, 1e6)
    ),
    "level": Setting("Take off", "--level", choices=_LEVELS),
    "temperature_c": Setting(
        "Temperature (°C)",
        "--temperature",
        "One for each file, as 25; 50",
        count=None,
        limits=(-273, 2000),
    ),
    "calibration": Setting("Standards", "--calibration", "5200=1000 ppm; 10400=2000 ppm"),
    "headspace_ml": Setting("Headspace (mL)", "--headspace"),
    "flow_ml_min": Setting("Carrier flow (mL/min)", "--flow"),
    "liquid_ml": Setting("Liquid (mL)", "--liquid", "For dissolved hydrogen"),
    "injection_ml": Setting("Injection (mL)", "--injection"),
    "sampled_ml": Setting("Gas taken by each reading (mL)", "--sampled", "0"),
    "gas_temperature_c": Setting(
        "Gas temperature (°C)", "--gas-temperature", "25", limits=(-273, 2000)
    ),
    "gas_pressure_atm": Setting("Gas pressure (atm)", "--gas-pressure", "1"),
    "unit": Setting("The readings are of", "--unit", choices=_named("power", "photons")),
    "range_nm": Setting("Wavelengths to keep (nm)", "--range", count=2),
    "column": Setting("Column", "--column"),
    "sheet": Setting("Sheet", "--sheet"),
    "sample": Setting("Sample", "--sample"),
    "decimal": Setting("Decimal mark", "--decimal", choices={".": "Point", ",": "Comma"}),
    "encoding": Setting("Encoding", "--encoding", "Such as cp1250"),
}
_WIDE_AND_NARROW = "grid-template-columns: 5fr 2fr"
_BY_ROLE = {"columns": "--column", "units": "--unit"}


class SettingsForm:
    """Only what was entered is a setting. The rest is left to the file."""

    def __init__(self, changed: Callable[[], object]) -> None:
        self._changed = changed
        self._fields: dict[str, list[Any]] = {}
        self._by_role: dict[str, dict[str, Any]] = {"columns": {}, "units": {}}
        self._form = blocks.stack().classes("tight")

    def build(self, names: Iterable[str], outline: Outline) -> None:
        self._fields, self._by_role = {}, {"columns": {}, "units": {}}
        with self._form.clear():
            for name in ("sheet", "sample", *names):
                self._add(name)
            with ui.expansion("Columns and units" if outline.roles else "Reading") as self.reading:
                self.reading.props("dense").classes("more-settings")
                for role in outline.roles:
                    self._add_role(role)
                self._add("decimal")
                self._add("encoding")
        self.offer(outline, samples=False)

    def offer(self, outline: Outline, samples: bool) -> None:
        """The file's own sheets and columns and, if one is to be chosen, its `samples`."""
        lists = {"sheet": outline.sheets, "column": outline.columns}
        lists["sample"] = outline.samples if samples else []
        for name, options in lists.items():
            for field in self._fields.get(name, []):
                field.set_options(options)
                field.visible = len(options) > 1 + (name == "column")
        for field in self._by_role["columns"].values():
            field.set_options(outline.columns)

    def values(self) -> dict[str, Any]:
        given = {name: _value(name, fields) for name, fields in self._fields.items()}
        for name, fields in self._by_role.items():
            given[name] = {role: it.value for role, it in fields.items() if it.value} or None
        return {name: value for name, value in given.items() if value is not None}

    def in_words(self, message: object) -> str:
        """A message of the command line's, with the form's labels in place of its options."""
        labels = dict.fromkeys(_BY_ROLE.values(), "Columns and units")
        labels |= {SETTINGS[name].option: SETTINGS[name].label for name in self._fields}
        text = str(message).replace("--direct or --indirect", "--direct")
        text = re.sub(
            r'--(unit|column) (?:"(\w+)=(.*?)"|(\w+)=(\S*[\w%]))', r"“\1 of \2\4: \3\5”", text
        )
        return re.sub(
            r"--[a-z-]+", lambda it: f"“{labels[it[0]]}”" if it[0] in labels else it[0], text
        )

    def _add(self, name: str) -> None:
        setting = SETTINGS[name]
        fields: list[Any]
        if setting.choices or name in ("sheet", "sample", "column"):
            fields = [ui.select(dict(setting.choices or {}), label=setting.label, clearable=True)]
        elif setting.count == 2:
            with ui.element("div").classes("fields").style(_WIDE_AND_NARROW):
                fields = [ui.input(f"{setting.label}, from"), ui.input("to")]
        else:
            fields = [ui.input(setting.label, placeholder=setting.hint)]
        self._fields[name] = list(map(self._watched, fields))

    def _add_role(self, role: str) -> None:
        name = role.upper().replace("X", "x") if role.startswith("no") else role
        with ui.element("div").classes("fields").style(_WIDE_AND_NARROW):
            column, unit = (
                ui.select([], label=f"Column of {name}", clearable=True),
                ui.input("Unit"),
            )
            unit.props["aria-label"] = f"Unit of {name}"
        self._by_role["columns"][role] = self._watched(column)
        self._by_role["units"][role] = self._watched(unit)

    def _watched(self, field: Any) -> Any:
        if isinstance(field, ui.input):
            field.props("debounce=400")
        return field.on_value_change(lambda: self._changed())


def _value(name: str, fields: list[Any]) -> Any:
    setting, first = SETTINGS[name], fields[0]
    if isinstance(first, ui.select):
        return first.value
    texts = [(field.value or "").strip() for field in fields]
    if not all(texts):
        return None
    if name == "encoding":
        return texts[0]
    if name == "calibration":
        pairs = (part.partition("=") for part in texts[0].split(";") if part.strip())
        return {_number(area, setting, (0, 1e30)): amount.strip() for area, _, amount in pairs}
    parts = re.split(r"(?:[;\s]|,\s)+", texts[0].strip(";,")) if setting.count is None else texts
    numbers = tuple(_number(part, setting, setting.limits) for part in parts)
    return numbers[0] if setting.count == 1 else numbers


def _number(text: str, setting: Setting, limits: tuple[float, float]) -> float:
    try:
        number = float(text.replace("−", "-"))
    except ValueError:
        raise CatalodeError(f'{setting.label}: "{text}" is no number such as 0.5.') from None
    if not limits[0] <= number <= limits[1]:
        raise CatalodeError(f"{setting.label} lies between {limits[0]:g} and {limits[1]:g}.")
    return number


def options(settings: Mapping[str, Any]) -> list[object]:
    """The command line's words for them."""
    words: list[object] = []
    for name, value in settings.items():
        option = _BY_ROLE.get(name) or SETTINGS[name].option
        if name == "direct":
            words.append("--direct" if value else "--indirect")
        elif isinstance(value, dict):
            words += [it for key, text in value.items() for it in (option, f"{_short(key)}={text}")]
        elif isinstance(value, tuple) and SETTINGS[name].count is None:
            words += [it for each in value for it in (option, _short(each))]
        else:
            words += [option, *map(_short, value if isinstance(value, tuple) else [value])]
    return words


def _short(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
