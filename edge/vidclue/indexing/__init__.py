"""One recording in, records out. Nothing here writes to the store, so it can run on another machine."""
