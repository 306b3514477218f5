"""What a file says of its readings. Settings are known by their kind, whatever the vendor."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from catalode.schema.units.parse import parse_unit, plain
from catalode.science.instruments.crystals.diffraction import ANODES_NM

Pair = tuple[str, str]
_ALONE = r"\s*([(\[/,_].*|%|#\d+)?$"
QUANTITIES = {
    "a Tauc plot": r"h ?[νv]\)|h ?ν",
    "kubelka-munk": r"kubelka|\bf ?\(r.{0,4}\)|\bk[-/ .]?m\b|\bk/s\b",
    "log(1/R)": r"log ?\(?1/r\b",
    "an absorption coefficient": r"epsilon|ε|coeff|absorptivity",
    "absorptance": r"absorptance|% ?a(bs\w*)?\b|^abs(orption)?\W*%",
    "transmittance": rf"transm|% ?t\b|\bt ?%|^t{_ALONE}",
    "absorbance": rf"(?<![a-z])abs(?!olute)|\bod\b|optical density|^a{_ALONE}",
    "reflectance": rf"refl|% ?r\b|\br ?%|^r{_ALONE}",
    "photons": r"mol\b|photon(?! ?en)|quant(a|um)|einstein|qntm|(?<![a-z])[µμu]e ?[/ ] ?[ms]"
    r"|\b(ph ?[/ ] ?\(?(s|c?m)|s?p?pfd\b)|(^|[(\[] ?)(1/\(?|(s|c?m\^?-2)\^?-?1? )(s|c?m|nm)",
    "power": r"irradiance|watt|(?<![a-z])[mµμun]?w ?[/.·* ] ?c?m",
    "counts": r"\bcounts\b|\bscope\b",
    "volts": r"volt",
}
"""The first that fits a label is its quantity."""

_KEYS = {
    "sample": r"(file)?(sample|specimen)(name|id|identification|description)?",
    "title": r"title|(data|scan|spectrum)?name|id",
    "x_unit": r"x(axis)?(units?|mode)|abscissa(units?)?|horizontalaxis",
    "signal": r"y(axis)?(units?|mode|label|type)?|ordinate(mode|type|units?)?|verticalaxis"
    r"|(photometric|meas(uring|urement)?|data|scan|spectrum|processing|acquisition|display)?"
    r"(mode|type)(units?)?|technique|units?|quantity|signal|measurement",
    "anode": r".*(anode|target|tube|radiation|xraysource)(material|name|type|element)?",
    "wavelength": r"(?!.*(beta|ratio|alpha2|ka2)).*"
    r"((wavelength|lambda|λ)1?|(k?alpha|kα|ka|wl)1)(used|angstroms?|nm|[aå])?",
    "beta": r".*beta(wavelength)?|wl3",
    "line": r".*wavetype|intended(wavelengthtype)?",
    "axis": r"(meas)?scanaxis(x|xinternal)?|axisname|drive(axis)?|scantype",
}
_QUOTED = re.compile(r'(\w[\w -]{0,40}): ?"([^"]*)"')
_SETTING = re.compile(
    r'(.{1,60}?)\s*(?:-->,?|[=:\t;,]|\s{2,}|\s(?=")|(?=\s[\d.]+\s*\S*$))[\s,;]*(.*)'
)
_RADIATION = re.compile(rf"\b({'|'.join(ANODES_NM)})[ _-]?K[ _-]?(?:α|[aA](?:lpha)?\d?\b)")
_MENTION = re.compile(
    r"(?<![a-z-])(?<!anti )(transmittance|transmission|absorbance|reflectance|reflection"
    r"|(?:absolute ?|photon |quantum )?irradiance)(?![a-z])"
)
_UNNAMED = re.compile(
    r"(?i)|commander sample id|untitled|processed spectrum|spectrasuite.*|no title|none|n/?a|\W*"
)


@dataclass(frozen=True)
class Stated:
    sample: str | None = None
    x_unit: str | None = None
    signal: str | None = None
    """What the readings are, in the file's own words."""
    anode: str | None = None
    wavelength_nm: float | None = None
    axis: str | None = None
    """The angle that a diffractometer moved."""
    mention: str | None = None
    """A quantity that a title or comment names, which is less than a setting."""
    settings: tuple[Pair, ...] = field(default=(), compare=False, repr=False)

    def setting(self, name: str) -> str | None:
        """The first whose name, in lower case and without spaces or signs, fits the pattern.

        A unit in brackets after the name is put after the value.
        """
        for key, value in self.settings:
            key, *unit = re.split(r"[(\[]", key.rstrip(")] "), maxsplit=1)
            if value and re.fullmatch(name, _bare(key)):
                return " ".join([value, *unit])
        return None

    @classmethod
    def of(cls, text: str = "", pairs: Iterable[Pair] = ()) -> Stated:
        """From lines of settings, and from `pairs` of name and value, which count first."""
        lines = [line[:500] for line in text.splitlines()]
        settings = [*pairs, *(pair for line in lines for pair in _pairs(line))]
        found: dict[str, list[Pair]] = {kind: [] for kind in _KEYS}
        for key, value in settings:
            bare = _bare(key)
            for kind, pattern in _KEYS.items():
                if value and re.fullmatch(pattern, bare):
                    found[kind].append((key, value))
        values = {kind: [value for _, value in each] for kind, each in found.items()}
        free = [value for key, value in settings if not key] + values["title"]
        signals = [it for it in values["signal"] if quantity_of(it)]
        signals = signals or [it for it in free if _is_only_a_quantity(it)]
        mentions = {quantity_of(it) for line in free for it in _MENTION.findall(line.lower())}
        anodes = [re.split(r"[^a-z]", it.lower())[0].title() for it in values["anode"]]
        anodes += _RADIATION.findall("\n".join(lines))
        beta = any(re.search(r"(?i)k.?(b|β)", it) for it in values["line"])
        wavelengths = (_x_ray_nm(*pair) for pair in found["beta" if beta else "wavelength"])
        names = (it for it in values["sample"] + values["title"] if not _UNNAMED.fullmatch(it))
        return cls(
            sample=next(names, None),
            x_unit=next(filter(None, map(_x_unit, values["x_unit"])), None),
            signal=signals[0] if len(set(map(quantity_of, signals))) == 1 else None,
            anode=next((it for it in anodes if it in ANODES_NM), None),
            wavelength_nm=next(filter(None, wavelengths), None),
            axis=next(iter(values["axis"]), None),
            mention=mentions.pop() if len(mentions) == 1 else None,
            settings=tuple(settings),
        )


def quantity_of(label: str | None) -> str | None:
    text = plain(label or "").lower()
    return next((name for name, pattern in QUANTITIES.items() if re.search(pattern, text)), None)


def _bare(key: str) -> str:
    return "".join(filter(str.isalnum, key.lower()))


def _pairs(line: str) -> Iterator[Pair]:
    """A line's settings. Free text has no name."""
    if len(quoted := _QUOTED.findall(line)) > 1:
        yield from quoted
        return
    if shimadzu := re.fullmatch(r'"(.+?)(?:\.spc)? - RawData"\W*', line):
        yield "title", shimadzu[1]
    line = line.lstrip("#*_;!/$'\" \t").rstrip(",; \t")
    setting = _SETTING.fullmatch(line)
    yield (setting[1], setting[2].strip("\"' ")) if setting else ("", line.strip('"'))


def _is_only_a_quantity(text: str) -> bool:
    words = r"transmittance|transmission|absorbance|(diffuse )?reflectance|% ?[tr]|abs\.?|f\(r\)"
    return bool(re.fullmatch(rf"(?i)({words})( spectrum| ?\(%\))?", text))


def _x_unit(text: str) -> str | None:
    units = {"nm": r"nanom|\bnm\b", "µm": r"microm|micron|\b[µμu]m\b", "eV": r"\bev\b"}
    units |= {"1/cm": r"1/cm|cm\W*1|wavenumber", "Å": r"angstr|å", "pixels": "pixel"}
    named = (unit for unit, name in units.items() if re.search(name, text.lower()))
    return next(named, text if parse_unit(text) else None)


def _x_ray_nm(key: str, value: str) -> float | None:
    """With no unit it is in Å, unless it is an anode's wavelength in nm."""
    written = re.search(r"(?<![\w.])\d?[.,]\d+", value)
    if not written:
        return None
    number = float(written[0].replace(",", "."))
    in_nm = re.search(r"\bnm\b", f"{key} {value}".replace(written[0], " ")) or any(
        abs(number / nm - 1) < 0.003 for nm in ANODES_NM.values()
    )
    nm = number if in_nm else number / 10
    return round(nm, 7) if 0.01 <= nm <= 0.3 else None
