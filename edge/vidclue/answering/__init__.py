"""From a question to an answer with its citations: routing, the hunt for clues, and the reading of evidence."""
