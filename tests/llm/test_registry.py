import subprocess
import sys

import pytest

from reviewlab.core.errors import ReviewlabError
from reviewlab.core.usage import Usage
from reviewlab.llm.failures import Failure
from reviewlab.llm.options import ModelOptions
from reviewlab.llm.prices import Price
from reviewlab.llm.registry import PROVIDERS, make_model
from reviewlab.llm.tokens import estimate_tokens
from tests.llm.asking import failure


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_provider_takes_the_same_options_and_knows_no_price_of_its_own(server, provider):
    plain = make_model(f"{provider}:m")
    chosen = make_model(f"{provider}:m", ModelOptions(context_tokens=9000, input_price=0, output_price=1.5))
    assert (plain.name, plain.price) == (f"{provider}:m", None)
    assert (chosen.context_tokens, chosen.price) == (9000, Price(0, 1.5))


@pytest.mark.parametrize("provider", PROVIDERS)
def test_nothing_starts_after_the_deadline(server, provider):
    error = failure(make_model(f"{provider}:m"), seconds=-1)
    assert (error.kind, error.usage, server.calls) == (Failure.TIMEOUT, Usage(), [])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("cluade", None, "Did you mean 'claude'"),
        ("openai", None, "openai:MODEL"),
        ("codex:", None, "names no model"),
        ("gemini:--yolo", None, "not a model's name"),
        ("claude", ModelOptions(input_price=1), "Set both"),
        ("claude", ModelOptions(input_price=-1, output_price=1), "negative"),
        ("claude", ModelOptions(context_tokens=0), "positive"),
    ],
)
def test_a_bad_name_or_option_is_refused(name, options, message):
    with pytest.raises(ReviewlabError, match=message):
        make_model(name, options)


def test_the_http_library_is_not_imported_before_a_call():
    code = "import sys, reviewlab.llm.registry as m; m.make_model('openai:m'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "reviewlab.llm.openai.chat" in loaded
    assert not {"httpx2", "pydantic", "reviewlab.llm.cli"} & set(loaded)


def test_dense_and_foreign_text_is_estimated_higher_than_prose():
    assert estimate_tokens("") == 0
    assert 0 < estimate_tokens("plain word") < estimate_tokens("a[0]={1:2}") < estimate_tokens("変更を確認してください")
