import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalode.science.light import LightError, active_flux, light_source

READ = {
    "300 W Xe lamp, λ > 420 nm": "xenon arc, > 420 nm",
    "300W Xenon lamp with a 420 nm cut-off filter": "xenon arc, > 420 nm",
    "Xe lamp, UV cut-off filter (λ ≥ 400 nm)": "xenon arc, > 400 nm",
    "Xe arc, visible light (λ>420nm)": "xenon arc, > 420 nm",
    "Xe lamp with an L42 filter": "xenon arc, > 420 nm",
    "XBO 450, GG395": "xenon arc, > 395 nm",
    "Xe lamp, 320 nm < λ < 780 nm": "xenon arc, 320-780 nm",
    "Xe lamp (320–400 nm)": "xenon arc, 320-400 nm",
    "Xe lamp, 700 nm short-pass": "xenon arc, < 700 nm",
    "Xe lamp (420 ± 10 nm)": "xenon arc, 410-430 nm",
    "Xe lamp, band-pass filter (λ = 365 nm, FWHM 15 nm)": "xenon arc, 357.5-372.5 nm",
    "Xe lamp, no cut-off filter, UV-vis": "xenon arc",
    "300-WXe lamp in a water-cooled quartz jacket": "xenon arc, 10 cm water filter, quartz",
    "450 W medium-pressure Hg lamp, Pyrex": "medium-pressure mercury, Pyrex",
    "high pressure Hg lamp (365 nm)": "high-pressure mercury",
    "Hg lamp, 254 nm": "low-pressure mercury",
    "Xe–Hg lamp": "mercury-xenon",
    "200 W Hg(Xe)": "mercury-xenon",
    "iron halogenide mercury arc lamp": "iron halide",
    "150 W metal halide lamp": "metal halide",
    "UV lamp (365 nm)": "blacklight 368 nm",
    "UVA-340": "blacklight 350 nm",
    "black light": "blacklight",
    "UV-LED 365 nm": "LED 365 nm",
    "405 nm LEDs, 3 W": "LED 405 nm",
    "UV LED 365-370 nm": "LED 367.5 nm",
    "355 nm laser": "monochromatic 355 nm",
    "AM 1.5G": "AM1.5G",
    "am1.5g, 1 sun": "AM1.5G",
    "300 W Xe lamp with an AM 1.5G filter": "sunlight",
    "solar simulator": "sunlight",
    "Xe lamp, 780 > λ > 420 nm": "xenon arc, 420-780 nm",
    "Xe lamp λ≧420": "xenon arc, > 420 nm",
    "Xe lamp, filter to remove UV light (λ > 420 nm)": "xenon arc, > 420 nm",
    "Xe lamp, IR water filter": "xenon arc, 10 cm water filter",
    "LED 300 mA, 365 nm": "LED 365 nm",
    "Xe lamp, 100 mW/cm2, UV-vis-NIR": "xenon arc",
}
REFUSED = {
    "vague lamp": [
        *("UV light", "Hg lamp", "fluorescent", "LED", "300 W", "visible light", ""),
        *("LED 400-800 nm", "LED 6500 K", "daylight LED", "Xe lamp + Hg lamp", "Xe excimer lamp"),
    ],
    "unclear filter": [
        "Xenon lamp equipped with a 400 nm",
        "Xe lamp, visible light",
        "300 W Xe lamp with a cut-off filter",
        "Xe lamp, NaNO2 solution",
        "high-pressure Hg lamp, 254 nm",
        "LED 365 nm and 450 nm",
        "LEDs 365 and 405 nm",
        "Xe lamp, UV cut-off filter (λ < 420 nm)",
        "Xe lamp, filter blocking > 700 nm",
        "Xe lamp (UVIRCUT420)",
        "Xe lamp (λ=420)",
        "Xe lamp, λ > 0.42 µm",
        "Xe lamp, UG11",
        "Xe lamp, no UV",
    ],
    "lamp text too long": ["Xe " * 200],
}


@pytest.mark.parametrize(("text", "reading"), READ.items())
def test_lamps_as_papers_write_them(text, reading):
    assert str(light_source(text)) == reading
    assert str(light_source(reading)) == reading


@pytest.mark.parametrize(
    ("text", "cause"), [(text, cause) for cause, texts in REFUSED.items() for text in texts]
)
def test_text_that_names_no_spectrum_is_refused(text, cause):
    with pytest.raises(LightError) as raised:
        light_source(text)
    assert raised.value.cause == cause


@pytest.mark.parametrize("lamp", ["LED 420 nm", "Xe lamp, > 395 nm"])
def test_a_meter_that_sees_only_a_tail_sets_no_scale(lamp):
    with pytest.raises(LightError, match="tail"):
        active_flux(lamp, 5, 2.7, band="UVA")
    assert active_flux("sunlight", 0.1, 2.7, band="UVB").acp_cm2_s > 0


def test_an_led_takes_its_width():
    spectrum = light_source("LED 400 nm, FWHM 30 nm").spectrum
    assert spectrum.at(415) / spectrum.at(400) == pytest.approx(0.5, rel=0.01)


@given(st.lists(st.sampled_from(" ".join([*READ, "FWHM 0 ± 999 < -"]).split()), max_size=9))
def test_any_mix_of_words_gives_a_flux_or_a_reason(words):
    with contextlib.suppress(LightError):
        assert 0 <= active_flux(" ".join(words), 1, 3.2).acp_cm2_s < 1.96e15
