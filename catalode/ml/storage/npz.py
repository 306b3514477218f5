"""Fitted objects as one .npz file: arrays, and JSON that says how they fit together.

Only a predictor's own dataclasses can be rebuilt from a file, so reading one runs no other code.
"""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from catalode.ml.features.encoder import Block, Encoder
from catalode.ml.features.scaler import Scaler
from catalode.ml.features.target_transform import Link
from catalode.ml.fitted import curve, forest, kernels_and_networks
from catalode.ml.predictor import Member, Onset, Predictor

_FORMS = [it for module in (curve, forest, kernels_and_networks) for it in vars(module).values()]
_CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Predictor, Member, Onset, Encoder, Block, Scaler, Link, *_FORMS)
    if isinstance(kind, type) and is_dataclass(kind)
}


def write_arrays(content: Any, path: Path) -> None:
    arrays: dict[str, Any] = {}

    def describe(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            arrays[name := f"a{len(arrays)}"] = item
            return {"array": name}
        if is_dataclass(item):
            parts = {field.name: describe(getattr(item, field.name)) for field in fields(item)}
            return {"class": type(item).__name__, "fields": parts}
        if isinstance(item, list):
            return {"list": [describe(each) for each in item]}
        return {"value": item.item() if isinstance(item, np.generic) else item}

    layout = json.dumps(describe(content)).encode()
    np.savez(path, allow_pickle=False, layout=np.frombuffer(layout, np.uint8), **arrays)


def read_arrays(path: Path) -> Any:
    def rebuild(item: dict[str, Any]) -> Any:
        if "array" in item:
            return arrays[item["array"]]
        if "class" in item:
            parts = {name: rebuild(part) for name, part in item["fields"].items()}
            return _CLASSES[item["class"]](**parts)
        return [rebuild(each) for each in item["list"]] if "list" in item else item["value"]

    with path.open("rb") as stream, np.load(stream, allow_pickle=False) as arrays:
        return rebuild(json.loads(arrays["layout"].tobytes()))
