"""Adding videos, by path or by upload, and following their indexing."""

from fastapi import APIRouter, Request

from vidclue.errors import VidclueError
from vidclue.server import schemas
from vidclue.server.services import Served

router = APIRouter(tags=["jobs"])
_FILE_AS_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"format": "binary", "type": "string"}}},
}


@router.get("/jobs")
async def list_jobs(served: Served) -> list[schemas.Job]:
    return [schemas.Job.model_validate(job) for job in served.jobs.all()]


@router.post("/jobs", status_code=202)
async def add_job(new: schemas.NewJob, served: Served) -> schemas.Job:
    job = await served.reads.run(lambda: served.jobs.submit(served.collection.folders.admit(new.path)))
    return schemas.Job.model_validate(job)


@router.get("/jobs/{job_id}")
async def get_job(job_id: str, served: Served) -> schemas.Job:
    return schemas.Job.model_validate(served.jobs.get(job_id))


@router.delete("/jobs/{job_id}", status_code=204)
async def cancel_job(job_id: str, served: Served) -> None:
    """Stop it, keeping what it has finished. One that has ended is taken off the list."""
    await served.reads.run(lambda: served.jobs.cancel(job_id))


# Uploads enforces the size itself, so that its refusal can say what to do.
@router.post("/uploads", status_code=202, max_body_size=2**63, openapi_extra={"requestBody": _FILE_AS_BODY})
async def upload(name: str, request: Request, served: Served) -> schemas.Job:
    """Copy a recording into the library and index it. The body is the file itself."""
    served.jobs.check_room()
    path = await served.uploads.receive(name, int(request.headers.get("content-length", 0)), request.stream())
    try:
        return schemas.Job.model_validate(served.jobs.submit(path))
    except VidclueError:
        served.uploads.discard_if_unused(path)
        raise
