"""Review: quarantine, findings, repeats, spellings, the log and the kept files."""

from pathlib import Path

from nicegui import ui

ui.add_css(Path(__file__).with_name("review.css"), shared=True)
