"""The colours, the style sheet and the defaults that make the screens look like one thing."""

from pathlib import Path

from nicegui import app, ui

from catalode.report.plots.colours import BLUE, GREEN, ORANGE, RED

ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="M12 2l9 5v10l-9 5-9-5V7z"'
    f' fill="none" stroke="{BLUE}" stroke-width="3"/></svg>'
)


def dress() -> None:
    app.colors(primary=BLUE, positive=GREEN, warning=ORANGE, negative=RED)
    ui.add_css(Path(__file__).with_name("workbench.css"), shared=True)
    ui.button.default_props("unelevated no-caps")
    ui.toggle.default_props("unelevated no-caps")
    for field in (ui.input, ui.number, ui.select, ui.textarea):
        field.default_props("outlined dense bg-color=white")
    ui.select.default_props("options-dense")
