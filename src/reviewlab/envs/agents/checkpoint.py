"""Q-learning checkpoints: a Q-table and its learning curve, as a JSON file."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from reviewlab.core.errors import ReviewlabError, check_format_version
from reviewlab.core.text import decode
from reviewlab.core.usage import Usage
from reviewlab.envs.agents.qlearning import QEntry, QTable, StateKey
from reviewlab.envs.registry import load_environment
from reviewlab.runtime.folders import data_folder
from reviewlab.runtime.outputs import check_writable, write_output
from reviewlab.runtime.progress import log

SCHEMA = 1

_MAX_BYTES = 20_000_000
_REMEDY = "Create one with `reviewlab env train` and the same --env."
_RESUME_ALIKE = "Resume it in the same way, or train it again."


class CurvePoint(BaseModel):
    """The means of the round of training that ended at `episodes`, exploration included."""

    episodes: int
    reward: FiniteFloat
    solve_rate: FiniteFloat
    exploration: FiniteFloat


class _CheckpointFile(BaseModel):
    format: Literal[1] = Field(alias="schema")
    environment: str
    version: str
    judge: str | None = None
    judge_usage: Usage = Usage()
    repo: bool = False
    seed: int
    episodes: int
    curve: list[CurvePoint]
    table: dict[StateKey, dict[str, QEntry]]


@dataclass
class Checkpoint:
    """The state of a training run. `version` is the environment's, since other rewards give other values.

    So does another `judge`.
    """

    environment: str
    version: str
    seed: int
    table: QTable = field(default_factory=QTable)
    curve: list[CurvePoint] = field(default_factory=list)
    judge: str | None = None
    judge_usage: Usage = field(default_factory=Usage)
    repo: bool = False  # whether its tasks showed their whole trees

    @property
    def episodes(self) -> int:
        return self.curve[-1].episodes if self.curve else 0

    def save(self, path: Path) -> None:
        fields = vars(self) | {"schema": SCHEMA, "episodes": self.episodes, "table": self.table.rows}
        unused = set() if self.judge else {"judge", "judge_usage"}
        unused |= set() if self.repo else {"repo"}
        text = _CheckpointFile.model_validate(fields).model_dump_json(indent=1, by_alias=True, exclude=unused)
        write_output(path, text.encode() + b"\n")


def default_checkpoint(environment: str) -> Path:
    return data_folder() / "checkpoints" / f"{environment}.json"


def read_checkpoint(path: Path) -> Checkpoint:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES)
        stored = _CheckpointFile.model_validate_json(decode(data))
    except OSError as error:
        raise ReviewlabError(f"cannot read the checkpoint {path}: {error.strerror}", _REMEDY) from error
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        if first["loc"] == ("schema",) and isinstance(first["input"], int):
            check_format_version(first["input"], SCHEMA, path)
        why = ": ".join(filter(None, [".".join(map(str, first["loc"]))[:80], first["msg"]]))
        raise ReviewlabError(f"{path} is not a checkpoint that this reviewlab reads ({why})", _REMEDY) from error
    rows = {state: row for state, row in stored.table.items() if row}
    setup = stored.judge, stored.judge_usage, stored.repo
    return Checkpoint(stored.environment, stored.version, stored.seed, QTable(rows), stored.curve, *setup)


def read_checkpoint_for(environment: str, path: Path, *, to_train: bool = False) -> Checkpoint:
    """Reads a checkpoint of `environment`. Any of this major version can play, but training needs the same rewards."""
    checkpoint, version = read_checkpoint(path), load_environment(environment).version
    if checkpoint.environment != environment:
        cause = f"{path} was trained in the {checkpoint.environment:.40} environment"
        raise ReviewlabError(cause, f"Use it with --env {checkpoint.environment:.40}.")
    if checkpoint.version != version:
        cause = f"{path} was trained on version {checkpoint.version:.40} of the rewards, and they are now at {version}"
        if to_train or checkpoint.version.partition(".")[0] != version.partition(".")[0]:
            raise ReviewlabError(cause, "Train it again.")
        log(f"{cause}. It is scored by the new ones.")
    return checkpoint


def open_checkpoint(
    environment: str, path: Path, seed: int, *, resume: bool, judge: str | None = None, repo: bool = False
) -> Checkpoint:
    """Returns the checkpoint to train. A new one may replace no file but a checkpoint of the same environment."""
    check_writable(path)
    if resume:
        if (checkpoint := read_checkpoint_for(environment, path, to_train=True)).judge != judge:
            flag = f"--judge {checkpoint.judge:.80}" if checkpoint.judge else "no --judge"
            raise ReviewlabError(f"{path} was trained with {flag}", _RESUME_ALIKE)
        if checkpoint.repo != repo:
            flag = "--repo" if checkpoint.repo else "no --repo"
            raise ReviewlabError(f"{path} was trained with {flag}", _RESUME_ALIKE)
        return checkpoint
    if path.exists() and path.stat().st_size:
        try:
            if read_checkpoint(path).environment != environment:
                raise ReviewlabError(f"{path} was trained in another environment")
        except ReviewlabError as error:
            raise ReviewlabError(error.cause, "Training would replace it. Remove it, or name another file.") from error
    return Checkpoint(environment, load_environment(environment).version, seed, judge=judge, repo=repo)


def back_up_if_longer(path: Path, episodes: int) -> Path | None:
    """Copies the checkpoint at `path` aside if it was trained for more than `episodes`, and returns the copy's path."""
    if not (path.exists() and path.stat().st_size) or (trained := read_checkpoint(path).episodes) <= episodes:
        return None
    write_output(backup := path.with_name(f"{path.name}.{trained}.bak"), path.read_bytes())
    return backup
