import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewlab.core.secrets import MASK, find_secrets, mask_secrets
from tests.support.samples import TOKEN

KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2
PRIVATE_KEY = (
    "-----BEGIN RSA PRIVATE" + f" KEY-----\n{KEY_LINE}\n{KEY_LINE[::-1]}\nAbc9=\n-----END RSA PRIVATE KEY-----\n"
)


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("client = Client({!r})", TOKEN),
        ("aws = {}", "AKIA" + "Q7W2E9R4T6Y1U3I8"),
        ('DB_PASSWORD = "{}"', "tulip-47-Harbour"),
        ('"apiKey": "{}",', "k7Qw2mZp9Lx4"),
        ("connect(password='{}', retries=3)", "hunter22"),
        ('os.environ.get("DB_PASSWORD", "{}")', "Zq81xk3Lm"),
        ('SECRET_KEY = "{}"', "k#2$(x9v!m0@w-e4r)t7"),
        ("password: {} # production", "Zq81xk3Lm"),
        ("db_password: {}", "correcthorsebattery"),
        ('API_KEY = (\n    "{}"\n)', "Zq81xk3Lm0"),
        ('get(url, auth=("admin", "{}"))', "Zq81xk3Lm"),
        ("host=db password={} dbname=shop", "Zq81xk3Lm"),
        ("<password>{}</password>", "Zq81xk3Lm"),
        ("ENV API_KEY {}", "Zq81xk3Lm"),
        ("PASSWORD = '{0}'; login('bob', '{0}')", "Rt5yHn8uJm3k"),
        ("SERVICE_TOKEN={}", "9f8e7d6c5b4a3210"),
        ("url = 'postgres://app:{}@db.internal/shop'", "s3cr3tpw"),
        ('headers = {{"Authorization": "Bearer {}"}}', "abc123def456ghi789jkl"),
    ],
)
def test_secret_is_masked_and_the_rest_kept(template, secret):
    assert mask_secrets(template.format(secret)) == template.format(MASK)


@pytest.mark.parametrize(
    "line",
    [
        "password = os.environ['DB_PASSWORD']",
        "token = self.next_token",
        "connect(password=password, token=session.token)",
        "These no longer pass: tests/test_pages.py::test_last",
        'sort_key = "created_at"',
        'password_field = "pass1"',
        'API_KEY = "<your key here>"',
        'secret = "${VAULT_SECRET}"',
        "def check(password: str) -> bool:",
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert find_secrets(line) == []


@pytest.mark.parametrize(
    ("line", "is_masked"),
    [
        ('"input_cost_per_token": 1.5e-07,', False),
        ('"cache_read_input_token_cost": "0.000003",', False),
        ("COST_PER_REASONING_TOKEN=3e-06", False),
        ('"input_cost_per_token": "k3Jx9-07a1"', True),
        ('"cost_per_token": 3e-06, "password": "1.5e-07"', True),
        ('"cost_center_token": "0.83749201"', True),
    ],
)
def test_only_a_price_under_the_name_of_one_is_shown(line, is_masked):
    assert (MASK in mask_secrets(line, "prices.json")) == is_masked


def test_every_line_of_a_private_key_is_masked():
    assert mask_secrets(PRIVATE_KEY).split("\n")[1:4] == [MASK] * 3


@given(st.text(), st.text(), st.sampled_from([TOKEN, PRIVATE_KEY]))
def test_masking_hides_the_secret_wherever_it_stands_and_keeps_line_numbers(before, after, secret):
    text = f"{before} {secret} {after}"
    masked = mask_secrets(text)
    assert TOKEN not in masked
    assert KEY_LINE not in masked
    assert masked.count("\n") == text.count("\n")
