"""`reviewlab env package`."""

from pathlib import Path
from typing import Any

import click

from reviewlab.cli.env.flags import take_environment
from reviewlab.cli.options import EXISTING_FILE, FOLDER
from reviewlab.cli.output import log
from reviewlab.envs.registry import ENVIRONMENTS, environment_kind


@click.command("package", short_help="Write a folder that is ready for a Hugging Face Docker Space.")
@click.argument("folder", type=FOLDER)
@click.option("--env", type=click.Choice(ENVIRONMENTS), help="The environment.  [default: review]")
@click.option("--cases", type=EXISTING_FILE, help="Package these cases, not the bundled ones.")
@click.option("--debug-tasks", type=EXISTING_FILE, help="Package these debugging tasks, not the bundled ones.")
@click.option("--manifest-only", is_flag=True, help="Write openenv.yaml alone, over an earlier one.")
def command(folder: Path, manifest_only: bool, **params: Any) -> None:
    """Write an environment to FOLDER with its OpenEnv manifest, client, server and Dockerfile."""
    from reviewlab.envs.adapters.space import MANIFEST, render_manifest, write_space
    from reviewlab.runtime.outputs import check_output, write_output

    name, tasks = take_environment(params)
    if manifest_only:
        check_output(folder / MANIFEST, "env package")
        write_output(folder / MANIFEST, render_manifest(environment_kind(name), tasks).encode())
        log(f"Wrote {folder / MANIFEST}")
        return
    write_space(environment_kind(name), folder, tasks)
    log(f"Wrote the {name} environment to {folder}. It holds the tasks' answers, which a public Space would show.")
    log(f"Publish it to a Docker Space with: hf upload OWNER/SPACE {folder} . --repo-type space")
