"""An answer as one HTML page that needs no other file, no script and no network."""

import base64
from collections.abc import Callable

import jinja2

from vidclue.records import Answer, Citation, Video, clock


def answer_html(answer: Answer, picture: Callable[[Video, float], bytes | None]) -> bytes:
    """The answer with its frames, quotes, belief and steps. `picture` gives a JPEG of a video at a time, if it can."""

    def frame(citation: Citation) -> str:
        return base64.b64encode(picture(citation.video, citation.middle) or b"").decode()

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("vidclue.writers", "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(clock=clock, frame=frame)
    moments = answer.citations or answer.closest
    videos = dict.fromkeys([moment.video for moment in moments] + [part.video for part in answer.belief])
    page = templates.get_template("report.html").render(answer=answer, moments=moments, videos=videos)
    return page.encode(errors="xmlcharrefreplace")
