"""The `[language]` table: how the LLM and the VLM are run."""

from vidclue.profile.section import Section


class LanguageSettings(Section):
    pass
