"""`reviewlab serve`."""

import gc
from typing import Any

import click

from reviewlab.cli.options import (
    EXISTING_FILE,
    EXISTING_FOLDER,
    POSITIVE,
    Names,
    clones_option,
    config_option,
    judge_option,
    since_option,
    task_tests_option,
)
from reviewlab.cli.panel_flags import panel_flags, take_panel_options
from reviewlab.envs.registry import ENVIRONMENTS
from reviewlab.runtime.extras import require_extra
from reviewlab.server.options import TOKEN_VARIABLE, ServerOptions

_SECONDS = click.FloatRange(0, 10**8, min_open=True)


@click.command(
    "serve", short_help="Serve the web UI, its API and the environments.", context_settings={"show_default": True}
)
@click.option("--host", default=ServerOptions.host, help="Any address but loopback needs a token or --public.")
@click.option("--port", type=click.IntRange(0, 65535), default=ServerOptions.port, help="0 takes any free port.")
@click.option("--token", envvar=TOKEN_VARIABLE, help=f"The token that clients must send. Safer in {TOKEN_VARIABLE}.")
@click.option("--public", is_flag=True, help="A demonstration for anyone: no models and no stored results.")
@click.option("--allow-host", "allowed_hosts", multiple=True, metavar="NAME", help="A host name to accept.")
@click.option("--allow-origin", "allowed_origins", multiple=True, metavar="URL", help="Another site that may call it.")
@click.option("--cases", type=EXISTING_FILE, help="A case file to use as the review tasks.")
@clones_option
@task_tests_option
@since_option
@click.option("--debug-tasks", type=EXISTING_FILE, help="A file of small or repository tasks to debug.")
@click.option("--no-sandbox", is_flag=True, help="Run agents' code with no isolation.")
@click.option("--only", type=click.Choice(ENVIRONMENTS), help="Serve just this environment, over OpenEnv, at /.")
@click.option("--results", type=EXISTING_FOLDER, help="Show the runs and checkpoints in this folder.")
@click.option("--max-sessions", type=POSITIVE, default=ServerOptions.max_sessions, help="Most episodes at once.")
@click.option("--idle-seconds", type=_SECONDS, default=ServerOptions.idle_seconds, help="End a session idle this long.")
@click.option("--max-uploads", type=POSITIVE, default=ServerOptions.max_uploads, help="Uploads kept at once.")
@click.option(
    "--upload-seconds", type=_SECONDS, default=ServerOptions.upload_seconds, help="Delete an upload after this long."
)
@click.option("--max-reviews", type=POSITIVE, default=ServerOptions.max_reviews, help="Reviews that run at once.")
@click.option("--with", "reviewers", type=Names(), default="builtin", help="The reviewers that callers may choose.")
@judge_option
@config_option
@panel_flags
def command(**params: Any) -> None:
    """Serve the web UI at /, the API under /api (described at /docs), and OpenEnv at /envs/review and /envs/debug.

    The limits on cost and tokens are for each review, and for the judge's calls on each episode.
    """
    models = take_panel_options(params)
    options = ServerOptions(**params, models=models)
    require_extra("openenv" if options.only else "server", "reviewlab serve")
    from reviewlab.server.app import serve

    gc.set_threshold(10_000)  # unlike the other commands, this one lives long
    serve(options)
