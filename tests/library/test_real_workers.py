from stored import contents

from vidclue import Library
from vidclue.engines.hardware import usable_cores


def test_two_threads_find_what_the_sample_shows_as_one_does(sample_index, sample_video, library_folder):
    """On real models: a runtime can go wrong only when it has several callers."""
    threads = 1 if usable_cores() > 1 else 2
    with Library(overrides=[f"runtime.threads={threads}"]) as library:
        library.index(sample_video)

    (_, usual, *_), (_, other, *_) = (contents(folder)[sample_video.name] for folder in (sample_index, library_folder))

    assert any("640 kilograms" in shown.text for shown in usual.screen_texts)
    assert other == usual
