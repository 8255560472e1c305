"""The API, one file for each of its nouns."""
