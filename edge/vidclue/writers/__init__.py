"""Evidence as files for other programs: a table, an editor's markers and a report. Each writer returns bytes."""
