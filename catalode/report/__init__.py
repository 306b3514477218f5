"""Plots, folders of results, and the HTML page."""

from typing import TYPE_CHECKING

from catalode.util.lazy import lazy
from catalode.util.table_export import write_table
from catalode.util.tabulate import as_text

if TYPE_CHECKING:
    from catalode.report.folders.write import write_folder

__all__ = ["as_text", "write_folder", "write_table"]
__getattr__, __dir__ = lazy(__name__, write_folder="folders.write")
