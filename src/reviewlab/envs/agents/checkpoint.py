"""A learner's table and learning curve, as a JSON file."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt, ValidationError

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import decode
from reviewlab.envs.agents.agent import State
from reviewlab.envs.agents.qlearning import QEntry, QTable
from reviewlab.envs.registry import environment_kind
from reviewlab.runtime.folders import data_folder
from reviewlab.runtime.outputs import check_writable, write_output

SCHEMA = 1

_MAX_BYTES = 20_000_000
_BETWEEN_FEATURES = " / "
_TRAIN_ONE = "Make one with `reviewlab env train`, and the same --env."


class CurvePoint(BaseModel):
    """The means of the round of training that ended at `episodes`, exploration included."""

    episodes: int
    reward: FiniteFloat
    solve_rate: FiniteFloat
    exploration: FiniteFloat


class _StoredCell(BaseModel):
    value: FiniteFloat
    visits: PositiveInt
    rewards: FiniteFloat
    led_to: dict[str, PositiveInt]


class _Stored(BaseModel):
    format: Literal[1] = Field(alias="schema")
    environment: str
    version: str
    seed: int
    episodes: int
    curve: list[CurvePoint]
    table: dict[str, dict[str, _StoredCell]]


@dataclass
class Checkpoint:
    """`version` is the environment's: values that were learned from other rewards mean nothing."""

    environment: str
    version: str
    seed: int
    table: QTable = field(default_factory=QTable)
    curve: list[CurvePoint] = field(default_factory=list)

    @property
    def episodes(self) -> int:
        return self.curve[-1].episodes if self.curve else 0

    def save(self, path: Path) -> None:
        table = {_name(state): {macro: _stored(row[macro]) for macro in row} for state, row in self.table.rows.items()}
        about = {"environment": self.environment, "version": self.version, "seed": self.seed}
        stored = _Stored.model_validate(
            {"schema": SCHEMA, **about, "episodes": self.episodes, "curve": self.curve, "table": table}
        )
        write_output(path, stored.model_dump_json(indent=1, by_alias=True).encode() + b"\n")


def default_checkpoint(environment: str) -> Path:
    return data_folder() / "checkpoints" / f"{environment}.json"


def read_checkpoint(path: Path) -> Checkpoint:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES)
        stored = _Stored.model_validate_json(decode(data))
    except OSError as error:
        raise ReviewlabError(f"cannot read the checkpoint {path}: {error.strerror}", _TRAIN_ONE) from error
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        if first["loc"] == ("schema",) and isinstance(first["input"], int) and first["input"] > SCHEMA:
            cause = f"{path} is a checkpoint of schema {first['input']}, and this reviewlab reads {SCHEMA}"
            raise ReviewlabError(cause, "Upgrade reviewlab.") from error
        why = ": ".join(filter(None, [".".join(map(str, first["loc"]))[:80], first["msg"]]))
        raise ReviewlabError(f"{path} is not a checkpoint that this reviewlab reads ({why})", _TRAIN_ONE) from error
    rows = {_state(name): {macro: _cell(row[macro]) for macro in row} for name, row in stored.table.items() if row}
    return Checkpoint(stored.environment, stored.version, stored.seed, QTable(rows), stored.curve)


def read_checkpoint_for(environment: str, path: Path) -> Checkpoint:
    checkpoint, version = read_checkpoint(path), environment_kind(environment).version
    if checkpoint.environment != environment:
        cause = f"{path} was trained in the {checkpoint.environment:.40} environment"
        raise ReviewlabError(cause, f"Use it with --env {checkpoint.environment:.40}.")
    if checkpoint.version != version:
        cause = f"{path} was trained on version {checkpoint.version:.40} of the rewards, and they are now at {version}"
        raise ReviewlabError(cause, "Train it again.")
    return checkpoint


def open_checkpoint(environment: str, path: Path, seed: int, *, resume: bool) -> Checkpoint:
    """One to train. A file that is in the way is replaced only if it is a checkpoint too."""
    check_writable(path)
    if resume:
        return read_checkpoint_for(environment, path)
    if path.exists() and path.stat().st_size:
        try:
            if read_checkpoint(path).environment != environment:
                raise ReviewlabError(f"{path} was trained in another environment")
        except ReviewlabError as error:
            raise ReviewlabError(error.cause, "Training would replace it. Remove it, or name another file.") from error
    return Checkpoint(environment, environment_kind(environment).version, seed)


def _name(state: State) -> str:
    return _BETWEEN_FEATURES.join(state)


def _state(name: str) -> State:
    return tuple(name.split(_BETWEEN_FEATURES))


def _stored(entry: QEntry) -> _StoredCell:
    led_to = {_name(state): times for state, times in entry.led_to.items()}
    return _StoredCell(value=entry.value, visits=entry.visits, rewards=entry.rewards, led_to=led_to)


def _cell(stored: _StoredCell) -> QEntry:
    led_to = Counter({_state(name): times for name, times in stored.led_to.items()})
    return QEntry(stored.value, stored.visits, stored.rewards, led_to)
