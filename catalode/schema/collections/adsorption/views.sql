-- Every record, with the reason why it is no lone H atom of ordinary energy on a sound surface.
-- The limits of 2 eV and a quarter of a monolayer are the HER paper's. Its energies were ΔE.
CREATE VIEW adsorption_filtered AS
SELECT record_id, surface, facet, site, adsorbate, delta_e_ev, delta_g_ev,
    CASE
        WHEN kind = 'barrier' THEN 'a barrier'
        WHEN kind = 'reaction' THEN 'not an adsorption'
        WHEN kind = 'co-adsorption' THEN 'co-adsorption'
        WHEN adsorbate <> 'H' THEN 'another adsorbate'
        WHEN coalesce(gas_reference, 'H2') <> 'H2' THEN 'not taken against H2'
        WHEN delta_g_ev IS NULL THEN 'no energy'
        WHEN system_ids IS NOT NULL AND calculation_id IS NULL THEN 'no adsorbed structure is linked'
        WHEN adsorbates_per_cell = 0 THEN 'unreasonable structure: it has no adsorbed H'
        WHEN abs(coalesce(delta_e_ev, delta_g_ev)) > 2 THEN 'outside ±2 eV'
        WHEN coverage > 0.26 THEN 'coverage above 25%'
        WHEN defect IS NOT NULL THEN 'unreasonable structure: ' || defect
        WHEN geometry = 'idealised' AND equation IS NOT NULL THEN 'the energy of unrelaxed geometry'
    END AS excluded
FROM adsorption;

-- One row for each structure, with its repeats in record_ids. Repeats share the source's
-- identifier, the stored structure, or an unrounded energy. The row with a geometry, or else with
-- the fullest label, speaks for them. A source that states no functional is a level of its own.
CREATE VIEW adsorption_distinct AS
WITH by_id AS (
    SELECT record_id, source_id, structure_id, composition, a.delta_e_ev, functional, excluded,
        [geometry IS NULL, coalesce(placement, 'vague') = 'vague', adsorbates_in_equation <> 1] AS lacks,
        min(record_id) OVER (
            PARTITION BY coalesce(calculation_id, CAST(record_id AS VARCHAR)), functional, excluded
        ) AS same_id
    FROM adsorption a JOIN adsorption_filtered USING (record_id)
), by_structure AS (
    SELECT *, min(same_id) OVER (
        PARTITION BY coalesce(structure_id, CAST(same_id AS VARCHAR)), functional, excluded
    ) AS same_structure
    FROM by_id
), by_energy AS (
    SELECT *, min(same_structure) OVER (
        PARTITION BY composition, excluded,
            CASE WHEN abs(delta_e_ev - round(delta_e_ev, 6)) > 1e-12 THEN round(delta_e_ev, 8) ELSE 1e6 + same_structure END
    ) AS same_energy
    FROM by_structure
)
SELECT first(record_id ORDER BY lacks, record_id) AS record_id,
    list(record_id ORDER BY record_id) AS record_ids,
    coalesce(min(functional), 'not stated by source ' || min(source_id)) AS level,
    excluded
FROM by_energy
GROUP BY same_energy, excluded;

-- Rows whose site is known, of every functional. Train on it only to mix functionals on purpose.
CREATE VIEW adsorption_pooled AS
SELECT record_id, record_ids, level, geometry,
    coalesce(excluded, CASE WHEN main_atoms IS NULL THEN 'the site cannot be placed' END) AS excluded
FROM adsorption_distinct JOIN adsorption USING (record_id);

-- What the default task learns from: the rows of the commonest functional.
CREATE VIEW adsorption_training AS
SELECT record_id, record_ids, level, coalesce(excluded, CASE WHEN level <> (
    SELECT level FROM adsorption_pooled WHERE excluded IS NULL
    GROUP BY level ORDER BY count(*) DESC, level LIMIT 1
) THEN 'another functional (' || level || ')' END) AS excluded
FROM adsorption_pooled;

-- What the tasks on relaxed geometry learn from: the structures of their commonest functional.
CREATE VIEW adsorption_relaxed_training AS
SELECT record_id, record_ids, level, coalesce(excluded, CASE
    WHEN geometry IS NULL THEN 'no structure'
    WHEN geometry = 'idealised' THEN 'idealised geometry'
    WHEN level <> (
        SELECT level FROM adsorption_pooled WHERE excluded IS NULL AND geometry = 'relaxed'
        GROUP BY level ORDER BY count(*) DESC, level LIMIT 1
    ) THEN 'another functional (' || level || ')'
END) AS excluded
FROM adsorption_pooled;

-- Each surface's most stable stored H site, for each functional. Where no facet is stated, the
-- clean slab tells one surface from another, or else the cell.
CREATE VIEW adsorption_most_stable AS
WITH sites AS (
    SELECT a.*, level, CASE WHEN facet IS NULL THEN
        coalesce(slab_id, regexp_extract(s.geometry, '"cell":[^"]*'))
    END AS face
    FROM adsorption_distinct JOIN adsorption a USING (record_id)
    LEFT JOIN structures s USING (structure_id)
    WHERE excluded IS NULL
)
SELECT surface, composition, facet, level AS functional, site, delta_g_ev, overpotential_v,
    count(*) OVER same_surface AS stored_sites, reference, record_id, slab_id
FROM sites
WINDOW same_surface AS (PARTITION BY surface, composition, facet, face, level)
QUALIFY row_number() OVER (same_surface ORDER BY delta_g_ev, record_id) = 1;
