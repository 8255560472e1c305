"""Schemathesis finds no server error, and no response that the OpenAPI schema does not describe."""

import os
import shutil

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings, strategies
from real_models import require_models
from schemathesis import checks
from serving import BEARER, listening

from vidclue import Library

EXAMPLES = int(os.environ.get("SCHEMATHESIS_EXAMPLES", "15"))
SAMPLE = 1
CHECKS = [checks.not_a_server_error, checks.status_code_conformance, checks.response_schema_conformance]


@pytest.fixture(scope="module")
def api(sample_index, tmp_path_factory):
    """On a library of its own, since some of the uploads that schemathesis makes up are real GIFs."""
    require_models()
    folder = shutil.copytree(sample_index, tmp_path_factory.mktemp("fuzzed") / "library")
    with Library(folder) as library, listening(library) as address:
        yield schemathesis.openapi.from_url(f"{address}/openapi.json", headers=BEARER)


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_no_request_breaks_the_server(api, mode):
    seen = set()

    @settings(max_examples=EXAMPLES, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(strategies.data())
    def fuzz(operation, data):
        case = data.draw(operation.as_strategy(mode))
        if data.draw(strategies.integers(0, 3)) < 3:
            aim_at_the_sample(case)
        keep_harmless(case)
        seen.add((case.path, case.call_and_validate(headers=BEARER, checks=CHECKS, timeout=120).status_code))

    for operation in (result.ok() for result in api.get_all_operations()):
        if operation.query or operation.body or "{video_id}" in operation.path or mode.is_positive:
            fuzz(operation)
    status = 200 if mode.is_positive else 422
    assert seen >= {(path, status) for path in ("/api/ask", "/api/search", "/api/videos/{video_id}/thumbnail")}


def aim_at_the_sample(case):
    """Random ids, folders and times would stop nearly every request before it reached the library."""
    if "{video_id}" in case.path:
        case.path_parameters["video_id"] = SAMPLE
    if isinstance(case.body, dict):
        for key in ("video_id", "folder", "start", "end", "image"):
            case.body.pop(key, None)


def keep_harmless(case):
    """The sample must outlive the run, and each request must be quick."""
    if "{video_id}" in case.path and case.method == "DELETE":
        case.path_parameters["video_id"] = f"{case.path_parameters['video_id']}0"
    if case.path.endswith("/clip") and isinstance(case.query, dict):
        case.query["size"] = 16
    if "/ask" in case.path and isinstance(case.body, dict):
        case.body["budget"] = 0.2
