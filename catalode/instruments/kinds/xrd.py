"""A diffractometer's export: counts against 2θ, and the wavelength that they were taken with."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np

from catalode.errors import CatalodeError, unknown
from catalode.instruments.columns import Signals
from catalode.instruments.kinds.kind import Kind
from catalode.instruments.settings import Settings
from catalode.instruments.stated import Stated
from catalode.readers.table import Column
from catalode.science.instruments.crystals.diffraction import ANODES_NM, CU_K_ALPHA_NM
from catalode.science.instruments.measurement import Measurement
from catalode.science.instruments.xrd import analyse_pattern, likelier_anode
from catalode.science.light.spectrum import HC_EV_NM

_K_BETA = 0.88
"""An anode's Kβ is at least this share of its Kα wavelength."""
_TWO_THETA = r"(2|two)[ _*-]?(th|θ|ϑ)"
_ANGLE = r"theta|θ|angle|^2th|^pos"
_NOT_TWO_THETA = {
    r"omega[-/_ ]?(2|two)": "a scan that is written along ω",
    r"omega|ω|rocking|theta$|θ$": "a rocking curve",
    r"(phi|chi|khi|psi|φ|χ|ψ)\b": "a scan that turns or tilts the sample",
    r"[xyz]$|[xyz][ -]?(scan|drive)": "a scan of the sample's position",
}


def readings(file: Signals, settings: Settings) -> list[Column]:
    headed = file.headed(r"^intens|^counts|^cps|^i\b|^[iy]obs|^psd")
    columns = [column for column in headed if column in file.number_columns]
    return columns or file.beside("intensity", _ANGLE)


def two_theta(file: Signals) -> np.ndarray:
    """Refuses a scan along any other axis."""
    named = file.headed(_TWO_THETA)
    column = file.need("angle", _TWO_THETA if named else f"{_ANGLE}|omega|ω", 0)
    header = file.label(column).lower()
    # People write "theta" for 2θ and "x" for any axis, so a header says less than a setting.
    axis = file.stated.axis or (header if re.match("omega|ω|phi|chi", header) else "")
    coupled = re.match(r"(?i)(theta|θ).?(2|two)?.?(theta|θ)", axis)
    for pattern, what in _NOT_TWO_THETA.items():
        if re.match(pattern, axis.lower()) and not coupled:
            raise CatalodeError(
                f'{file.table.where()} is {what} (its axis is "{axis}"), and no pattern. '
                "Give a scan along 2θ."
            )
    if re.match(r"[qd]\b|d.?spacing", header):
        raise CatalodeError(f"{file.table.where(None, column.header)} is not 2θ. Export 2θ.")
    angle = file.numbers(column)
    if not 0 <= np.nanmin(angle) < np.nanmax(angle) < 180:
        raise CatalodeError(f"{file.table.where(None, column.header)} is not 2θ in degrees.")
    if re.match("theta|θ", header) and not named:
        file.notes.append(f'The column "{column.header}" is taken to be 2θ.')
    return angle


def analyse(files: Sequence[Signals], settings: Settings) -> Measurement:
    (file,) = files
    angle, counts = two_theta(file), file.numbers(file.need("intensity", ""))
    anode = file.stated.anode or Stated.of("\n".join(file.table.frame.columns)).anode
    own = file.stated.wavelength_nm or _beam_nm(file)
    stated = own or ANODES_NM.get(anode or "")
    if own and anode and not _K_BETA < own / ANODES_NM[anode] < 1.01:
        raise CatalodeError(
            f"{file.table.where()} states both a {anode} anode and a wavelength of {own:g} nm, "
            "which is not that anode's. Correct the file."
        )
    given = _given_nm(settings)
    if stated and given and not _alike(stated, given):
        option = "--anode" if settings.anode else "--wavelength"
        raise file.contradiction(f"a wavelength of {stated:g} nm", option)
    if not (stated or given):
        if other := likelier_anode(angle, counts):
            raise CatalodeError(
                f"{file.table.where()} states no wavelength, and has the lines of anatase as a "
                f"{other} anode gives them. Give --anode {other}, or --anode Cu."
            )
        file.assume(f"Cu Kα, {CU_K_ALPHA_NM} nm", "--anode or --wavelength")
    wavelength = settings.wavelength_nm or stated or given or CU_K_ALPHA_NM
    width = settings.instrument_width_deg or 0.0
    result = analyse_pattern(angle, counts, instrument_width_deg=width, wavelength_nm=wavelength)
    said = {"anode": anode, "wavelength_nm": own}
    result.stated = {name: value for name, value in said.items() if value}
    return result


def _beam_nm(file: Signals) -> float | None:
    """A synchrotron's files may give the photons' energy."""
    energy = re.fullmatch(
        r"([1-9]\d*\.?\d*) *keV", file.stated.setting("(beam|photon|xray)?energy") or ""
    )
    return round(HC_EV_NM / 1e3 / float(energy[1]), 7) if energy else None


def _given_nm(settings: Settings) -> float | None:
    if settings.anode is None:
        return settings.wavelength_nm
    if (nm := ANODES_NM.get(settings.anode.title())) is None:
        raise unknown("anode", settings.anode, ANODES_NM)
    if settings.wavelength_nm and not _alike(nm, settings.wavelength_nm):
        raise CatalodeError(f"A {settings.anode} anode gives {nm} nm. Give one of the two options.")
    return nm


def _alike(one_nm: float, other_nm: float) -> bool:
    """As Kα₁ and the mean of Kα are."""
    return math.isclose(one_nm, other_nm, rel_tol=0.005)


KIND = Kind(
    ("angle", "intensity"),
    ("instrument_width_deg", "wavelength_nm", "anode"),
    analyse,
    readings,
    two_theta,
)
