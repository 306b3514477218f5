-- Every change to the store: who, when and why.
CREATE VIEW revisions AS
SELECT * FROM _store.revisions ORDER BY revision;

-- Collections, mappings, views and campaigns, as their authors wrote them.
CREATE VIEW definitions AS
SELECT kind, name, body, rev_from AS revision
FROM _store.definitions
WHERE rev_to IS NULL AND kind <> 'generated';

-- Each file that was read, and what became of its rows.
CREATE VIEW sources AS
SELECT s.source_id, s.collection, s.name, s.sheet, s.kind, s.rev_from AS revision,
       s.rows AS read,
       s.rows - coalesce(a.total, 0) AS accepted,
       coalesce(a.quarantined, 0) AS quarantined,
       coalesce(a.duplicates, 0) AS duplicates,
       coalesce(a.skipped, 0) AS skipped,
       s.replaces, s.size, s.sha256, r.settings
FROM _store.sources s
LEFT JOIN _store.readings r ON r.source_id = s.source_id AND r.rev_to IS NULL
LEFT JOIN (
    SELECT source_id, count(*) AS total,
           count(*) FILTER (WHERE fate = 'quarantined') AS quarantined,
           count(*) FILTER (WHERE fate = 'duplicate') AS duplicates,
           count(*) FILTER (WHERE fate = 'skipped') AS skipped
    FROM _store.set_aside WHERE rev_to IS NULL GROUP BY source_id
) a ON a.source_id = s.source_id
WHERE s.rev_to IS NULL
ORDER BY s.source_id;

-- Every cell of every source as it was typed, unused columns too.
CREATE VIEW source_cells AS
SELECT r.source_id, r.source_row, c.letter AS column_letter, c.header,
       nullif(string_split(r.cells, chr(31))[c.ordinal], '') AS as_typed
FROM _store.source_rows r
JOIN _store.source_columns c ON c.source_id = r.source_id
WHERE r.source_id IN (SELECT source_id FROM _store.sources);

-- Ranges, bounds and uncertainties. The field of a range or a bound is NULL in its record.
CREATE VIEW qualifiers AS
SELECT record_id, field, qualifier, low, high, uncertainty
FROM _store.qualifiers
WHERE rev_to IS NULL;

-- What reading and checking found. `record_id` is NULL for a row in quarantine.
CREATE VIEW findings AS
SELECT f.finding_id, f.collection, f.record_id, f.severity, f.cause, f.field, f.message,
       f.source_id, s.name AS file, s.sheet, f.source_row, c.letter AS column_letter, c.header,
       nullif(string_split(r.cells, chr(31))[c.ordinal], '') AS as_typed,
       f.waived, f.rev_from AS revision
FROM _store.findings f
LEFT JOIN (SELECT DISTINCT source_id, name, sheet FROM _store.sources) s
    ON s.source_id = f.source_id
LEFT JOIN (
    SELECT source_id, field, min(position) AS position
    FROM _store.column_uses WHERE rev_to IS NULL GROUP BY source_id, field
) u ON u.source_id = f.source_id AND u.field = f.field
LEFT JOIN _store.source_columns c
    ON c.source_id = f.source_id AND c.position = coalesce(f.position, u.position)
LEFT JOIN _store.source_rows r ON r.source_id = f.source_id AND r.source_row = f.source_row
WHERE f.rev_to IS NULL;

-- Rows that did not become records: quarantined, duplicates of a stored record, or skipped.
CREATE VIEW set_aside AS
SELECT s.collection, a.source_id, s.name AS file, s.sheet, a.source_row, a.fate, a.cause, a.record_id
FROM _store.set_aside a
JOIN _store.sources s ON s.source_id = a.source_id AND s.rev_to IS NULL
WHERE a.rev_to IS NULL;

-- Rows that could not be accepted, with one line for each error.
CREATE VIEW quarantine AS
SELECT finding_id, collection, source_id, file, sheet, source_row, column_letter, header, as_typed,
       field, cause, message
FROM findings
WHERE record_id IS NULL AND severity = 'error' AND waived IS NULL;

-- Where each value of each record came from. A field made from several cells has a line for each.
CREATE VIEW provenance AS
SELECT v.collection, v.record_id, v.field, v.value, v.origin,
       v.source_id, s.name AS file, s.sheet, v.source_row, c.letter AS column_letter, c.header,
       nullif(string_split(r.cells, chr(31))[c.ordinal], '') AS as_typed,
       u.conversion, q.qualifier, q.low, q.high, q.uncertainty,
       p.page, CASE WHEN p.page IS NOT NULL THEN [p.x0, p.top, p.x1, p.bottom] END AS box
FROM (
    SELECT x.collection, x.record_id, x.field, x.value, o.position,
           CASE WHEN x.derived THEN 'derived'
                WHEN o.record_id IS NOT NULL AND o.source_id IS NULL THEN 'curated'
                ELSE 'source' END AS origin,
           CASE WHEN x.derived THEN NULL
                WHEN o.record_id IS NULL THEN x.source_id ELSE o.source_id END AS source_id,
           CASE WHEN x.derived THEN NULL
                WHEN o.record_id IS NULL THEN x.source_row ELSE o.source_row END AS source_row
    FROM record_values x
    LEFT JOIN _store.origins o
        ON o.record_id = x.record_id AND o.field = x.field AND o.rev_to IS NULL
    WHERE x.rev_to IS NULL
) v
LEFT JOIN (SELECT DISTINCT source_id, name, sheet FROM _store.sources) s
    ON s.source_id = v.source_id
LEFT JOIN _store.column_uses u
    ON u.source_id = v.source_id AND u.field = v.field AND u.rev_to IS NULL
    AND (v.position IS NULL OR u.position = v.position)
LEFT JOIN _store.source_columns c
    ON c.source_id = v.source_id AND c.position = coalesce(v.position, u.position)
LEFT JOIN _store.source_rows r ON r.source_id = v.source_id AND r.source_row = v.source_row
LEFT JOIN _store.source_places p
    ON p.source_id = v.source_id AND p.source_row = v.source_row AND p.position = c.position
LEFT JOIN qualifiers q ON q.record_id = v.record_id AND q.field = v.field
WHERE v.value IS NOT NULL OR v.origin = 'curated' OR c.header IS NOT NULL;

-- What each revision did to each record: a line if it was added or removed, or one for each field.
-- A range, a bound or an uncertainty shows as the field "NAME qualifier".
CREATE VIEW changes AS
SELECT new.rev_from AS revision, new.collection, new.record_id, 'changed' AS change, new.field,
       old.value AS before, new.value AS after
FROM record_values new
JOIN record_values old
    ON old.record_id = new.record_id AND old.field = new.field AND old.rev_to = new.rev_from
WHERE old.value IS DISTINCT FROM new.value AND old.rev_to IS NOT NULL
UNION ALL
SELECT q.revision, old.collection, q.record_id, 'changed', q.field || ' qualifier', q.before, q.after
FROM (
    SELECT revision, record_id, field,
           max(said) FILTER (WHERE ended) AS before, max(said) FILTER (WHERE NOT ended) AS after
    FROM (
        SELECT unnest([rev_from, rev_to]) AS revision, unnest([false, true]) AS ended, record_id,
               field, concat_ws(' ', CASE qualifier WHEN 'range' THEN concat(low, ' to ', high)
                   ELSE qualifier || concat(low, high) END, '± ' || uncertainty) AS said
        FROM _store.qualifiers
    )
    GROUP BY revision, record_id, field
) q
JOIN record_versions old ON old.record_id = q.record_id
    AND old.rev_from < q.revision AND coalesce(old.rev_to, q.revision) >= q.revision
JOIN record_versions new ON new.record_id = q.record_id
    AND new.rev_from <= q.revision AND coalesce(new.rev_to, q.revision + 1) > q.revision
WHERE q.before IS DISTINCT FROM q.after
UNION ALL
SELECT new.rev_from, new.collection, new.record_id, 'added', NULL, NULL, NULL
FROM record_versions new
ANTI JOIN record_versions old ON old.record_id = new.record_id AND old.rev_to = new.rev_from
UNION ALL
SELECT old.rev_to, old.collection, old.record_id, 'removed', NULL, NULL, NULL
FROM record_versions old
ANTI JOIN record_versions new ON old.record_id = new.record_id AND old.rev_to = new.rev_from
WHERE old.rev_to IS NOT NULL;
