import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from reviewlab.core.errors import ReviewlabError
from reviewlab.server.options import ServerOptions
from tests.support.serving import TOKEN

SOCKETS = ("/envs/review/ws", "/envs/debug/ws", "/envs/debug/mcp")


def handshake(server, path, host=None, **headers):
    """The status with which the server answers. A `host` changes only the header."""
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    upgrade |= {"Sec-WebSocket-Key": "a" * 22 + "==", **headers} | ({"Host": host} if host else {})
    with server.client().stream("GET", path, headers=upgrade) as answer:
        return answer.status_code


@pytest.mark.parametrize("host", ["rebound.example", "localhost.example", "127.0.0.1.example:8000", "a@localhost"])
def test_a_foreign_host_is_refused_everywhere(server, host):
    for path in ("/", "/health", "/api/tasks", "/envs/debug/schema"):
        assert server.plain("GET", path, headers={"Host": host}).status_code in (400, 403)
    assert {handshake(server, path, host) for path in SOCKETS} <= {400, 403}


@pytest.mark.parametrize("origin", ["https://other.example", "null", "http://localhost:1"])
def test_a_foreign_origin_is_refused_everywhere(server, origin):
    for path in ("/api/review", "/api/debug/reset", "/envs/debug/reset"):
        assert server.plain("POST", path, headers={"Origin": origin}).status_code == 403
    for path in SOCKETS:
        with pytest.raises(InvalidStatus, match="403"):
            connect(server.socket_url(path), origin=origin, proxy=None)


def test_the_servers_own_web_ui_and_vites_are_let_in(server):
    assert handshake(server, SOCKETS[0], Origin=server.url) == 101
    assert server.plain("GET", "/health", headers={"Host": "localhost:9"}).status_code == 200
    answer = server.plain("GET", "/api/tasks", headers={"Origin": "http://localhost:5173"})
    assert answer.headers["access-control-allow-origin"] == "http://localhost:5173"


def test_a_token_is_needed_for_all_but_the_web_ui_and_health(serve):
    server = serve(host="0.0.0.0", token=TOKEN)
    for path in ("/api/tasks", "/api/runs", "/envs/review/schema", "/assets/../api/tasks"):
        assert server.plain("GET", path).status_code == 401
        assert server.client(authorization="Bearer wrong").get(path).status_code == 401
        assert server.client(authorization=f"Bearer {TOKEN}").get(path).status_code == 200
    assert server.plain("GET", "/api/tasks", auth=("", TOKEN)).status_code == 200
    assert [server.plain("GET", path, follow_redirects=True).status_code for path in ("/", "/health")] == [200, 200]
    assert {handshake(server, path) for path in SOCKETS} == {401}
    assert handshake(server, SOCKETS[0], Authorization=f"Bearer {TOKEN}") == 101


def test_a_demonstration_has_no_models_no_results_and_no_shared_episode(serve):
    server = serve(host="0.0.0.0", public=True)
    client = server.client(host="demo.example", origin="https://demo.example")
    assert client.post("/api/reset/easy_auth_001").status_code == 200
    assert server.plain("GET", "/api/state").json()["state"] is None
    assert client.post("/api/review", json={"diff": "", "reviewers": ["claude"]}).status_code == 403
    assert {client.get(path).status_code for path in ("/api/runs", "/api/runs/x/cases", "/api/curves")} == {403}
    assert client.get("/api/tasks", headers={"Origin": "http://localhost:5173"}).status_code == 403


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"host": "0.0.0.0"}, "would let others run code"),
        ({"host": "::"}, "would let others run code"),
        ({"allowed_hosts": ["proxy.example"]}, "would let others run code"),
        ({"host": "0.0.0.0", "token": "short"}, "at least 16"),
        ({"public": True, "reviewers": ["claude"]}, "no reviewer but builtin"),
        ({"public": True, "no_sandbox": True}, "no code outside the sandbox"),
        ({"allowed_origins": ["*"]}, "not an origin"),
    ],
)
def test_a_choice_that_would_expose_the_machine_is_refused(options, cause):
    with pytest.raises(ReviewlabError, match=cause):
        ServerOptions(**options)


def test_nothing_that_is_served_may_load_from_elsewhere(server):
    reference = server.plain("GET", "/docs")
    assert "/api/auto_action" in reference.text
    assert "//" not in reference.text
    policy = reference.headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "frame-ancestors 'none'" in policy


def test_no_file_is_served_from_outside_the_bundle(server):
    assert server.plain("GET", "/assets/..%2f..%2f__init__.py").status_code == 404


def test_an_oversized_body_is_refused_with_or_without_a_length(server):
    for body in (b" " * 2_000_001, iter([b" " * 1_000_001] * 2)):
        assert server.plain("POST", "/api/step", content=body).status_code == 413
