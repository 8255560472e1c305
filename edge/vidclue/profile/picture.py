"""The `[picture]` table: how frames are sampled and screen text is read."""

from vidclue.profile.section import Section


class PictureSettings(Section):
    pass
