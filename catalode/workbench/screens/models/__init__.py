"""Tasks and their models: training, scores, explanations, predictions, screens and campaigns."""

from pathlib import Path

from nicegui import ui

ui.add_css(Path(__file__).with_name("models.css"), shared=True)
