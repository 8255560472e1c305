"""The `[speech]` table: how speech is found and transcribed."""

from vidclue.profile.section import Section


class SpeechSettings(Section):
    pass
