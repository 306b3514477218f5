"""A lamp's spectrum, and the part of it that a photocatalyst can use."""

import numpy as np
from matplotlib.figure import Figure

from catalode.report.plots.colours import BLUE, GREY, PURPLE
from catalode.report.plots.style import label, panels
from catalode.science.light import Flux
from catalode.science.light.spectrum import HC_EV_NM, PHOTONS_PER_MJ_NM


def photon_flux(flux: Flux) -> Figure:
    """The spectral photon flux with its active part shaded, and AcP against the band gap."""
    figure, (left, right) = panels(2)
    spectrum, edge = flux.spectrum, flux.band_edge_nm
    x = spectrum.wavelength_nm
    photons = spectrum.irradiance * x * PHOTONS_PER_MJ_NM
    left.plot(x, photons, color=GREY, linewidth=0.8)
    active = spectrum.within((0, edge))
    left.fill_between(
        active.wavelength_nm,
        active.irradiance * active.wavelength_nm * PHOTONS_PER_MJ_NM,
        color=PURPLE,
        linewidth=0,
        label=f"AcP {flux.acp_cm2_s:.3g} of {flux.app_cm2_s:.3g}",
    )
    left.axvline(edge, ymax=0.88, color=BLUE, linestyle="--", label=f"band edge, {edge:.0f} nm")
    lit = x[photons >= photons.max() / 200]
    left.set(
        xlim=(min(lit[0], edge) - 30, max(min(lit[-1], 1200), edge) + 30),
        ylim=(0, 1.25 * photons.max() or 1),
        xlabel=label("Wavelength", "nm"),
        ylabel=label("Photon flux", "cm⁻² s⁻¹ nm⁻¹"),
    )
    left.legend(frameon=False, ncols=2, loc="upper center", fontsize="small")

    gap = HC_EV_NM / edge
    gaps = np.linspace(0.75 * gap, 1.25 * gap, 200)
    right.plot(gaps, spectrum.photons_below(HC_EV_NM / gaps), color=PURPLE)
    right.errorbar(gap, flux.acp_cm2_s, flux.acp_uncertainty_cm2_s, fmt="o", color=BLUE, capsize=3)
    right.set(xlabel=label("Band gap", "eV"), ylabel=label("AcP", "cm⁻² s⁻¹"), ylim=(0, None))
    source = f"{flux.source} ({flux.source.lamp.basis}), {flux.intensity_mw_cm2:.4g} mW/cm²"
    figure.suptitle(label(source))
    return figure
