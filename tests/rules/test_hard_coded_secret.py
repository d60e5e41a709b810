import json
from base64 import urlsafe_b64encode

import pytest

from reviewlab.core.change import Change
from reviewlab.core.project import Project
from reviewlab.engine.reviewers.builtin import BuiltinReviewer
from reviewlab.settings.schema import Policy

KEY = "Rb8nK2wQ7vZt4MhL9cXj"
GOOGLE = "AI" + "zaSyB7kQ2mVx9RtL4nWc8ZpD3hJf6YsE1uGaT"


def token(role):
    claims = urlsafe_b64encode(json.dumps({"iss": "db", "role": role, "exp": 19999}).encode()).decode().rstrip("=")
    return f"eyJhbGciOiJIUzI1NiJ9.{claims}.{KEY}"


@pytest.mark.parametrize(
    ("path", "text", "severities"),
    [
        ("Web.config", f'<add key="SmtpPassword" value="{KEY}" />', ["critical"]),
        ("pod.yaml", f"- name: DB_PASSWORD\n  value: {KEY}", ["critical"]),
        ("config.php", f"define('DB_PASSWORD', '{KEY}');", ["critical"]),
        ("Db.kt", f'source.setPassword("{KEY}")', ["critical"]),
        ("server.js", f'const key = "{GOOGLE}";', ["critical"]),
        ("server.js", f'use("{GOOGLE}");\nuse("{GOOGLE}");', ["critical"]),
        ("tests/maps.js", f'const key = "{GOOGLE}";', ["critical"]),
        ("server.js", f'// const key = "{GOOGLE}";', ["critical"]),
        ("client.yml", f"#   token: {KEY}", []),
        (".npmrc", f"//packages.test/:_authToken={KEY}", ["critical"]),
        ("db/seeds/users.js", f'const apiToken = "{KEY}";', []),
        (".vscode/launch.json", f'{{"ADMIN_PASSWORD": "{KEY}"}}', []),
        ("web/lang/nl.js", 'export default { vaultPassword: "Kluiswachtwoord" };', []),
        ("src/lang/client.js", f'const apiToken = "{KEY}";', ["critical"]),
        ("db.py", 'DB_PASSWORD = "' + '9f3c1a7e5b2d8046c9e1f7a3b5d20c84"', ["critical"]),
        ("app.js", f'const NEXT_PUBLIC_CLIENT_SECRET = "{KEY}";', ["critical"]),
        ("db.js", f'connect("{token("service_role")}");', ["critical"]),
        ("app.js", f'start({{\n  apiKey: "{GOOGLE}",\n  authDomain: "a.test",\n}});', ["minor"]),
        ("app/google-services.json", f'{{"current_key": "{GOOGLE}"}}', ["minor"]),
        ("index.html", f'<script src="https://maps.test/maps/api/js?key={GOOGLE}"></script>', ["minor"]),
        ("app.js", f'const NEXT_PUBLIC_API_KEY = "{KEY}";', ["minor"]),
        ("app.js", f'const apiKey = "pk_live_{KEY}";', []),
        ("Blobs.cs", f'var c = "AccountName=devstoreaccount1;AccountKey=Eby8vdM02xNOcqFl{(KEY * 4)[:70]}==";', []),
        ("db.js", f'connect("{token("anon")}");', []),
        ("values.yaml", 'existingSecret: "orders-pg16-credentials"\nimagePullSecret: registry-eu1-pull', []),
        ("Web.config", f'<add key="BuildId" value="{KEY}" />', []),
        ("pay.py", 'STRIPE_KEY = "masked-but-not-reported-1"', []),
    ],
)
def test_only_a_credential_that_must_stay_secret_blocks(path, text, severities):
    change = Change.from_texts({path: (None, f"{text}\n")})
    findings = BuiltinReviewer(Policy()).review(change, Project.of(change)).findings
    assert [finding.severity for finding in findings if finding.rule == "hard-coded-secret"] == severities
