"""The SQL that tells which records report one experiment, and the two views made from it.

Two numbers match if the finer one rounds to the coarser one, after conversion: 313 K is 40 °C.
"""

from collections.abc import Iterable

from catalode.schema.collection import Collection
from catalode.util.sql_sandbox import literal, quote

DISAGREEMENT = 0.1
"""Reports disagree when they differ by more than this share of the larger one."""
_SETTING = 0.02
"""Settings further apart than this share differ, whatever their digits: 1 h is not 1.4 h."""
_KELVIN_SIZED = ("°C", "K", "degC", "℃", "oC", "C")
_PROBED = 4
NEAREST = 8


def identity_of(collection: Collection) -> list[str]:
    return collection.identity or collection.with_role("recipe", "condition")


def outcomes_of(collection: Collection) -> list[str]:
    return [name for name in collection.with_role("outcome") if collection.columns[name].numeric]


def can_repeat(collection: Collection) -> bool:
    return bool(identity_of(collection) and outcomes_of(collection))


def review_views(collection: Collection) -> dict[str, str]:
    if not can_repeat(collection):
        return {}
    name, reports = quote(collection.name), reports_sql(collection)
    identity = ", ".join(f"r.{quote(it)}" for it in identity_of(collection))
    members = "count(*) AS reports, list(record_id ORDER BY record_id) AS record_ids"
    return {
        f"{collection.name}_duplicates": f"""-- One experiment, as it stands in several sources.
            {reports}
            SELECT {identity}, e.reports, e.record_ids, e.source_ids,
                   coalesce(a.same, false) AS same_results
            FROM (
                SELECT experiment, {members},
                       list(DISTINCT source_id ORDER BY source_id) AS source_ids
                FROM _reports GROUP BY experiment HAVING count(DISTINCT source_id) > 1
            ) e
            JOIN {name} r ON r.record_id = e.experiment
            LEFT JOIN (
                SELECT experiment, bool_and(same) AS same FROM (
                    SELECT experiment, max(value) - min(value) <= max(leeway)
                                       AND min(bound) = max(bound) AS same
                    FROM _results WHERE NOT derived GROUP BY experiment, field HAVING count(*) > 1
                ) GROUP BY experiment
            ) a ON a.experiment = e.experiment""",
        f"{collection.name}_disagreements": f"""-- Reports that differ by over {DISAGREEMENT:.0%}.
            {reports}
            SELECT {identity}, e.field, e.lowest, e.highest, e.reports, e.record_ids
            FROM (
                SELECT experiment, field, min(value) AS lowest, max(value) AS highest, {members}
                FROM _results WHERE bound = '' GROUP BY experiment, field
                HAVING highest - lowest > greatest({DISAGREEMENT} * max(abs(value)), max(leeway))
            ) e
            JOIN {name} r ON r.record_id = e.experiment""",
    }


def reports_sql(collection: Collection) -> str:
    """A WITH clause that gives `_reports` and `_results`.

    `_reports` has each record's exact `setting` and its `experiment`, both as the id of an early
    record, and the settings of earlier sources that are `near` enough to match. `_results`
    has each outcome's `value`, the `leeway` that its digits leave, and the `bound` of one like <1.
    """
    identity, outcomes = identity_of(collection), outcomes_of(collection)
    numbers = [name for name in identity if collection.columns[name].type == "number"]
    exact = [_compared(collection, name) for name in identity if name not in numbers]
    # A formula that names no definite composition is still told from another by its text.
    exact += [
        f"CASE WHEN {quote(collection.composition_of(name))} IS NULL THEN {quote(name)} END"
        for name, field in collection.columns.items()
        if field.type == "formula" and collection.composition_of(name) in identity
    ]
    known = " OR ".join(f"{quote(name)} IS NOT NULL" for name in identity)
    kind = ", ".join([*exact, *(f"{quote(name)} IS NULL" for name in numbers)])
    whole = ", ".join([*exact, *map(quote, numbers)])
    settings = f"""_settings AS (
        SELECT record_id, source_id, hash({kind}) AS kind,
               min(record_id) OVER (PARTITION BY {whole}) AS setting
        FROM {quote(collection.name)} WHERE {known}
    )"""
    steps = [_numbers(collection, [*numbers, *outcomes]), settings]
    reports = "SELECT *, setting AS experiment, []::BIGINT[] AS near FROM _settings"
    if numbers:
        steps.append(_nearest(collection, numbers))
        reports = """SELECT s.*, coalesce(two.earlier, one.earlier, s.setting) AS experiment,
                   coalesce(one.near, []) AS near
            FROM _settings s LEFT JOIN _nearest one ON one.setting = s.setting
            LEFT JOIN _nearest two ON two.setting = one.earlier"""
    return f"""WITH {", ".join(steps)}, _reports AS ({reports}), _results AS (
        SELECT * FROM _reports JOIN _numbers USING (record_id) WHERE field IN ({_texts(outcomes)})
    )"""


def _compared(collection: Collection, name: str) -> str:
    """A composition counts to three digits, so that La16.7Ni83.3 is LaNi5."""
    if collection.columns[name].type != "composition":
        return quote(name)
    return f"""regexp_replace({quote(name)}, '[0-9.]+', ' ', 'g'), [printf('%.3g', _share::DOUBLE)
        FOR _share IN regexp_extract_all({quote(name)}, '[0-9.]+')]"""


def _numbers(collection: Collection, fields: list[str]) -> str:
    """Half a unit of the last typed digit. As a share of the value, no conversion changes it."""
    return f"""_numbers AS (
        SELECT record_id, field, value, bound, derived, 1e-9 * abs(value) + min(CASE
            WHEN derived THEN 0
            WHEN {_is_temperature(collection)}
                THEN 0.5 * 0.1 ** length(regexp_extract(digits, '[.,]([0-9]*)$', 1))
            ELSE coalesce(0.5 * abs(value) / nullif(
                TRY_CAST(replace(replace(digits, '.', ''), ',', '') AS DOUBLE), 0), 0)
        END) AS leeway
        FROM (
            SELECT record_id, field, coalesce(TRY_CAST(value AS DOUBLE), low, high) AS value,
                   CASE WHEN value IS NULL THEN qualifier ELSE '' END AS bound,
                   origin = 'derived' AS derived,
                   regexp_extract(coalesce(as_typed, regexp_replace(value, '[.]0$', '')),
                                  '[.,]?[0-9][0-9.,]*') AS digits
            FROM provenance
            WHERE collection = {literal(collection.name)} AND field IN ({_texts(fields)})
        ) WHERE value IS NOT NULL GROUP BY record_id, field, value, bound, derived
    )"""


def _nearest(collection: Collection, numbers: list[str]) -> str:
    """For each setting, the `earlier` one that it joins, and all that are `near` enough to match.

    Each number's scale is cut into cells, and only settings that touch the same cells are compared.
    One on an edge touches two, so few such fields are used: those that tell most settings apart.
    """
    places = range(1, len(numbers) + 1)  # Settings of one kind have the same fields.
    wide = ", ".join(f"numbers[{n}][2] AS value{n}, numbers[{n}][3] AS leeway{n}" for n in places)
    gaps = [f"abs(a.value{n} - b.value{n})" for n in places]
    leeways = [f"greatest(a.leeway{n}, b.leeway{n})" for n in places]
    pairs = list(zip(gaps, leeways, strict=True))
    shares = ", ".join(f"{gap} / nullif({leeway}, 0)" for gap, leeway in pairs)
    matching = " AND ".join(f"coalesce({gap} <= {leeway}, true)" for gap, leeway in pairs)
    probes = range(1, min(_PROBED, len(numbers)) + 1)
    probed = "_cells"
    for n in probes:
        probed = f"(SELECT *, unnest(coalesce(edges[{n}], [0])) AS cell{n} FROM {probed})"
    return f"""_axes AS (
        SELECT setting, field, any_value(kind) AS kind, any_value(value) AS value,
               min(source_id) AS source_id, max(source_id) AS last_source, max(CASE
                   WHEN derived THEN {_SETTING / 2} * abs(value)
                   WHEN {_is_temperature(collection)} THEN leeway
                   ELSE least(leeway, {_SETTING} * abs(value)) END) AS leeway
        FROM _settings JOIN _numbers USING (record_id)
        WHERE field IN ({_texts(numbers)}) AND bound = ''
          AND (SELECT count(DISTINCT source_id) FROM _settings) > 1
        GROUP BY setting, field
    ), _spans AS (
        SELECT *, round((value - leeway) / width) AS low, round((value + leeway) / width) AS high
        FROM _axes JOIN (
            SELECT field, 5 * max(leeway) + 1e-300 AS width FROM _axes GROUP BY field
        ) USING (field)
    ), _cells AS (
        SELECT setting, any_value(source_id) AS source_id, any_value(last_source) AS last_source,
               list_sort(list((field, value, leeway))) AS numbers,
               hash(any_value(kind), bit_xor(hash(field, low + 0)) FILTER (NOT crosses)) AS block,
               list(list_distinct([low + 0, high + 0]) ORDER BY spread DESC, field)
                   FILTER (crosses) AS edges
        FROM _spans JOIN (
            SELECT field, bool_or(low < high) AS crosses, count(DISTINCT low) AS spread
            FROM _spans GROUP BY field
        ) USING (field) GROUP BY setting
    ), _blocks AS (
        SELECT setting, source_id, last_source, {wide},
               hash(block, {", ".join(f"cell{n}" for n in probes)}) AS block
        FROM {probed}
    ), _nearest AS (
        SELECT setting, arg_min(other, off) FILTER (is_new) AS earlier,
               arg_min(other, off, {NEAREST}) AS near
        FROM (
            SELECT b.setting, a.setting AS other, a.source_id < b.source_id AS is_new,
                   [list_sum([{shares}]), a.setting] AS off
            FROM _blocks a JOIN _blocks b ON a.block = b.block AND a.source_id < b.last_source
            WHERE a.setting <> b.setting AND {matching}
        ) GROUP BY setting
    )"""


def _is_temperature(collection: Collection) -> str:
    names = [name for name, field in collection.columns.items() if field.unit in _KELVIN_SIZED]
    return f"field IN ({_texts(names)})" if names else "false"


def _texts(names: Iterable[str]) -> str:
    return ", ".join(map(literal, names))
