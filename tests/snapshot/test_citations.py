import pytest

from catalode.readers import read_bytes
from catalode.snapshot.citations import entry
from catalode.util.typesetting import to_tex


def read(text):
    return read_bytes("a.bib", text.encode()).frame.row(0, named=True)


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        (r"Pt on {TiO$_2$}", "Pt on TiO₂"),
        (r"TiO<sub>2</sub> and <i>in situ</i> Fe<sup>3+</sup>", "TiO₂ and in situ Fe³⁺"),
        (r"\ce{Al2O3} and H\textsubscript{2}", "Al₂O₃ and H₂"),
        (r"$\gamma$-Al$_{2}$O$_{3}$ for NO$_x$", "γ-Al₂O₃ for NOₓ"),
        (r"$\mathrm{CO_2}$ at 5\% \& E$_{ads}$", "CO₂ at 5% & E$_{ads}$"),
        (r"Hydrogen for \$2 or \$3", "Hydrogen for $2 or $3"),
    ],
)
def test_a_title_survives_the_round_trip(typed, title):
    assert read(f"@article{{k, title = {{{typed}}}}}")["title"] == title
    assert read(entry("article", title=title))["title"] == title


def test_a_formula_is_written_as_tex_wants_it():
    for title in ("On TiO₂", "On TiO<sub>2</sub>", "On TiO$_2$"):
        assert "title = {On {TiO$_2$}}" in entry("misc", title=title)


def test_an_institution_stays_one_author():
    typed = r"M{\"u}ller, A. and {Office of Science and Technology} and" + "\n {van Dam}, B."
    authors = read(f"@article{{k, author = {{{typed}}}}}")["authors"]
    assert authors == "Müller, A. and {Office of Science and Technology} and van Dam, B."
    assert read(entry("article", author=authors))["authors"] == authors


@pytest.mark.parametrize("text", [r"\input{x}", r"$\input{x}$", r"$_{\input{x}}$", "a}, b = {c"])
def test_text_never_becomes_a_command(text):
    assert r"\input" not in to_tex(text) and to_tex(text).count("{") == to_tex(text).count("}")
