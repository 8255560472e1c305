"""A file in; timed frames, audio blocks and subtitles out."""
