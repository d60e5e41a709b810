"""Running a test command in a scratch copy."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from reviewlab.builds.registry import BUILD_SYSTEMS, detect
from reviewlab.builds.reports import ReportSet, read_new_xml, stat_xml_files
from reviewlab.builds.results import CodeKind, CoverageUnknown, FileCoverage, RunStatus, TestRun, list_containers
from reviewlab.builds.system import BuildSystem, Launch, TestRequest, to_argv
from reviewlab.builds.toolchains import find_toolchain
from reviewlab.sandbox.job import RunResult, Termination
from reviewlab.sandbox.options import SandboxOptions
from reviewlab.sandbox.runner import Sandbox
from reviewlab.sandbox.scratch import Scratch

_TAIL_CHARACTERS = 8000
_MAX_CRASHES = 10
_REPORTING_VARIABLES = ("PYTEST_PLUGINS", "REVIEWLAB_PYTEST", "REVIEWLAB_UNITTEST", "NODE_OPTIONS", "MAVEN_ARGS")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def run_tests(
    sandbox: Sandbox,
    scratch: Scratch,
    command: str,
    only: Sequence[str] | None = None,
    *,
    env: Mapping[str, str] | None = None,
    own_dependencies: bool = False,
    cover: Collection[str] = (),
    per_test: bool = False,
    stop_early: bool = False,
    terse: bool = False,
) -> TestRun:
    """Runs every test, or `only` those with these ids or in these files. The caller has filled `scratch.project`."""
    argv, files = to_argv(command), scratch.project.files()
    named, systems = _list_systems(argv, files)
    for system in systems:
        system.remove_reports(scratch)
    request = TestRequest(sandbox, scratch, argv, files, only, own_dependencies, cover, per_test, stop_early, terse)
    stamps = {} if named else stat_xml_files(scratch.project)
    seconds, exit_code = 0.0, 0
    for _ in range(1 + _MAX_CRASHES):
        launch = _prepare(systems, request, shows_program=not named)
        variables = {**launch.env, **(env or {})}
        run = sandbox.run(scratch, launch.argv, env=variables, read_only=launch.read_only, tools=launch.tools)
        seconds, exit_code = seconds + run.seconds, exit_code or run.exit_code or 0
        output, reports = _COLOUR.sub("", run.output), ReportSet()
        for system in systems:
            system.read_results(request, output, reports)
        # A test that crashes takes the later ones with it, so they get another attempt without it.
        has_time = run.ending is Termination.EXITED and seconds < sandbox.options.timeout_seconds
        if stop_early or not has_time or reports.crashed.issubset(request.skip):
            break
        request = replace(request, skip=reports.crashed)
    run = replace(run, seconds=seconds, exit_code=None if run.exit_code is None else exit_code)

    if not (named or reports.reports_read or reports.refusals or reports.load_errors):
        reports = read_new_xml(scratch.project, stamps, files)
    uncompiled = next(filter(None, (system.failed_to_compile(run.output) for system in systems)), None)
    if reports.load_errors:
        is_in_tests = all(any(system.is_test(error.path) for system in systems) for error in reports.load_errors)
        uncompiled = CodeKind.TEST if is_in_tests else CodeKind.MAIN
    status, problem = _decide_status(run, reports, uncompiled, sandbox.options)
    root = f"{scratch.project.path}/"  # means nothing to a reader, and differs at each run
    chosen = _list_selected(only or ())
    named_files = set(only or ())
    results = {
        id_: replace(result, message=result.message.replace(root, ""), output=result.output.replace(root, ""))
        for id_, result in reports.results.items()
        if only is None or id_ in chosen or result.file in named_files
    }
    output = output.replace(root, "")
    errors = dict.fromkeys(reports.load_errors)
    errors |= dict.fromkeys(error for system in systems if uncompiled for error in system.load_errors(output))
    tail = output[-_TAIL_CHARACTERS:]
    coverage = _read_coverage(systems, request) if cover and run.ending is Termination.EXITED else (None, "")
    return TestRun(status, results, problem, uncompiled, tail, run.seconds, tuple(errors), run.exit_code, *coverage)


def run_command(sandbox: Sandbox, scratch: Scratch, test_command: str, command: str) -> RunResult:
    """Runs any shell command with the programs, dependencies and imports that the test command would have."""
    argv, files = to_argv(test_command), scratch.project.files()
    named, systems = _list_systems(argv, files)
    launch = _prepare(systems, TestRequest(sandbox, scratch, argv, files, None), shows_program=not named)
    # The scripts that stand in for programs would turn their output into reports.
    tools = [folder for folder in launch.tools if not folder.is_relative_to(scratch.home.path)]
    env = {name: value for name, value in launch.env.items() if name not in _REPORTING_VARIABLES}
    return sandbox.run(scratch, ["/bin/sh", "-c", command], env=env, read_only=launch.read_only, tools=tools)


def _list_systems(argv: Sequence[str], files: Collection[str]) -> tuple[bool, list[BuildSystem]]:
    """Whether the command starts a system directly, and the systems that it may start."""
    named = [system for system in BUILD_SYSTEMS.values() if system.recognises(argv)]
    return bool(named), named or list(dict.fromkeys([*detect(files), BUILD_SYSTEMS["pytest"]]))


def _prepare(systems: Sequence[BuildSystem], request: TestRequest, *, shows_program: bool) -> Launch:
    """Prepares the command for each of the systems, since a script may start any of them."""
    own = find_toolchain(request.argv[0], request) if shows_program else None
    launch = Launch(request.argv, {}, own.read_only, [own.program.parent]) if own else Launch(request.argv, {})
    for system in systems:
        more = system.prepare(replace(request, argv=launch.argv))
        read_only, tools = [*launch.read_only, *more.read_only], [*more.tools, *launch.tools]
        launch = Launch(more.argv, {**launch.env, **more.env}, read_only, tools)
    # A script that stands in for a program comes before any folder that may hold the real one.
    home = request.scratch.home.path
    return replace(launch, tools=sorted(launch.tools, key=lambda folder: not folder.is_relative_to(home)))


def _read_coverage(systems: Sequence[BuildSystem], request: TestRequest) -> tuple[dict[str, FileCoverage] | None, str]:
    """What the systems measured, and why one of them could not."""
    measured: dict[str, FileCoverage] = {}
    problem = ""
    for system in systems:
        try:
            measured |= system.read_coverage(request) or {}
        except CoverageUnknown as error:
            problem = problem or str(error)
    return measured or None, problem


def _list_selected(only: Sequence[str]) -> set[str]:
    """The selected tests, and the folders, files and classes around them, under whose ids a load error is reported."""
    return {*only, *(container for choice in only for container in list_containers(choice))}


def _decide_status(
    run: RunResult, reports: ReportSet, uncompiled: CodeKind | None, options: SandboxOptions
) -> tuple[RunStatus, str]:
    if run.ending is not Termination.EXITED:
        limit = {
            Termination.TIMEOUT: f"{options.timeout_seconds:g} seconds",
            Termination.MEMORY_LIMIT: f"{options.memory_mb} MB of memory",
            Termination.PROCESS_LIMIT: f"{options.processes} processes and threads",
            Termination.DISK_LIMIT: f"{options.disk_mb} MB of disk",
            Termination.OUTPUT_LIMIT: f"{options.output_mb} MB of output",
        }[run.ending]
        return RunStatus(run.ending.value), f"The tests were stopped at the limit of {limit}"
    problems = [*([f"The {uncompiled} code did not compile"] if uncompiled else []), *reports.refusals]
    if not reports.reports_read:
        return RunStatus.NO_REPORT, problems[0] if problems else "The test command gave no test results"
    return (RunStatus.PARTIAL, problems[0]) if problems else (RunStatus.COMPLETED, "")
