"""What holds for every page of the docs: its commands and settings exist, its links work, and its examples run."""

import re
import shlex
from pathlib import Path

import click
import pytest

from reviewlab.cli import COMMANDS, reviewlab
from reviewlab.settings.files import read_named_file
from tests.support.manual import FENCE, PAGES, blocks, read

pytestmark = pytest.mark.parametrize("page", PAGES)

SHELL_OPERATOR = re.compile(r"\s(?:\|\|?|&&?|;|\d?>+|<)")


def commands(page):
    """The arguments of each `reviewlab` command, in fences or inline. Inline ones may leave out the program's name."""
    fenced = [block.code.replace("\\\n", " ") for block in blocks(page) if block.language in ("sh", "yaml")]
    inline = re.findall(r"`([^`]+)`", FENCE.sub("", read(page)).replace("\n", " "))
    found = re.findall(r"(?:^|[\s(])(?:reviewlab|scripts/run) ([a-z][^\n)]*)", "\n".join(fenced + inline), re.M)
    found += [text for text in inline if text.split(" ")[0] in COMMANDS and " --" in text]
    return [shlex.split(SHELL_OPERATOR.split(text)[0], comments=True) for text in found]


def unknown_words(arguments):
    command = reviewlab
    while isinstance(command, click.Group) and arguments and re.fullmatch(r"[a-z][a-z-]*", arguments[0]):
        context = click.Context(command)
        if arguments[0] not in command.list_commands(context):
            return arguments[:1]
        command, arguments = command.get_command(context, arguments[0]), arguments[1:]
    known = {"-h", "--help", "--debug"} | {name for each in command.params for name in each.opts + each.secondary_opts}
    flags = [word.split("=")[0] for word in arguments if re.match(r"--?[a-z]", word)]
    return [flag for flag in flags if flag not in known]


def anchors(path):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", path.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_commands_and_flags_exist(page):
    wrong = {shlex.join(arguments): words for arguments in commands(page) if (words := unknown_words(arguments))}
    assert wrong == {}


def test_settings_are_accepted(page, tmp_path):
    for block in blocks(page):
        if block.language == "toml" and "[[pairs]]" not in block.code:  # which makes it a scenario
            (tmp_path / "example.toml").write_text(block.code)
            assert read_named_file(tmp_path / "example.toml").table


def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", read(page)))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_it(page):
    assert page == "README.md" or f"(docs/{page})" in read("README.md")


def test_its_examples_are_run(page):
    assert {block.language for block in blocks(page)} <= {"sh", "python", "text", "json", "toml", "yaml", "diff", "csv"}
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    assert not any(block.runs for block in blocks(page)) or re.search(rf'walk\(\s*"{re.escape(page)}"', tests)
