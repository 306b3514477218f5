"""A collection as it is written on disk: its definition, views, mappings and seed rows."""

from dataclasses import dataclass, field
from pathlib import Path

from catalode.errors import unknown
from catalode.schema.base import read_text
from catalode.schema.collection import Collection

BUILT_IN = Path(__file__).parent / "collections"


@dataclass(frozen=True)
class Bundle:
    """Texts are kept as their author wrote them, comments included."""

    definition: str
    views: str = ""
    mappings: dict[str, str] = field(default_factory=dict)
    seed: Path | None = None
    where: str = "The definition"
    complete: bool = False
    """Whether these are all its views and mappings, so that an update drops any others."""

    @property
    def collection(self) -> Collection:
        return Collection.from_toml(self.definition, self.where)

    @classmethod
    def read(cls, path: str | Path) -> "Bundle":
        """A collection's folder, or a TOML file. Beside `collection.toml`, the folder counts."""
        path = Path(path)
        if path.is_dir():
            path /= "collection.toml"
        if path.name != "collection.toml":
            return cls(read_text(path), where=str(path))
        views, seed = path.with_name("views.sql"), path.with_name("seed.csv")
        return cls(
            read_text(path),
            read_text(views) if views.exists() else "",
            {file.stem: read_text(file) for file in sorted(path.parent.glob("mappings/*.toml"))},
            seed if seed.exists() else None,
            str(path),
            complete=True,
        )

    def write(self, folder: Path) -> None:
        files = {"collection.toml": self.definition, "views.sql": self.views}
        files |= {f"mappings/{name}.toml": text for name, text in self.mappings.items()}
        for name, text in files.items():
            if text:
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8")


def built_in_names() -> list[str]:
    return sorted(path.parent.name for path in BUILT_IN.glob("*/collection.toml"))


def built_in(name: str) -> Bundle:
    if name not in built_in_names():
        raise unknown("collection", name, built_in_names())
    return Bundle.read(BUILT_IN / name)
