"""A snapshot's description in MLCommons' Croissant 1.0 format."""

from __future__ import annotations

from typing import Any

import polars as pl

from catalode.snapshot.task import CompiledTask

_TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format "
    "includes isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated "
    "replace samplingRate separator source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _TERMS.split()},
}
_TYPES = {pl.Float64: "sc:Float", pl.Int64: "sc:Integer", pl.Boolean: "sc:Boolean"}


def croissant(
    task: CompiledTask, id: str, about: dict[str, Any], columns: pl.Schema, data_sha256: str
) -> dict[str, Any]:
    """What only the authors know, such as the licence, is there if the task states it."""
    described = {
        it.name: ", ".join(filter(None, (it.role, it.unit and f"in {it.unit}")))
        for it in (*task.features, task.target)
    }
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"rows/{name}",
            "name": name,
            "description": described.get(name, name.replace("_", " ")),
            "dataType": _TYPES.get(dtype.base_type(), "sc:Text"),
            "source": {"fileObject": {"@id": "data.parquet"}, "extract": {"column": name}},
        }
        for name, dtype in columns.items()
    ]
    stated = task.definition.dataset
    credit = {
        "license": stated.licence,
        "url": stated.url,
        "creator": [{"@type": "sc:Person", "name": it} for it in stated.authors]
        + [{"@type": "sc:Organization", "name": it} for it in stated.organisations],
        "datePublished": stated.published and stated.published.isoformat(),
        "citeAs": stated.cite_as,
    }
    description = task.definition.description or f"Training rows for {task.target.name}."
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": f"{task.name}-{id}",
        "description": ("Holds simulated data. " if about["simulated"] else "") + description,
        "version": f"{about['revision']}.0.0",
        **{name: value for name, value in credit.items() if value},
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": "data.parquet",
                "name": "data.parquet",
                "contentUrl": "data.parquet",
                "encodingFormat": "application/x-parquet",
                "sha256": data_sha256,
            }
        ],
        "recordSet": [{"@type": "cr:RecordSet", "@id": "rows", "name": "rows", "field": fields}],
    }
