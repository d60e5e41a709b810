import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewlab.integrations.bot.clearing.commands import Accept, Dismiss, Malformed, parse_commands
from tests.integrations.bot.scene import ACCEPT

FINGERPRINT = "0123456789abcdef"


@pytest.mark.parametrize(
    ("body", "commands"),
    [
        (ACCEPT, [Accept()]),
        (f"Looks right.\r\n\r\n  {ACCEPT}  \r\nThanks!", [Accept()]),
        (f"> Why?\n\n/ReviewLab Accept `{'A' * 40}`", [Accept("a" * 40)]),
        (f"```\nx\n```\n{ACCEPT} abc1234", [Accept("abc1234")]),
        (
            f"/reviewlab dismiss `{FINGERPRINT}`: it is *interned*\n{ACCEPT}",
            [Dismiss(FINGERPRINT, "it is interned"), Accept()],
        ),
        (f"/reviewlab dismiss {FINGERPRINT} a List<String> is fine", [Dismiss(FINGERPRINT, "a List<String> is fine")]),
        (f"/reviewlab dismiss {FINGERPRINT}", [Malformed()]),
        (f"/reviewlab dismiss {FINGERPRINT}0 too long", [Malformed()]),
        (f"{ACCEPT} is what you would type", [Malformed()]),
        ("/reviewlab", [Malformed()]),
    ],
)
def test_commands_are_read_as_people_type_them(body, commands):
    assert parse_commands(body) == commands


@pytest.mark.parametrize(
    "body",
    [
        "Do not {}", "`{}`", "`x\n{}\nx`", "> {}", "> Quoted\n{}", "- {}", "    {}", "```\n{}\n```", "~~~\n{}",
        "````\n```\n{}\n```\n````", "<!--\n{}\n-->", "x <!--\n{}\n-->", "<details>\n\n{}\n\n</details>",
        "<blockquote>\n\n{}", "x <code>\n{}", ">>>\n\n{}\n\n>>>", "# {}", "[x\n{}\n](y)", "/reviewlabs accept",
    ],
)  # fmt: skip
def test_what_is_quoted_hidden_or_shown_as_code_is_no_command(body):
    assert parse_commands(body.format(ACCEPT)) == []


@settings(max_examples=80)
@given(st.lists(st.sampled_from([ACCEPT, "\n", "\n\n", "\r\n", "```", "> ", "- ", "<b>", " ", "x", "`"])).map("".join))
def test_quoting_any_comment_takes_away_its_commands(body):
    assert parse_commands("".join(f"> {line}" for line in body.splitlines(keepends=True))) == []
    assert parse_commands(f"~~~\n{body}\n~~~") == []
