"""A model's versions: numbered folders of safetensors and JSON, and a pointer to the live one."""

import json
import os
import shutil
from pathlib import Path

from filelock import FileLock

from models.artifact import Artifact

WEIGHTS, CARD = "weights.safetensors", "card.json"
KEPT = 5


def read_artifact(folder: Path) -> Artifact:
    return Artifact((folder / WEIGHTS).read_bytes(), json.loads((folder / CARD).read_bytes()))


def write_artifact(folder: Path, artifact: Artifact) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    _write(folder / WEIGHTS, artifact.weights)
    _write(folder / CARD, json.dumps(artifact.card, indent=1).encode() + b"\n")


class Versions:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def current(self) -> int | None:
        """The live version's number. Cheap enough to ask before every answer."""
        pointer = self.folder / "current"
        return int(pointer.read_text()) if pointer.exists() else None

    def load(self, number: int) -> Artifact:
        return read_artifact(self.folder / str(number))

    def publish(self, artifact: Artifact) -> int:
        """Store a version whole, then switch to it: a crash leaves the last one live."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / "lock", mode=0o600):
            stored = sorted(int(p.name) for p in self.folder.iterdir() if p.name.isdigit())
            number = max(stored, default=0) + 1
            write_artifact(self.folder / str(number), artifact)
            _write(self.folder / "next", str(number).encode())
            (self.folder / "next").replace(self.folder / "current")
            for old in stored[: 1 - KEPT]:
                shutil.rmtree(self.folder / str(old))
        return number


def _write(path: Path, content: bytes) -> None:
    path.touch(mode=0o600)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
