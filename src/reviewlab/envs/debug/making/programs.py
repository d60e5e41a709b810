"""The working programs that tasks are made from."""

import ast
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Program:
    """`name` is its entry point. `calls` has each test's arguments, and `code` supplies the answers."""

    name: str
    split: str
    description: str
    code: str
    calls: list[list[Any]]


def read_programs() -> list[Program]:
    paths = sorted(Path(__file__).with_name("sources").glob("*.toml"))
    tables = [each for path in paths for each in tomllib.loads(path.read_text(encoding="utf-8")).items()]
    return [_program(name, table) for name, table in tables]


def _program(name: str, table: dict[str, str]) -> Program:
    calls = [ast.literal_eval(f"[{line}]") for line in table["calls"].splitlines()]
    return Program(name, table["split"], " ".join(table["description"].split()), table["code"], calls)
