"""The photon flux calculator, and a store's measured lamps."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

from catalode.api.base import StoreBase, reason
from catalode.errors import CatalodeError
from catalode.util.progress import note

if TYPE_CHECKING:
    import polars as pl

    from catalode.db.history.diff import Change
    from catalode.instruments.lamp import LampFile
    from catalode.science.light import Spectrum


class Light(StoreBase):
    def acp(
        self,
        lamp: str | None,
        intensity: str | float | None,
        band_gap: str | float,
        *,
        band: str | None = None,
        spectrum: str | Path | None = None,
        column: str | None = None,
        unit: str | None = None,
        range_nm: tuple[float, float] | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        rate: str | float | None = None,
        area: str | float | None = None,
        plot: str | Path | None = None,
    ) -> dict[str, Any]:
        """Active and apparent photon flux, and with a rate and an area the efficiencies.

        Bare numbers are in mW/cm², eV, µmol/h and cm². The store's measured lamps count, and
        there need be no store. With a `spectrum` file, `lamp` names only the filters behind it,
        and the file is read as by `add_lamp`.
        """
        from catalode.instruments.typed import read_band_gap, read_intensity, read_quantity
        from catalode.science.light import active_flux, efficiencies

        notes = []
        if spectrum is not None:
            from catalode.instruments.lamp import LampFile

            name = Path(spectrum).name
            lamp = f"{name}, {lamp or ''}"
            measured = LampFile.read(spectrum, column, unit, range_nm, sheet, decimal, encoding)
            spectra, notes = {name: measured.spectrum}, measured.notes
        elif unit or range_nm or column:
            raise CatalodeError("--column, --unit and --range describe a --spectrum file.")
        elif lamp is None:
            raise CatalodeError('Give a lamp, as in --lamp "xenon arc", or a --spectrum file.')
        else:
            spectra = self._measured_lamps()
        area_cm2 = None if area is None else read_quantity(area, "area", "cm2")[0]
        if rate is not None and not area_cm2:
            raise CatalodeError("Efficiencies need the illuminated area too, as in --area 12.9.")
        power, photons = (None, None) if intensity is None else read_intensity(intensity, area_cm2)
        gap = read_band_gap(band_gap)
        flux = active_flux(lamp, power, gap, band=band, photons_cm2_s=photons, spectra=spectra)
        notes += filter(None, [flux.source.caveat])
        result = {name: it for name, it in vars(flux).items() if name not in ("source", "spectrum")}
        result |= {"spectrum": str(flux.source), "spectrum_basis": flux.source.lamp.basis}
        if rate is not None:
            rate_umol_h = read_quantity(rate, "rate", "µmol/h")[0]
            shares = efficiencies(rate_umol_h, area_cm2, flux.acp_cm2_s, flux.app_cm2_s)
            result |= {n: float(it) if math.isfinite(it) else None for n, it in shares.items()}
            if shares["apparent_quantum_yield_pct"] > 100:
                notes.append("That is over one electron for each photon. Check the rate and area.")
        for text in notes:
            note(text)
        if plot is not None:
            from catalode.report.plots import light, style

            style.save(light.photon_flux(flux), plot)
        return result | {"notes": notes}

    def lamps(self) -> pl.DataFrame:
        """The library's lamps and the store's, each with the AcP of 1 mW/cm² at 3.2 eV."""
        import polars as pl

        from catalode.science.light.lamps import lamp_names
        from catalode.science.light.records import photon_flux

        stored = self._spectra()
        names = pl.Series("lamp", [*lamp_names(), "LED 365 nm"]).append(stored["lamp"])
        rows = names.filter(names.str.to_lowercase().is_last_distinct()).to_frame()
        lamp, mw, unset, gap = rows.with_columns(mw=1.0, unset=None, gap=3.2)
        return rows.hstack(
            photon_flux(lamp, mw, unset, unset, gap, stored).select(
                "basis",
                acp_cm2_s=pl.col("acp").round_sig_figs(3),
                uncertainty_pct=(100 * pl.col("uncertainty") / pl.col("acp")).round(),
            )
        )

    def add_lamp(
        self,
        name: str,
        file: str | Path,
        column: str | None = None,
        sheet: str | None = None,
        *,
        unit: str | None = None,
        range_nm: tuple[float, float] | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
        why: str | None = None,
    ) -> Spectrum:
        """Store a measured spectrum in place of any of that name, and recompute its records.

        `unit` is "power" or "photons", for a file that does not say. Only `range_nm` is kept.
        """
        measured = self.read_lamp(file, column, unit, range_nm, sheet, decimal, encoding)
        for text in measured.notes:
            note(text)
        self.keep_lamp(name, measured, why)
        return measured.spectrum

    def read_lamp(
        self,
        file: str | Path,
        column: str | None = None,
        unit: str | None = None,
        range_nm: tuple[float, float] | None = None,
        sheet: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> LampFile:
        """The first half of `add_lamp`: a file's `spectrum` and `notes`. Nothing is stored."""
        from catalode.instruments.lamp import LampFile

        return LampFile.read(file, column, unit, range_nm, sheet, decimal, encoding)

    def keep_lamp(
        self, name: str, lamp: LampFile, why: str | None = None, dry_run: bool = False
    ) -> Change:
        """The second half: store what `read_lamp` has given, and recompute its records.

        The change lists those records, and only counts the spectrum's own points.
        """
        from catalode.db.history.diff import change_of
        from catalode.science.light.records import SPECTRA

        with self.database.write("lamp", None if why is None else reason(why), dry_run) as tx:
            lamp.store(tx, name)
            change = change_of(tx, [f"The spectrum has {lamp.table.frame.height:,} points."])
        change.diff = change.diff.filter(change.diff["collection"] != SPECTRA)
        return change

    def _measured_lamps(self) -> dict[str, Spectrum]:
        if not self.database.exists:
            return {}
        from catalode.science.light.records import measured_spectra

        return measured_spectra(self._spectra())

    def _spectra(self) -> pl.DataFrame:
        from catalode.science.light.records import SPECTRA

        if self.database.exists:
            with self.database.read() as reader:
                if SPECTRA in reader.definitions("collection"):
                    return reader.lookup(SPECTRA)
        return self.definition(SPECTRA).schema_of_values.to_frame()
