"""The public `Store`. It has the same verbs as the command line."""

from catalode.api.campaigns import Campaigns
from catalode.api.curation import Curation
from catalode.api.definitions import Definitions
from catalode.api.ingestion import Ingestion
from catalode.api.instruments import Instruments
from catalode.api.light import Light
from catalode.api.models import Models
from catalode.api.papers import Papers
from catalode.api.records import Records
from catalode.api.reports import Reports
from catalode.api.screening import Screening
from catalode.api.studies import Studies
from catalode.api.upkeep import Upkeep


class Store(
    Ingestion,  # Files in, with a preview, and out again
    Papers,  # Articles' tables, and figures' points
    Records,  # Browsing, tracing, editing and exporting records; the log
    Curation,  # Statements, repairs, waivers, merges, spellings and reverts
    Definitions,  # Collections, views and tasks; lineage
    Instruments,  # Measuring from instruments' files, and attaching the values
    Light,  # Lamps and active photons
    Models,  # Training, comparing, predicting and explaining; the models beside the store
    Studies,  # Feature selection, learning curves and two-stage models
    Screening,  # Screens, designs and surfaces; Catalysis-hub
    Campaigns,  # Rounds of suggested experiments
    Reports,  # The HTML report
    Upkeep,  # Backups, checks and the audit
):
    """One DuckDB file of records. Get one from `catalode.open`.

    Each family of verbs above builds only on `StoreBase`, which has `sql`, `rows`, `definition` and
    `snapshot`. docs/python.md lists every verb with its arguments.
    """
