"""The workflows for GitHub Actions. The review's template ends after the checkout, and gets its other steps here."""

import shlex
from collections.abc import Iterator
from importlib.resources import files
from textwrap import indent

from reviewlab.integrations.install.additions import NAME, Addition, OwnFile
from reviewlab.integrations.install.pending import PendingFile
from reviewlab.integrations.install.setup import Setup
from reviewlab.integrations.install.yaml_edits import format_scalar

_FOLDER = ".github/workflows"
_RUNS_CODE = "if: github.event_name == 'pull_request' || github.event_name == 'merge_group'"
_GOES_ON = "continue-on-error: true # the check has the verdict, and can turn green later"
_SANDBOX = f"""\
- name: Set up the sandbox # Ubuntu 24.04 lacks bubblewrap, and AppArmor keeps user namespaces from it
  {_RUNS_CODE}
  run: |
    sudo apt-get -qq update && sudo apt-get -qq install bubblewrap
    bwrap --unshare-all --ro-bind / / true || sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
"""


def lay_out_github(setup: Setup) -> list[Addition]:
    steps = [*_prepare_tests(setup), *(_use_action(setup) if setup.source.action else _use_pip(setup))]
    review, relay = ((files(__package__) / f"templates/review{end}.yml").read_text() for end in ("", "-forks"))
    # The usual name may belong to a workflow that has nothing to do with reviewlab.
    taken = PendingFile(setup.root, f"{_FOLDER}/review.yml", {}).text
    name = f"{_FOLDER}/{'review' if taken is None or NAME in taken else NAME}"
    return [OwnFile(f"{name}.yml", review + indent("".join(steps), " " * 6)), OwnFile(f"{name}-forks.yml", relay)]


def _prepare_tests(setup: Setup) -> Iterator[str]:
    if setup.setup_command:
        script = indent(f"python3 -I -m venv .venv && source .venv/bin/activate\n{setup.setup_command.strip()}", "    ")
        yield f"- name: Install what the tests need\n  {_RUNS_CODE}\n  run: |\n{script}\n"


def _use_action(setup: Setup) -> Iterator[str]:
    if setup.test_command:
        yield "# For the tests, this installs bubblewrap and lifts AppArmor's limit on user namespaces.\n"
    yield f"- uses: {setup.source.action}\n  {_GOES_ON}\n"
    yield "  env:\n" * bool(setup.vendors) + _pass_keys(setup) + "  with:\n" * bool(setup.inputs)
    yield from (f"    {name}: {format_scalar(value)}\n" for name, value in setup.inputs.items())


def _use_pip(setup: Setup) -> Iterator[str]:
    """Installs away from the workspace, so that no file of the pull request is imported, and with no secret."""
    if setup.test_command:
        yield _SANDBOX
    yield f"""\
- name: Install reviewlab
  working-directory: ${{{{ runner.temp }}}}
  run: |
    python3 -I -m venv reviewlab
    reviewlab/bin/pip install --quiet "{setup.source.requirement}"
- name: Review
  {_GOES_ON}
  env:
    GITHUB_TOKEN: ${{{{ github.token }}}}
{_pass_keys(setup)}  run: |
"""
    yield indent(f'"$RUNNER_TEMP/reviewlab/bin/reviewlab" {shlex.join(["bot", *setup.flags])}\n', "    ")


def _pass_keys(setup: Setup) -> str:
    """The `env` lines of the review's step, which alone gets a key. An address that is not set is the vendor's."""
    return "".join(
        f"    {name}: ${{{{ {store}.{name} }}}}\n"
        for vendor in setup.vendors
        for store, name in (("secrets", vendor.key_variable), ("vars", vendor.url_variable))
    )
