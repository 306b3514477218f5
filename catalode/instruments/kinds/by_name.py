"""A kind of measurement by the name of its command."""

from catalode.errors import unknown
from catalode.instruments.kinds.kind import Kind

KINDS = ("uvvis", "xrd", "nox", "tas", "afm", "hydrogen", "pct")


def kind_named(name: str) -> Kind:
    """Only that kind's analysis is imported."""
    match name:
        case "uvvis":
            from catalode.instruments.kinds.uvvis import KIND
        case "xrd":
            from catalode.instruments.kinds.xrd import KIND
        case "nox":
            from catalode.instruments.kinds.nox import KIND
        case "tas":
            from catalode.instruments.kinds.tas import KIND
        case "afm":
            from catalode.instruments.kinds.afm import KIND
        case "hydrogen":
            from catalode.instruments.kinds.hydrogen import KIND
        case "pct":
            from catalode.instruments.kinds.pct import KIND
        case _:
            raise unknown("kind of measurement", name, KINDS)
    return KIND
