"""The checks of `reviewlab doctor`: the settings, the environment and the models."""

import os
import re
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from reviewlab.core.change import Change
from reviewlab.core.errors import ReviewlabError
from reviewlab.core.project import Project, TextTree, Tree
from reviewlab.core.prompt_files import REPLIES
from reviewlab.core.text import count
from reviewlab.engine.policy import EffectiveConfig, load_own_config
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.engine.reviewers.classifier.prompts import VERDICT, classify, list_hunks
from reviewlab.engine.reviewers.model.batch import Batch
from reviewlab.engine.reviewers.model.conversation import Conversation
from reviewlab.engine.reviewers.model.listing import Listing
from reviewlab.engine.reviewers.model.options import EFFORTS, is_classifier, resolve_model
from reviewlab.engine.reviewers.model.packing import FilePart
from reviewlab.engine.reviewers.model.pool import run_concurrently
from reviewlab.engine.reviewers.model.prompts import render
from reviewlab.engine.reviewers.registry import is_model
from reviewlab.git.bases import find_merge_base
from reviewlab.git.repository import NotARepository, Repository
from reviewlab.git.trees import WorkingTree
from reviewlab.llm.cancellation import Cancellation
from reviewlab.llm.endpoint.base import Endpoint
from reviewlab.llm.model import Request, Status
from reviewlab.llm.options import ModelOptions
from reviewlab.llm.registry import PROVIDERS, check_provider, load_provider, make_model
from reviewlab.llm.replies import FreeText, ReplySchema, parse_reply, strip_reasoning
from reviewlab.retrieval.index import nothing_excluded
from reviewlab.retrieval.lookups import CodeBrowser
from reviewlab.rules.registry import select_rules
from reviewlab.runtime.extras import require_extra
from reviewlab.runtime.folders import cache_folder
from reviewlab.sandbox.runner import open_sandbox
from reviewlab.settings import files
from reviewlab.settings.schema import Policy, Settings

_SMOKE_OUTPUT_TOKENS = 2000
OLDEST_GIT = (2, 25)
_BROKEN_SAMPLES = {"a.py": "def f(:", "A.java": "class A {", "a.js": "f((", "a.ts": "f((", "a.go": "func ("}


class Diagnosis(NamedTuple):
    """The result of one check."""

    status: Literal["ok", "warning", "error"]
    subject: str
    message: str


def check_models(settings: Settings) -> Iterator[Diagnosis]:
    """Checks which models are installed and logged in, calling none. Only a configured one can be an error."""
    for name, status in _query_providers(settings).items():
        if isinstance(status, ReviewlabError):
            yield Diagnosis("error", name, str(status))
        elif status.problem:
            yield Diagnosis("error" if _is_configured(name, settings) else "warning", name, status.problem)
        else:
            login = "logged in" if status.logged_in else "only a call can check its login (--smoke)"
            yield Diagnosis("ok", name, f"{' at '.join(filter(None, [status.version, status.location]))}; {login}")


def smoke_test(settings: Settings, panel: Sequence[str], timeout: float) -> Iterator[Diagnosis]:
    """One call to each model of `panel`, or else to each installed CLI and each model that has a table.

    It sends none of the user's code.
    """
    names = [name for name in dict.fromkeys(panel) if name.partition(":")[0] not in ("builtin", "sarif", REPLIES)]
    if not panel:
        statuses = _query_providers(settings).items()
        installed = [name for name, status in statuses if isinstance(status, Status) and status.installed]
        names = [name for name in installed if name in settings.models.named or not load_provider(name).needs_model]
        for name in PROVIDERS:
            is_called = any(called.startswith(f"{name}:") for called in names)
            if load_provider(name).needs_model and _is_configured(name, settings) and not is_called:
                yield Diagnosis("warning", name, f"not called, since it needs a model's name: add --with {name}:MODEL")
    if not names:
        remedy = "Install an agent CLI, or add --with anthropic:MODEL or openai:MODEL."
        yield Diagnosis("warning", "models", f"there is none to call. {remedy}")
    cancellation = Cancellation()
    calls = [partial(_call_model, name, settings, timeout, cancellation) for name in names]
    yield from run_concurrently(calls, cancellation)


def _query_providers(settings: Settings) -> dict[str, Status | ReviewlabError]:
    cancellation = Cancellation()

    def query(name: str) -> Status | ReviewlabError:
        try:
            return check_provider(resolve_model(name), settings.models.of(name), cancellation)
        except ReviewlabError as error:
            return error

    live = [provider for provider in PROVIDERS if load_provider(provider).is_live]
    names = [*live, *settings.models.named]
    statuses = run_concurrently([partial(query, name) for name in names], cancellation)
    return dict(zip(names, statuses, strict=True))


def _is_configured(name: str, settings: Settings) -> bool:
    if name in settings.models.named or settings.models.of(name) != ModelOptions():
        return True
    kind = load_provider(name)
    return issubclass(kind, Endpoint) and any(map(os.environ.get, (kind.vendor.url_variable, kind.vendor.key_variable)))


def _call_model(name: str, settings: Settings, timeout: float, cancellation: Cancellation) -> Diagnosis:
    """A review of a made-up change, so that the real prompt and schema are tried."""
    listing = Listing(Change.from_texts({"total.py": (None, "def total(prices):\n    return sum(prices)\n")}).files[0])
    batch, browser = Batch([FilePart(listing, listing.rows)]), CodeBrowser(TextTree({}), nothing_excluded)
    system = render("review_system", focus=())
    question = Conversation(system, batch, EFFORTS["standard"], sys.maxsize, browser, can_shrink=False).question
    prompt = question.prompt
    schema: ReplySchema[Any] | FreeText[Any] = question.shape
    if is_classifier(name):
        system, prompt, schema = classify(), list_hunks(listing)[0].prompt, VERDICT
    began = time.monotonic()
    try:
        options = settings.models.of(name) if is_model(name) else None
        request = Request(system, prompt, began + timeout, schema.schema, _SMOKE_OUTPUT_TOKENS)
        model = make_model(resolve_model(name), options, cancellation)
        if (reply := model.ask(request)).cut_short and not strip_reasoning(reply.text).strip():
            reply = model.ask(replace(request, max_output_tokens=model.reasoning_tokens))
    except ReviewlabError as error:
        return Diagnosis("error", name, str(error))
    answered = f"answered in {time.monotonic() - began:.1f} s"
    if problems := ["it was cut short"] if reply.cut_short else parse_reply(reply.text, schema).problems:
        return Diagnosis("error", name, f"{answered}, but not with a review: {problems[0]}. Choose another model.")
    return Diagnosis("ok", name, answered)


def run_checks(folder: Path, config: Path | None, smoke: Sequence[str] | None, timeout: float) -> Iterator[Diagnosis]:
    """Runs every check. `smoke` names the models to call: empty for all that are installed, None for none."""
    yield _run_check("git", lambda: _check_git(folder))
    settings = Settings()
    with ExitStack() as stack:
        repository = None
        try:
            repository = stack.enter_context(Repository.containing(folder))
        except ReviewlabError as error:
            yield Diagnosis("warning" if isinstance(error, NotARepository) else "error", "repository", str(error))
        if repository:
            yield _run_check("repository", partial(_check_base, repository), "warning")
        try:
            tree = WorkingTree(repository) if repository and not repository.bare else TextTree({})
            loaded = load_own_config(tree, config)
            settings = loaded.settings
            yield Diagnosis("ok", "settings", _check_policies(loaded, tree))
            if loaded.custom_rules:
                yield _run_check("own rules", partial(_check_own_rules, loaded))
        except ReviewlabError as error:
            yield Diagnosis("error", "settings", str(error))
    yield _run_check("parsers", _check_parsers)
    yield _run_check("types", _check_types)
    yield _run_check("cache", _check_cache, "warning")
    # Only --prove and fix need a sandbox, so its lack is an error only for one who has set them up.
    is_needed = settings.test_command or settings.sandbox.image
    yield _run_check("sandbox", lambda: open_sandbox(settings.sandbox).describe(), "error" if is_needed else "warning")
    yield from check_models(settings)
    if smoke is not None:
        yield from smoke_test(settings, smoke, timeout)


def _run_check(subject: str, probe: Callable[[], str], status: Literal["warning", "error"] = "error") -> Diagnosis:
    try:
        return Diagnosis("ok", subject, probe())
    except ReviewlabError as error:
        return Diagnosis(status, subject, str(error))


def _check_git(folder: Path) -> str:
    version = Repository(folder).line("--version") or ""
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        raise ReviewlabError(f"{version} is too old", f"Install {'.'.join(map(str, OLDEST_GIT))} or later.")
    return version


def _check_base(repository: Repository) -> str:
    return f"{repository.root}; compared with {find_merge_base(repository, None).description}"


def _check_policies(config: EffectiveConfig, tree: Tree) -> str:
    """Loads every nested policy too, so that a broken one is met here and not in a review."""
    paths = filter(files.is_settings_file, tree.blob_ids())
    nested = {file.origin for path in paths for file in config.policies.list_files(path)}
    origins = ", then ".join(file.origin for file in config.sources)
    origins = origins or f"the defaults (your own would be in {files.user_settings_path()})"
    below = f"; {count(len(nested), 'folder')} with a policy of its own (see `reviewlab doctor PATH`)" if nested else ""
    return f"{origins}; {count(len(select_rules(config.settings)), 'rule')} in force{below}"


def _check_own_rules(config: EffectiveConfig) -> str:
    require_extra("rules", "running them")
    return f"{count(len(config.custom_rules), 'rule')} in {files.RULES_FOLDER}"


def _check_parsers() -> str:
    """Each parser, and ruff, must notice a file that is broken."""
    change = Change.from_texts({path: ("\n", text) for path, text in _BROKEN_SAMPLES.items()})
    try:
        result = BuiltinReviewer(Policy()).review(change, Project.of(change))
    except ImportError as error:
        raise ReviewlabError(f"a grammar is missing ({error})", "Install reviewlab again.") from error
    if missed := set(_BROKEN_SAMPLES) - {finding.path for finding in result.findings}:
        cause = next(iter(result.failed.values()), f"the parser for {min(missed)} does not work")
        raise ReviewlabError(cause, "Install reviewlab again.")
    return "Python (with ruff), Java, JavaScript, TypeScript and Go"


def _check_types() -> str:
    """ty must notice a missing attribute. The sample is new each time, so that no cached result can answer."""
    change = Change.from_texts({"a.py": (None, f"[{time.time_ns()}].missing\n")})
    result = BuiltinReviewer(Policy()).review(change, Project.of(change))
    if not any(finding.rule == "missing-attribute" for finding in result.findings):
        raise ReviewlabError(result.limits.get("a.py", "ty misses a plain fault"), "Install reviewlab again.")
    return "Python, with ty"


def _check_cache() -> str:
    folder = cache_folder()
    if not os.access(next(path for path in (folder, *folder.parents) if path.exists()), os.W_OK):
        raise ReviewlabError(f"{folder} cannot be written", "Set REVIEWLAB_HOME to a folder that can.")
    with closing(sqlite3.connect(":memory:")) as database:
        if not database.execute("select sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0]:
            raise ReviewlabError("this Python's SQLite lacks FTS5, which evidence for models needs", "Use another.")
    return str(folder)
