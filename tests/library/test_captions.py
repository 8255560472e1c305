import model_doubles
from tone_video import WORDS, write_tone_video


class Describer(model_doubles.Double):
    def generate(self, prompt, max_tokens):
        yield "A quilt of coloured squares."


def test_captions_are_made_up_front_once_and_can_be_searched(library, tmp_path, monkeypatch):
    monkeypatch.setitem(model_doubles.DOUBLES, "vlm", Describer)
    path, told = write_tone_video(tmp_path / "a.mp4", WORDS[:3]), []

    library.index(path, captions=True, progress=told.append)
    made = library.info(path).captions
    library.index(path, captions=True)

    assert library.info(path).captions == made > 0
    assert (told[-1].phase, told[-1].done, told[-1].total) == ("captioning", 9, 9)
    assert library.search("quilt", path)[0].source == "visual"
