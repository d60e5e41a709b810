"""An environment as a folder that a Hugging Face Docker Space can build, with its OpenEnv manifest."""

import json
import shutil
from importlib.metadata import requires
from pathlib import Path
from typing import Any

import jinja2

import reviewlab
from reviewlab.core.errors import ReviewlabError
from reviewlab.envs.environment import EnvironmentClass
from reviewlab.runtime.atomic import write_atomically

MANIFEST = "openenv.yaml"

_EXTRAS = ("extra == 'server'", "extra == 'openenv'")


def render_manifest(kind: EnvironmentClass, tasks: Path | None = None) -> str:
    """Renders the OpenEnv manifest, which lists each task's public metadata and no answer."""
    return _load_templates().get_template(f"{MANIFEST}.jinja").render(_build_context(kind, tasks))


def write_space(kind: EnvironmentClass, folder: Path, tasks: Path | None = None) -> None:
    """Writes the Space's folder, with its own copy of reviewlab and of `tasks`."""
    source = Path(reviewlab.__file__).parent
    if folder.resolve().is_relative_to(source.resolve()):
        raise ReviewlabError(f"{folder} is inside reviewlab's own code", "Give another folder.")
    if present := sorted(path.name for path in folder.glob("*") if not path.name.startswith(".")):
        raise ReviewlabError(f"{folder} already holds {present[0]}", "Give a new or empty folder.")
    if kind.load_tasks(tasks).has_repository_tasks:
        remedy = "Run reviewlab serve on a machine that has them."
        raise ReviewlabError("a Space would lack the clones and the test environments of repository tasks", remedy)
    facts, templates = _build_context(kind, tasks), _load_templates()
    files = {
        name.removesuffix(".jinja"): templates.get_template(name).render(facts) for name in templates.list_templates()
    }
    shutil.copytree(source, folder / source.name, ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in files.items():
        write_atomically(folder / name, text.encode())
    if tasks:
        shutil.copyfile(tasks, folder / "server" / facts["task_file"])


def _build_context(kind: EnvironmentClass, tasks: Path | None) -> dict[str, Any]:
    loaded = kind.load_tasks(tasks)
    listed = [requirement.partition(";") for requirement in requires("reviewlab") or ()]
    return {
        "kind": kind,
        "client": f"{kind.name.title()}Env",
        "port": 8000,  # where OpenEnv's clients expect a container to listen
        "version": reviewlab.__version__,
        "tasks": sorted((task.model_dump() for task in loaded.facts()), key=lambda task: task["id"]),
        "counts": {split: len(loaded.in_split(split)) for split in loaded.splits},
        "task_file": tasks and "tasks.jsonl" + (".gz" if tasks.suffix == ".gz" else ""),
        "dependencies": sorted({package for package, _, marker in listed if marker.strip() in ("", *_EXTRAS)}),
    }


def _load_templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    # JSON is valid as YAML, and a string of it as TOML and Python.
    templates.filters["json"] = json.dumps
    return templates
