"""A collection as it is written on disk: its definition, views, mappings and seed rows."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from catalode.errors import CatalodeError, unknown
from catalode.schema import BUILT_IN
from catalode.schema.base import read_text
from catalode.schema.collection import Collection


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
        return _parsed(self.definition, self.where)

    @classmethod
    def read(cls, path: str | Path) -> "Bundle":
        """A collection's folder, or a TOML file. Beside `collection.toml`, the folder counts."""
        path = Path(path)
        if path.is_dir():
            path /= "collection.toml"
        if path.name != "collection.toml":
            return cls(read_text(path), where=str(path))
        _refuse_links(path.parent)
        return cls._read_folder(path)

    @classmethod
    def _read_folder(cls, path: Path) -> "Bundle":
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


_parsed = lru_cache(maxsize=32)(Collection.from_toml)


def _refuse_links(folder: Path) -> None:
    """A colleague's folder must not bring a file from elsewhere on this machine into the store."""
    parts = [folder / name for name in ("collection.toml", "views.sql", "seed.csv", "mappings")]
    for part in (*parts, *folder.glob("mappings/*.toml")):
        if part.is_symlink() or not part.resolve().is_relative_to(folder.resolve()):
            raise CatalodeError(
                f"{part} is a link, and a definition reads nothing through one. "
                "Put a copy of the file in its place."
            )


def built_in_names() -> list[str]:
    return sorted(path.parent.name for path in BUILT_IN.glob("*/collection.toml"))


def built_in(name: str) -> Bundle:
    if name not in built_in_names():
        raise unknown("collection", name, built_in_names())
    return Bundle._read_folder(BUILT_IN / name / "collection.toml")  # An installer may use links.
