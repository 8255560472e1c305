"""Files of questions, and scoring answers against known ones."""
