"""JSON Lines input, checked whole before any work starts."""

from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from models.errors import PatchhoundError

Text = Annotated[str, BeforeValidator(lambda text: "" if text is None else text)]
Line = TypeVar("Line", bound=BaseModel)


def read_lines(path: Path, shape: type[Line]) -> list[Line]:
    lines = []
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                lines.append(shape.model_validate_json(line))
        except ValidationError as error:
            fault = error.errors()[0]
            field = f"{fault['loc'][0]}: " if fault["loc"] else ""
            raise PatchhoundError(f"{path}, line {number}: {field}{fault['msg']}.") from None
    return lines
