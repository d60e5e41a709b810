"""Writes the bundled task file anew, and prints what is in it."""

from collections import Counter

from reviewlab.envs.debug.making.bundle import make_tasks, read_programs
from reviewlab.envs.debug.tasks import BUNDLED_FILE
from reviewlab.evals.cases.files import write_tasks

if __name__ == "__main__":
    programs = read_programs()
    tasks = [task for program in programs for task in make_tasks(program)]
    print(f"{write_tasks(BUNDLED_FILE, tasks)} tasks from {len(programs)} programs")
    for (kind, split), number in sorted(Counter((task.bug_kind, task.split) for task in tasks).items()):
        print(f"{number:5} {kind}, {split}")
