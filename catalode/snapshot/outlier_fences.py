"""Tukey's fences, as the one piece of SQL behind a task's view, its snapshot and each fold."""

from catalode.schema.task import Task
from catalode.util.sql_sandbox import literal, quote


def outliers_sql(task: Task, rows: str, key: str = "record_id") -> str:
    """A line for each value of the SELECT `rows` that lies outside the fences of those rows."""
    rule = task.outliers
    names = rule.columns or [task.target]
    # A value with no logarithm lies below any fence on that scale.
    scaled, back = ("CASE WHEN value > 0 THEN ln(value) END", "exp") if rule.log else ("value", "")
    part = f"CAST({quote(rule.per)} AS VARCHAR)" if rule.per else "''"
    return f"""-- Values beyond {rule.factor:g} interquartile ranges. They stay in the store.
        WITH _values AS (
            SELECT *, {scaled} AS scaled FROM (
                SELECT {key}, {part} AS part, unnest([{", ".join(map(literal, names))}]) AS field,
                       unnest([{", ".join(f"CAST({quote(n)} AS DOUBLE)" for n in names)}]) AS value
                FROM ({rows})
            ) WHERE value IS NOT NULL
        ), _quartiles AS (
            SELECT part, field, quantile_cont(scaled, 0.25) AS q1, quantile_cont(scaled, 0.75) AS q3
            FROM _values GROUP BY part, field
        ), _fences AS (
            SELECT part, field, q1 - {rule.factor} * (q3 - q1) AS low,
                   q3 + {rule.factor} * (q3 - q1) AS high
            FROM _quartiles
        )
        SELECT v.{key}, v.field, v.value, {back}(low) AS low_fence, {back}(high) AS high_fence
        FROM _values v JOIN _fences f ON v.field = f.field AND v.part IS NOT DISTINCT FROM f.part
        WHERE scaled IS NULL OR scaled NOT BETWEEN low AND high"""
