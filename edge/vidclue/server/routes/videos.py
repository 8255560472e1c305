"""Videos: the list, and each one's transcript, thumbnails, file and clips."""

import io
import mimetypes
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse
from pydantic import Field

from vidclue.errors import InputError, MediaError, NotFoundError
from vidclue.library import jsonform
from vidclue.media.clips import cut_clip, suits_browsers
from vidclue.media.recording import MAX_HOURS
from vidclue.records import Span, Video
from vidclue.server import schemas
from vidclue.server.departure import while_connected
from vidclue.server.services import Served, Services

LONGEST_CLIP = 300

router = APIRouter(prefix="/videos", tags=["videos"])
Seconds = Annotated[float, Query(ge=0, le=MAX_HOURS * 3600)]


class ListedVideo(schemas.Video):
    name: schemas.Text
    folder: schemas.Text
    uploaded: bool = Field(description="Whether the file is the library's own copy, which is deleted with it.")
    key: str = Field(description="As `?key=`, it opens this video's media and thumbnails without the token.")


class OpenedVideo(ListedVideo):
    playable: bool = Field(description="Whether browsers play the file as it is. If not, they can play its clips.")
    problem: schemas.Text | None = Field(description="Why the file cannot be read now.")


def _binary(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


@router.get("")
async def list_videos(served: Served) -> list[ListedVideo]:
    return await served.reads.run(lambda: [_listed(served, video) for video in served.collection.videos()])


@router.get("/{video_id}")
async def get_video(video_id: int, served: Served) -> OpenedVideo:
    def describe() -> OpenedVideo:
        listed = dict(_listed(served, served.collection.video(video_id)))
        try:
            playable, problem = suits_browsers(served.collection.playable(video_id).path), None
        except MediaError as error:
            playable, problem = False, str(error)
        return OpenedVideo(**listed, playable=playable, problem=problem)

    return await served.reads.run(describe)


@router.delete("/{video_id}", status_code=204)
async def forget_video(video_id: int, served: Served) -> None:
    """Remove every trace of it from the library. Its file stays, unless it was uploaded."""

    def forget() -> None:
        video = served.collection.video(video_id)
        served.jobs.drop(video.id, video.path)
        served.library.forget(video)

    await served.reads.run(forget)


@router.get("/{video_id}/transcript")
async def get_transcript(
    video_id: int, served: Served, start: str | None = None, end: str | None = None
) -> schemas.Transcript:
    def read() -> schemas.Transcript:
        spoken = served.library.transcript(served.collection.video(video_id), start=start, end=end)
        utterances = [schemas.Utterance(**jsonform.utterance(said)) for said in spoken]
        return schemas.Transcript(utterances=utterances, notes=list(spoken.notes))

    return await served.reads.run(read)


@router.get("/{video_id}/thumbnail", **_binary("image/jpeg"))
async def get_thumbnail(video_id: int, served: Served, time: Seconds = 0) -> Response:
    jpeg = await served.reads.run(lambda: served.library.thumbnail(served.collection.video(video_id), time))
    if not jpeg:
        raise NotFoundError(f"Video {video_id} has no thumbnail. It has no picture, or is not indexed that far yet.")
    return Response(jpeg, media_type="image/jpeg")


@router.get("/{video_id}/media", **_binary("*/*"))
async def get_media(video_id: int, served: Served) -> Response:
    """The file as it is. It takes range requests."""
    video = await served.reads.run(lambda: served.collection.playable(video_id))
    # A recording may have any name, and one called x.html must not become a page of this origin.
    guess = mimetypes.guess_type(f"file{video.path.suffix}")[0] or ""
    return FileResponse(video.path, media_type=guess if guess.startswith(("video/", "audio/")) else "video/mp4")


@router.get("/{video_id}/clip", **_binary("video/mp4"))
async def get_clip(
    video_id: int,
    request: Request,
    served: Served,
    start: Seconds,
    end: Seconds,
    size: Annotated[int, Query(ge=16, le=3840)] = 1920,
) -> Response:
    """A range as H.264 and AAC, no larger than `size` on its longer side. It is made in memory and not kept."""
    if end - start > LONGEST_CLIP:
        raise InputError(f"The range is longer than the limit of {LONGEST_CLIP} seconds. Use `vidclue clip` for it.")
    clip = io.BytesIO()
    video = await served.reads.run(lambda: served.collection.playable(video_id))
    async with while_connected(request) as check:
        await served.clips.run(lambda: cut_clip(video.path, Span(start, end), clip, size, check))
    return Response(clip.getbuffer(), media_type="video/mp4")


def _listed(served: Services, video: Video) -> ListedVideo:
    return ListedVideo(
        **jsonform.video(video),
        name=video.path.name,
        folder=str(video.path.parent),
        uploaded=video.path.is_relative_to(served.library.uploads),
        key=served.credentials.key(video.id),
    )
