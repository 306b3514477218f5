"""Compiling a task's features into self-contained, row-wise SQL that cannot see the answer."""

import polars as pl
from sqlglot import exp
from sqlglot.optimizer.pushdown_projections import pushdown_projections

from catalode.db.reader import ReadSession
from catalode.db.tasks.leakage import check_leak
from catalode.db.tasks.lineage import TracedQuery, Tracer
from catalode.errors import CatalodeError
from catalode.schema.collection import Collection
from catalode.schema.field import Field
from catalode.schema.task import Task
from catalode.snapshot.task import ROW, CompiledTask, Variable
from catalode.util.sql_sandbox import quote, scratch, single_query, sql_errors
from catalode.util.sql_tree import parse
from catalode.validation.derive import steps_for
from catalode.validation.sql_expressions import mentioned

_NOT_ROW_WISE = (
    "where",
    "group",
    "having",
    "qualify",
    "distinct",
    "limit",
    "offset",
    "order",
    "sample",
)
_VOLATILE = (exp.Rand, exp.Uuid, exp.CurrentTimestamp, exp.CurrentDate)
_ROLES = ("meta", "recipe", "condition", "property")
_OWN_NAMES = (
    "record_id",
    "source_row",
    "group",
    "reference",
    "outlier",
    "reason",
    "fold_random",
    "fold_grouped",
)


def freeze(reader: ReadSession, name: str, tracer: Tracer | None = None) -> CompiledTask:
    """The task `name`, with everything that computing its features takes."""
    tracer = tracer or Tracer(reader)
    collection = reader.collection_of_task(name)
    task, where = collection.tasks[name], f"Task {name}"
    tree = _inlined(
        parse(single_query(_feature_sql(collection, task, where), where), where), tracer
    )
    tree = pushdown_projections(tracer.qualified(tree, where))
    query = TracedQuery(tree, where)
    read = query.behind(tree)
    reads = [
        column
        for column in tracer.columns(quote(collection.name))
        if (collection.name, column) in read
    ]
    _check_tables(tree, collection, where)
    names = tree.named_selects  # type: ignore[attr-defined]
    inputs = {feature: query.inputs(position) for position, feature in enumerate(names)}
    sources = {n: {c for table, c in inputs[n] if table == collection.name} for n in names}
    _check_names(names, task, where)
    for column in sorted(it for it in read if it[0] in tracer.collections):
        feature = next((n for n in names if column in inputs[n]), "a join condition")
        check_leak(tracer, collection, name, feature, column)
    plain = [isinstance(column.unalias(), exp.Column) for column in tree.selects]  # type: ignore[attr-defined]
    sql = _with_row_number(query, collection.name, where)

    lookups = _lookups(reader, collection, "\n".join([sql, *(it.check for it in task.requires)]))
    types = _result_types(sql, collection, lookups, where)
    features = [
        _variable(n, types[n], [collection.columns[c] for c in sources[n]], is_plain)
        for n, is_plain in zip(names, plain, strict=True)
    ]
    return CompiledTask(
        name=name,
        collection=collection,
        sql=sql,
        reads=reads,
        features=features,
        target=_target(reader, collection, name),
        lookups=lookups,
        lookup_collections={used: reader.collection(used) for used in lookups},
        mappings=reader.mappings(collection.name),
    )


def _lookups(reader: ReadSession, collection: Collection, sql: str) -> dict[str, pl.DataFrame]:
    """The lookups that `sql` reads, itself or through derived fields."""
    steps = steps_for(collection, mentioned(sql, collection.columns))
    texts = "\n".join([sql, *(step.sql or " ".join(step.lookups) for step in steps)])
    return {
        name: reader.lookup(name)
        if lookup.travels or mentioned(sql, [name])
        else lookup.schema_of_values.to_frame()
        for name in mentioned(texts, collection.lookups)
        for lookup in [reader.collection(name)]
    }


def _feature_sql(collection: Collection, task: Task, where: str) -> str:
    if isinstance(task.features, str):
        return task.features
    names = task.features or [
        name
        for name in collection.with_role("recipe", "condition")
        if name != task.target and collection.columns[name].type not in ("text", "date", "doi")
    ]
    if not names:
        raise CatalodeError(
            f'{where} has no features. List some, or give fields the role "recipe" or "condition".'
        )
    columns = dict.fromkeys(
        collection.composition_of(n) if collection.field(n).type == "formula" else n for n in names
    )
    return f"SELECT {', '.join(map(quote, columns))} FROM {quote(collection.name)}"


def _inlined(tree: exp.Expr, tracer: Tracer) -> exp.Expr:
    """`tree` with each view replaced by its SQL, so that it needs no store."""
    own = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    for table in list(tree.find_all(exp.Table)):
        name = table.name.lower()
        if name in tracer.views and name not in own and name not in tracer.collections:
            view = _inlined(parse(tracer.views[name], f"View {name}"), tracer)
            table.replace(
                exp.Subquery(
                    this=view, alias=exp.TableAlias(this=exp.to_identifier(table.alias_or_name))
                )
            )
    return tree


def _check_tables(tree: exp.Expr, collection: Collection, where: str) -> None:
    names = [table.name for table in tree.find_all(exp.Table) if table.name]
    allowed = {collection.name, *collection.lookups, *(cte.alias for cte in tree.find_all(exp.CTE))}
    if other := sorted(set(names) - allowed):
        raise CatalodeError(
            f"{where}: features may read {collection.name} and its lookups, but not {other[0]}."
        )
    if names.count(collection.name) != 1:
        raise _not_row_wise(where, f"it must read {collection.name} exactly once")
    if volatile := tree.find(*_VOLATILE):
        raise CatalodeError(
            f"{where}: a feature cannot use {volatile.sql('duckdb')}, which varies."
        )


def _check_names(features: list[str], task: Task, where: str) -> None:
    if taken := [name for name in (*features, task.target) if name in _OWN_NAMES]:
        raise CatalodeError(
            f'{where}: a snapshot has a column "{taken[0]}" of its own. '
            "Give the field another name, or select it under another with AS."
        )
    for name in features:
        if name.startswith("_col") or features.count(name) > 1:
            raise CatalodeError(
                f'{where}: give each feature a name of its own with AS, not "{name}".'
            )


def _with_row_number(query: TracedQuery, collection: str, where: str) -> str:
    """The SQL with each input row's number passed up through every SELECT that the row meets."""
    carriers: list[object] = []
    for scope in query.scopes:
        select = scope.expression
        origin = select.args.get("from_") if isinstance(select, exp.Select) else None
        source = scope.sources.get(origin.alias_or_name) if origin else None
        from_records = isinstance(source, exp.Table) and source.name == collection
        if not (origin and isinstance(select, exp.Select) and (from_records or source in carriers)):
            continue
        if clause := next((name for name in _NOT_ROW_WISE if select.args.get(name)), None):
            raise _not_row_wise(where, f"it has a {clause.upper()} clause")
        if node := scope.find(exp.AggFunc, exp.Window, exp.Explode):
            raise _not_row_wise(where, f"it has {node.sql('duckdb')}")
        if any(
            join.side != "LEFT" and join.args.get("on") for join in select.args.get("joins", [])
        ):
            raise _not_row_wise(where, "only a LEFT JOIN keeps every row")
        select.select(exp.column(ROW, origin.alias_or_name), copy=False)
        carriers.append(scope)
    if query.scopes[-1] not in carriers:
        raise _not_row_wise(where, f"it must select FROM {collection}")
    return query.scopes[-1].expression.sql("duckdb", identify=True, comments=False)


def _not_row_wise(where: str, reason: str) -> CatalodeError:
    return CatalodeError(
        f"{where}: feature SQL gives one row out for each row in, but {reason}. "
        "Filter and merge in the population."
    )


def _result_types(sql: str, collection: Collection, lookups: dict, where: str) -> dict[str, str]:
    rows = collection.schema_of_values.to_frame().with_columns(pl.lit(0).alias(ROW))
    with scratch(**lookups, **{collection.name: rows}) as connection, sql_errors(where):
        return _kinds(connection.sql(sql).pl().schema)


def _kinds(schema: dict) -> dict[str, str]:
    named = {pl.Boolean: "boolean", pl.String: "category"}
    return {
        n: "number" if t.is_numeric() else named.get(t.base_type(), str(t))
        for n, t in schema.items()
    }


def _variable(name: str, kind: str, fields: list[Field], plain: bool) -> Variable:
    if kind not in ("number", "boolean", "category"):
        raise CatalodeError(f"The feature {name} is a {kind}. Make it a number or a text.")
    if (
        plain
        and len(fields) == 1
        and fields[0].type not in ("text", "doi")
        and (fields[0].numeric == (kind == "number"))
    ):
        return Variable(name, fields[0].type, fields[0].unit, fields[0].role, fields[0].range)
    role = max((field.role for field in fields), key=_ROLES.index, default="recipe")
    compositions = {field.type for field in fields} == {"composition"} and name.endswith(
        "composition"
    )
    return Variable(name, "composition" if compositions and kind == "category" else kind, role=role)


def _target(reader: ReadSession, collection: Collection, task: str) -> Variable:
    name = collection.tasks[task].target
    kind = _kinds(reader.frame(f"SELECT {quote(name)} FROM {task}_rows LIMIT 0").schema)[name]
    if kind != "number":
        raise CatalodeError(f"Task {task}: the target {name} must be a number.")
    field = collection.columns.get(name, Field())
    return Variable(name, "number", field.unit, "outcome", field.range)
