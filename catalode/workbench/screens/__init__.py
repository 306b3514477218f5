"""The screens. A module here serves its own, with `kit.frame.screen`."""

import importlib
import logging
import pkgutil

from fastapi import FastAPI
from nicegui import ui

from catalode.errors import CatalodeError
from catalode.workbench.kit.look import ICON, dress


def mount(app: FastAPI) -> None:
    """Serve every screen from `app`. A process can do this once."""
    dress()
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    # A user's mistake is shown on their page, and is no news for the server's terminal.
    logging.getLogger("nicegui").addFilter(lambda it: not isinstance(it.msg, CatalodeError))
    ui.run_with(
        app,
        title="Catalode",
        favicon=ICON,
        language="en-GB",
        tailwind=False,
        reconnect_timeout=30,
        show_welcome_message=False,
    )
