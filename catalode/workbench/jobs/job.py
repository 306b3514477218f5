"""A job, as it is kept in a folder of its own among the store's models."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from catalode.util.progress import Step

State = Literal["waiting", "running", "done", "failed", "cancelled"]
_FILE = "job.json"


@dataclass
class Job:
    folder: Path
    kind: str
    """One of `worker.KINDS`."""
    subject: str
    """The task that it trains on, or the campaign or the model's version that it uses."""
    title: str
    who: str
    time: float
    arguments: dict[str, Any]
    writes: str | None = None
    """The name of what it makes beside the models, which no two jobs may make at once."""
    state: State = "waiting"
    message: str = ""
    """What came of it, or why nothing did."""
    notes: list[str] = field(default_factory=list)
    step: Step | None = None

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(folder, **json.loads((folder / _FILE).read_text(encoding="utf-8")))

    def save(self) -> None:
        content = {name: it for name, it in asdict(self).items() if name not in ("folder", "step")}
        draft = self.folder / "job.draft"
        draft.write_text(json.dumps(content), encoding="utf-8")
        draft.replace(self.folder / _FILE)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def active(self) -> bool:
        return self.state in ("waiting", "running")

    @property
    def unsettled(self) -> bool:
        """Whether a page has still to tell of it."""
        return self.active or self.state == "failed"
