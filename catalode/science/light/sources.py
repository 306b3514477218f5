"""A light source: a lamp of the library or a measured one, behind its filters."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from catalode.science.light.filters import Filter
from catalode.science.light.lamps import Lamp
from catalode.science.light.spectrum import Band, LightError, Spectrum
from catalode.science.light.wording import LampText, tidy

_TAIL = 0.02  # of the power
_LOST_TAIL = 0.02  # of the power, if the light went on falling as it does at the end
_LIT_END = 0.05  # of the mean level


@dataclass(frozen=True)
class LightSource:
    lamp: Lamp
    filters: tuple[Filter, ...] = ()

    def __str__(self) -> str:
        return ", ".join([self.lamp.name, *map(str, self.filters)])

    @cached_property
    def spectrum(self) -> Spectrum:
        """At the sample, on no particular scale."""
        return self._filtered(self.lamp.spectrum)

    @cached_property
    def variants(self) -> list[list[Spectrum]]:
        return [[self._filtered(each) for each in pair] for pair in self.lamp.variants]

    def _filtered(self, spectrum: Spectrum) -> Spectrum:
        for each in self.filters:
            spectrum = each(spectrum)
        return spectrum

    def check_reading(self, band: Band) -> None:
        """Refuse a meter band that cannot set the scale of this spectrum."""
        bare = self.lamp.spectrum
        if self.spectrum.power(band) <= 1e-4 * bare.power():
            raise LightError(
                "no light in the band",
                f'"{self}" gives no light where the intensity was read. Check the filter and the '
                "meter's band.",
            )
        if self._reads_a_tail(band):
            raise LightError(
                "little light in the band",
                f'The meter sees only the tail of "{self}", which cannot set its scale. Give an '
                "intensity read where the lamp is bright.",
            )
        first, last = bare.wavelength_nm[[0, -1]]
        if band[1] > last and self._lit_at(last):
            raise LightError(
                "spectrum stops short",
                f'The spectrum "{self.lamp.name}" is still bright where it ends, at {last:.0f} nm, '
                "so it cannot be scaled to an intensity that includes longer wavelengths. Give an "
                f"intensity read within {first:.0f}-{last:.0f} nm, and that band.",
            )

    def _reads_a_tail(self, band: Band) -> bool:
        """Whether a filter's edge, or the way that lamps differ, decides what the meter sees."""
        seen = self.spectrum.power(band)
        share = seen / self.spectrum.power()
        unsteady = any(
            each.power(band) < share * each.power() / 3 for pair in self.variants for each in pair
        )
        return share < _TAIL and (unsteady or seen < 0.1 * self.lamp.spectrum.power(band))

    @property
    def caveat(self) -> str | None:
        first = self.lamp.spectrum.wavelength_nm[0]
        if self._lit_at(first):
            return (
                f'The spectrum "{self.lamp.name}" is already bright where it starts, at '
                f"{first:.0f} nm. Photons of shorter wavelength are not counted."
            )
        return None

    def _lit_at(self, end: float) -> bool:
        """Whether a measurement ends before the light does."""
        if self.lamp.basis != "measured":
            return False
        span = self.lamp.spectrum.wavelength_nm[[0, -1]]
        inwards = np.linspace(end, span.mean(), 500)[:60]
        near, _, before = np.median(self.spectrum.at(inwards).reshape(3, -1), axis=1)
        power = self.spectrum.power()
        if near <= _LIT_END * power / np.ptp(span):
            return False
        # A white LED's phosphor is cut off at 780 nm in a tail that holds next to nothing.
        fall_per_nm = np.log(max(before / near, 1)) / abs(inwards[40] - end)
        return bool(end == span[0] or near > _LOST_TAIL * power * fall_per_nm)


def light_source(text: str, spectra: Mapping[str, Spectrum] | None = None) -> LightSource:
    """The source that `text` describes. Raises `LightError` where it is too vague.

    One of `spectra` is used where its name is the text, or starts it ("Rig 2, > 420 nm"), or is the
    library's name for the lamp that the text describes.
    """
    own = {tidy(name): Lamp(name, each, "measured") for name, each in (spectra or {}).items()}
    reader = LampText(text)
    named = max((n for n in own if f"{reader.rest},".startswith(f"{n},")), key=len, default=None)
    reader.rest = reader.rest.removeprefix(named or "")
    lamp, filters = reader.read(own[named] if named else None)
    return LightSource(own.get(tidy(lamp.name), lamp), tuple(filters))
