"""Records: a collection's grid, and one record, with the source and history of each value."""

from pathlib import Path

from nicegui import ui

ui.add_css(Path(__file__).with_name("records.css"), shared=True)
