"""The HYDPARK export beside its published cleaning."""

from pathlib import Path

import polars as pl


def against_published(store, folder: Path) -> pl.DataFrame:
    """The differences in dS and ln P, for each published row with the export's dH."""
    ours = store.sql(
        "SELECT h.*, CAST(c.as_typed AS INTEGER) AS Item_No FROM hydrides h "
        "JOIN source_cells c USING (source_id, source_row) WHERE c.header = 'Item_No'"
    )
    published = pl.read_csv(folder / "HYDPARK_ML_ready.csv", infer_schema_length=None)
    return (
        published.join(ours, "Item_No")
        .filter(pl.col("Heat_of_Formation_kJperMolH2") == pl.col("enthalpy_kj_mol"))
        .select(
            entropy=(
                pl.col("Entropy_of_Formation_kJperMolH2perK") - pl.col("entropy_j_mol_k")
            ).abs(),
            ln_p=(pl.col("LnEquilibrium_Pressure_25C") - pl.col("ln_p_25c")).abs(),
        )
    )
