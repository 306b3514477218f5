"""The `catalode` command. Each module here adds its commands: parse, call, print."""

import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys

from catalode.cli.root import cli

for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    importlib.import_module(_module.name)


def main() -> None:
    gc.set_threshold(200_000, 20, 20)  # Imports make many objects, and no garbage.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # It would search every package.
    if isinstance(sys.stdout, io.TextIOWrapper):  # Units and names need more than a code page.
        sys.stdout.reconfigure(encoding="utf-8")
    atexit.register(gc.freeze)  # Collecting every imported object would only delay the exit.
    cli(prog_name="catalode", windows_expand_args=False)  # "~5%" and "H*" are no paths.
