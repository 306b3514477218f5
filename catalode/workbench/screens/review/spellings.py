"""Variant spellings of a category, with their counts, to be joined."""

from dataclasses import dataclass

import polars as pl
from nicegui import html, ui

from catalode.api.store import Store
from catalode.curate.synonyms import ALIKE
from catalode.workbench.kit import blocks
from catalode.workbench.kit.frame import screen
from catalode.workbench.kit.wording import counted
from catalode.workbench.screens.review.desk import Asked, Desk
from catalode.workbench.visit import Visit

_PAGE = 20
_OFFERED = 2000


@dataclass
class _Found:
    collection: str
    variants: pl.DataFrame
    spellings: pl.DataFrame


@screen("/review/spellings", "Review")
async def spellings(visit: Visit) -> None:
    await Desk(visit, "spellings", _load, _draw).show()


def _load(store: Store, asked: Asked) -> _Found:
    """With no collection named, the first that has variants."""
    names = list(filter(None, [asked["collection"]])) or asked.status["collection"].to_list()
    each = ((name, store.synonyms(name, as_of=asked.as_of)) for name in names)
    first = next(each)
    name, variants = first if first[1].height else next((it for it in each if it[1].height), first)
    return _Found(name, variants, store.spellings(name, as_of=asked.as_of))


def _draw(desk: Desk, found: _Found) -> None:
    name, variants = found.collection, found.variants
    desk.asked.query["collection"] = name
    with blocks.actions().classes("justify-start"):
        desk.choice("Collection", "collection", desk.asked.status["collection"].to_list(), name)
        ui.space()
        if variants.height:
            desk.export("spellings", lambda _: variants)
        if desk.visit.may_change and found.spellings.height:
            ui.button("Join others", on_click=lambda: _others(desk, found)).props("outline")
        if desk.visit.may_change and (alike := variants.filter(why=ALIKE).height):
            ui.button(f"Join the {alike:,} written alike", on_click=lambda: _join(desk, name))
    if variants.is_empty():
        text = "Terms that differ only in case, spaces, hyphens or one letter show here."
        with blocks.empty("o_task_alt", f"No spellings of {name} look like variants", text):
            return
    clusters = variants.partition_by("field", "term", "why")
    skip = desk.asked.skip(_PAGE, len(clusters))
    with blocks.panel():
        if desk.visit.may_change:
            blocks.soft("Choose the spelling that stays. Later files will follow it too.")
        with ui.element("div").classes("clusters"):
            for cluster in clusters[skip : skip + _PAGE]:
                _cluster(desk, name, cluster)
        desk.pager(skip, _PAGE, len(clusters), "group")
    desk.command("synonyms", name)


def _cluster(desk: Desk, name: str, cluster: pl.DataFrame) -> None:
    field, term, why, records = cluster.select("field", "term", "why", "term_records").row(0)
    counts = {term: records} | dict(cluster.select("variant", "records").rows())
    with ui.element("div").props("role=group"):
        with ui.element("div"):
            html.b(field)
            blocks.soft(why if why == ALIKE else f"{why}, so check that they are one thing")
        labels = {it: f"{it} ({counted(count, 'record')})" for it, count in counts.items()}
        stays = ui.radio(labels, value=term).props("dense")
        stays.set_enabled(desk.visit.may_change)
        if desk.visit.may_change:
            ui.button("Join").props("outline").on_click(
                lambda: _join(
                    desk, name, field, {it: stays.value for it in counts if it != stays.value}
                )
            )


async def _others(desk: Desk, found: _Found) -> None:
    """Any two terms, such as a trivial name and a systematic one."""

    def offer() -> None:
        counts = found.spellings.filter(field=field.value).head(_OFFERED)
        labels = {it: f"{it} ({count:,})" for _, it, count in counts.rows()}
        variant.set_options(labels, value=None)
        term.set_options(labels, value=None)

    with blocks.dialog("Join two spellings") as dialog:
        fields = found.spellings["field"].unique(maintain_order=True).to_list()
        field = ui.select(fields, label="Field", value=fields[0], on_change=offer)
        variant = ui.select([], label="The spelling that goes", with_input=True)
        term = ui.select([], label="The spelling that stays", with_input=True)
        offer()
        with blocks.actions():
            ui.button("Cancel", on_click=dialog.close).props("flat")
            button = ui.button("Preview", on_click=lambda: dialog.submit(True))
        button.disable()
        for select in (variant, term):
            select.on_value_change(lambda: button.set_enabled(bool(variant.value and term.value)))
    if await dialog:
        await _join(desk, found.collection, field.value, {variant.value: term.value})


async def _join(
    desk: Desk, name: str, field: str | None = None, joins: dict[str, str] | None = None
) -> None:
    pairs = [word for pair in (joins or {}).items() for word in ("--join", "=".join(pair))]
    await desk.change(
        f"Join spellings of {field or name}",
        lambda store, why, dry_run, seen: store.join_synonyms(
            name, field, joins, why, dry_run, seen
        ),
        ["synonyms", name, *([field, *pairs] if pairs else ["--join-alike"])],
    )
