"""`reviewlab cases validate` and `cases split`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewlab.cli.cases.flags import make_task_runner, resumable, task_flags, workers_option
from reviewlab.cli.options import FILE
from reviewlab.cli.output import log, print_error, show
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.text import count

if TYPE_CHECKING:
    from reviewlab.evals.tasks.splitting import SplitBy

_file = click.argument("file", type=click.Path(path_type=Path))


@click.command("validate", short_help="Check a file of cases or debugging tasks.")
@_file
@click.option("--run", is_flag=True, help="Also run each repository task's tests, with and without its solution.")
@task_flags
@workers_option
def validate_command(file: Path, run: bool, workers: int | None, **given: Any) -> None:
    """Check every line of FILE, and name each task that could not be played.

    A small task's solution must pass its tests, and its buggy code must fail one. A repository task's clone and commit
    must be here, and its patches must apply.
    """
    from reviewlab.core.case import DebugTask, RepositoryTask
    from reviewlab.envs.debug.checking import find_faults
    from reviewlab.evals.cases.files import read_either
    from reviewlab.evals.tasks.checking import find_unfit, run_solutions

    small, whole, cases = [], [], 0
    for item, _ in read_either(file):
        if isinstance(item, DebugTask):
            small.append(item)
        elif isinstance(item, RepositoryTask):
            whole.append(item)
        else:
            cases += 1
    if not (cases or small or whole):
        raise ReviewlabError(f"{file} holds no case and no task")
    runner = make_task_runner(given, file)
    faults = find_faults(small, no_sandbox=runner.no_sandbox) | dict(find_unfit(whole, runner))
    if run:
        with resumable():
            faults |= run_solutions([task for task in whole if task.id not in faults], runner, workers)
    for error in faults.values():
        print_error(error.cause)
    if faults:
        remedy = " ".join(dict.fromkeys(filter(None, (error.remedy for error in faults.values()))))
        raise ReviewlabError(f"{len(faults):,} of {count(len(small) + len(whole), 'task')} cannot be played", remedy)
    kinds = {"case": cases, "small task": len(small), "repository task": len(whole)}
    show(f"{file} is valid: {', '.join(count(number, kind) for kind, number in kinds.items() if number)}.\n")
    if whole and not run:
        log("No repository's tests were run. Add --run for that.")


@click.command("split", short_help="Split repository tasks into train and test.")
@_file
@click.option("--by", type=click.Choice(["file", "repository"]), help="[default: repository if there are several]")
@click.option("-o", "--output", required=True, type=FILE, metavar="FILE", help="A new file, or FILE itself.")
def split_command(file: Path, by: "SplitBy | None", output: Path) -> None:
    """Give the repository tasks in FILE new splits, as after joining files. Its other lines are kept as they are."""
    from reviewlab.core.case import RepositoryTask
    from reviewlab.evals.cases.files import read_either
    from reviewlab.evals.tasks.splitting import split_tasks
    from reviewlab.runtime.jsonl import write_objects

    if output.is_file() and output.stat().st_size and output.resolve() != file.resolve():
        raise ReviewlabError(f"{output} exists, and would be replaced", "Remove it, or name another file.")
    lines = list(read_either(file))
    if not (tasks := [item for item, _ in lines if isinstance(item, RepositoryTask)]):
        raise ReviewlabError(f"{file} holds no repository task", "Cases and small tasks are split as they are read.")
    splits = {task.id: {"split": task.split} for task in split_tasks(tasks, by)}
    write_objects(output, (record | splits.get(item.id, {}) for item, record in lines))
    sizes = Counter(each["split"] for each in splits.values())
    log(f"Wrote {output}: {sizes['train']:,} train and {sizes['test']:,} test.")
    if not sizes["test"]:
        log("One repository, or the files that their solutions share, connect all the tasks.")
