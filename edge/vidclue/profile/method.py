"""The `[method]` table: the constants and switches of the method."""

from vidclue.profile.section import Section


class MethodSettings(Section):
    pass
