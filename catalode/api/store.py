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
    Ingestion,  # ingest, template, sources, extract
    Papers,  # tables, digitise
    Records,  # show, crop, status, log, diff, findings, quarantine, export
    Curation,  # curate, revert, retract, retry, export_for_repair, repair, waive,
    # repeats, merge, synonyms, join_synonyms
    Definitions,  # all that lists, adds or changes collections, views and tasks; lineage
    Instruments,  # measure, measure_each, attach
    Light,  # acp, lamps, add_lamp
    Models,  # train, compare, predict, explain
    Studies,  # features, study, two_stage
    Screening,  # screen, design, pull_cathub, sites, screen_surfaces, export_structures
    Campaigns,  # campaigns, and campaign_start, _suggest, _record, _status, _export, _replay
    Reports,  # report
    Upkeep,  # backup, check, mend, audit
):
    """One DuckDB file of records. Get one from `catalode.open`.

    Each family of verbs above builds only on `StoreBase`, which has `sql`, `rows`, `definition` and
    `snapshot`. docs/python.md lists every verb with its arguments.
    """
