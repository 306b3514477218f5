"""The manual is held to the code: its commands run, and its links lead somewhere."""

import re
from difflib import SequenceMatcher
from pathlib import Path

import click
import pytest

from catalode.cli import cli
from docs.examples import RUNNABLE, TUTORIALS, with_output
from docs.generate import pages

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name(page):
    return str(page.relative_to(ROOT))


def commands(group=cli, words=()):
    for word, command in group.commands.items():
        yield (*words, word), command
        if isinstance(command, click.Group):
            yield from commands(command, (*words, word))


def wording(text):
    """Without figures, which differ between machines, and without the lines that were cut."""
    return re.findall(r"[^\W\d]{2,}", re.sub(r"^.*…$", "", text, flags=re.M))


@pytest.mark.parametrize("page", [p for p in PAGES if RUNNABLE.search(p.read_text())], ids=name)
def test_the_examples_of_a_page_run_and_a_tutorial_shows_what_they_print(page, request):
    text = page.read_text()
    if "CATALODE_DATA" in "".join(block for _, _, block in RUNNABLE.findall(text)):
        request.getfixturevalue("data")
    printed = with_output(text)
    if page in TUTORIALS:
        shown = SequenceMatcher(None, wording(text), wording(printed), autojunk=False)
        assert shown.ratio() > 0.97, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    links = re.findall(
        r"\]\((?!https?:)([^)#\s]+)[^)]*\)",
        re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.S),
    )
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text()
    assert [name(page) for page in PAGES[1:] if f"({name(page)})" not in readme] == []


def test_generated_pages_are_current():
    stale = [name(page) for page, text in pages().items() if page.read_text() != text]
    assert stale == [], "run `make docs`"


def test_every_command_has_an_example_that_names_it():
    lacking = [
        words for words, command in commands()
        if not re.search(rf"Examples?:.*catalode .*{words[0]}", command.help, re.S)
    ]  # fmt: skip
    assert lacking == []
