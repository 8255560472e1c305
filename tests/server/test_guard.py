import re

import pytest

NO_TOKEN = {"Authorization": ""}


def test_every_route_but_health_needs_the_token(client):
    routes = [(method, path) for path, item in client.get("/openapi.json").json()["paths"].items() for method in item]
    assert len(routes) > 15
    for method, path in [*routes, ("get", "/openapi.json"), ("get", "/api/new")]:
        for header in ("", "Bearer wrong", "Basic a-token-for-tests", "Bearer é".encode()):
            response = client.request(method, re.sub("{.*}", "1", path), headers={"Authorization": header})
            assert response.status_code == (200 if path == "/health" else 401), (method, path)


def test_the_page_loads_without_it_under_a_strict_policy(client):
    for path in ("/", "/static/main.js"):
        response = client.get(path, headers=NO_TOKEN)
        assert response.status_code == 200
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert "unsafe" not in response.headers["content-security-policy"]
        assert response.headers["cache-control"] == "no-store"
    assert client.get("/docs").status_code == 404


def test_a_videos_key_opens_its_media_and_nothing_else(client):
    key = {"key": client.get("/api/videos/1").json()["key"]}
    statuses = {
        path: client.get(f"/api/videos{path}", params=key, headers=NO_TOKEN).status_code
        for path in ("/1/media", "/1/thumbnail", "/1/transcript", "/1", "", "/2/media")
    }
    assert list(statuses.values()) == [200, 200, 401, 401, 401, 401], statuses
    assert client.get("/api/videos/1/media?key=é", headers=NO_TOKEN).status_code == 401


@pytest.mark.parametrize("host", ["localhost:8765", "127.0.0.1", "[::1]:80", "box.example:443"])
def test_addresses_and_given_names_are_hosts(client, host):
    assert client.get("/api/jobs", headers={"Host": host, "Origin": f"https://{host}"}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example", "127.0.0.1.other.example", "[", ""])
def test_other_host_names_are_refused_even_with_the_token(client, host):
    assert client.get("/api/jobs", headers={"Host": host}).status_code == 400


@pytest.mark.parametrize("origin", ["http://other.example", "http://localhost:1", "null"])
def test_other_origins_are_refused_even_with_the_token(client, origin):
    assert client.post("/api/search", json={"query": "cat"}, headers={"Origin": origin}).status_code == 403


def test_a_huge_body_is_refused(client):
    assert client.post("/api/search", json={"query": "x" * 17_000_000}).status_code == 413
