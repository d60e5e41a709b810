"""Checks exchanges against GitHub's published OpenAPI description, which is installed from npm under `.tools/`."""

import json
import os
import shutil
import tarfile
from functools import cache

from jsonschema import Draft4Validator

from tests.support.tools import installed, run_installer

PACKAGE = "@octokit/openapi@24.0.0"
# GitHub sends null here for an outdated comment or one on a whole file, though its description does not say so.
_ALSO_NULL = {"pull-request-review-comment": ("line", "original_line", "position", "original_position")}


def is_available():
    """CI must have it. Elsewhere a machine without npm runs the tests unchecked."""
    return bool(shutil.which("npm")) or os.environ.get("CI") == "true"


def violations(request, reply):
    """Refusals are checked only where the description has their status, since it leaves most of them out."""
    name = f"{request.method} {request.template}"
    if not (operation := _description()["paths"].get(request.template, {}).get(request.method.lower())):
        return [f"{name} is not one of GitHub's operations"]
    problems = []
    if reply.status < 300:
        problems += _query_problems(request.query, operation)
        problems += _mismatches(request.json, operation.get("requestBody", {})) if request.body else []
    if response := operation["responses"].get(str(reply.status)):
        problems += [] if isinstance(reply.body, bytes) else _mismatches(reply.body, response)
    elif reply.status < 300:
        problems.append(f"it never answers {reply.status}")
    return [f"{name}: {problem}" for problem in problems]


def _query_problems(query, operation):
    known = {each["name"]: each for each in map(_resolved, operation.get("parameters", ())) if each["in"] == "query"}
    return [
        f"it takes no {name}={value}"
        for name, value in query.items()
        if name not in known or value not in _resolved(known[name]["schema"]).get("enum", [value])
    ]


def _mismatches(value, message):
    if not (content := _resolved(message).get("content", {}).get("application/json")):
        return []
    validator = Draft4Validator({"allOf": [content["schema"]], "components": _description()["components"]})
    return [f"{error.json_path}: {error.message:.200}" for error in validator.iter_errors(value)]


def _resolved(node):
    if "$ref" not in node:
        return node
    kind, name = node["$ref"].split("/")[-2:]
    return _description()["components"][kind][name]


@cache
def _description():
    return json.loads((installed("github-openapi", PACKAGE, _install) / "description.json").read_bytes())


def _install(folder):
    run_installer("npm", "pack", PACKAGE, "--pack-destination", folder)
    with tarfile.open(archive := next(folder.glob("*.tgz")), "r|gz") as tar:
        member = next(each for each in tar if each.name == "package/generated/api.github.com.json")
        whole = json.load(tar.extractfile(member))
    archive.unlink()
    for schema, names in _ALSO_NULL.items():
        for name in names:
            whole["components"]["schemas"][schema]["properties"][name]["nullable"] = True
    (folder / "description.json").write_text(json.dumps(_as_json_schema(whole)))


def _as_json_schema(node, are_names=False):
    """JSON Schema has no `nullable`. Prose and examples are dropped, being most of the size."""
    if isinstance(node, list):
        return [_as_json_schema(each) for each in node]
    if not isinstance(node, dict):
        return node
    dropped = () if are_names else ("description", "example", "examples", "nullable")
    kept = {
        key: _as_json_schema(value, key == "properties" and not are_names)
        for key, value in node.items()
        if key not in dropped
    }
    if node.get("nullable") is not True:
        return kept
    return {"anyOf": [{"type": "null"}, kept]}
