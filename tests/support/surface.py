"""Lists all that programs may rely on, one promise a line. Run as a module, it adds the new ones to the pinned file."""

import dataclasses
import inspect
import re
from importlib import import_module
from pathlib import Path

import click
from pydantic import BaseModel

from reviewlab.assistants.tools.gate import APPLY_FIX, Gate
from reviewlab.cli import reviewlab
from reviewlab.reviewers.builtin.catalogue import all_rules
from reviewlab.server.app import api
from reviewlab.server.options import ServerOptions

ROOT = Path(__file__).parents[2]
PINNED = ROOT / "tests/data/surface.txt"

MODULES = (
    "reviewlab",
    "reviewlab.grading",
    "reviewlab.envs.review",
    "reviewlab.envs.debug",
    "reviewlab.envs.client",
    "reviewlab.envs.adapters.gymnasium",
    "reviewlab.envs.adapters.trl",
)


def surface():
    return {*_python(), *_command(reviewlab, "reviewlab"), *_routes(), *_tools(), *_action(), *_rules()}


def pinned():
    return set(PINNED.read_text().splitlines())


def _python():
    for module in map(import_module, MODULES):
        for name in module.__all__:
            yield from _thing(f"python {module.__name__}.{name}", getattr(module, name))


def _thing(name, thing):
    yield name
    if inspect.isclass(thing):
        yield from _members(name, thing)
    elif inspect.isroutine(thing):
        yield from _parameters(name, thing)


def _members(name, cls):
    if issubclass(cls, BaseModel):
        yield from (f"{name}.{field}" for field in cls.model_fields)
    elif dataclasses.is_dataclass(cls):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(cls))
    elif cls.__init__.__qualname__ != "object.__init__":
        yield from _parameters(name, cls)
    ours = [base for base in cls.__mro__ if base.__module__.startswith("reviewlab")]
    for member in {member for base in ours for member in vars(base) if not member.startswith(("_", "model_"))}:
        found = getattr(cls, member, None)
        yield from _thing(f"{name}.{member}", found if callable(found) else None)


def _parameters(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(parameters, 1):
        place = f"{position}: " if each.kind is each.POSITIONAL_OR_KEYWORD else ""
        yield f"{name}({place}{each.replace(annotation=each.empty)})"


def _command(command, name):
    yield f"command {name}"
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        names = [f"<{arguments.index(each) + 1}>"] if each in arguments else each.opts + each.secondary_opts
        yield from (f"command {name} {flag}" for flag in names)
        if isinstance(each.type, click.Choice):
            yield from (f"command {name} {max(names, key=len)} {choice}" for choice in each.type.choices)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for inner in command.list_commands(context):
            yield from _command(command.get_command(context, inner), f"{name} {inner}")


def _routes():
    for path, methods in api(ServerOptions()).openapi()["paths"].items():
        for method, operation in methods.items():
            yield (route := f"route {path} {method.upper()}")
            yield from (f"{route} {each['in']} {each['name']}" for each in operation.get("parameters", ()))


def _tools():
    for tool in (*Gate(ROOT).offered(), APPLY_FIX):
        yield f"mcp {tool.name}"
        yield from (f"mcp {tool.name} {argument}" for argument in tool.arguments.model_fields)


def _action():
    inputs = (ROOT / "action.yml").read_text().partition("\ninputs:")[2].partition("\n\n")[0]
    return (f"action {name}" for name in re.findall(r"^  ([\w-]+):", inputs, re.M))


def _rules():
    return (f"rule {name}" for name in all_rules())


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | surface())))
