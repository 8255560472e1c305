"""The tables, as numbered migrations. A library's `user_version` is the number of them that it has had."""

FIRST = (
    # AUTOINCREMENT: a forgotten video's id must never come to mean another video in a cache or a link.
    """CREATE TABLE videos (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        content_key TEXT NOT NULL UNIQUE,
        duration REAL NOT NULL,
        has_picture INTEGER NOT NULL,
        has_sound INTEGER NOT NULL,
        frame_rate TEXT NOT NULL,
        recorded_at TEXT,
        recorded_from TEXT NOT NULL,
        added_at TEXT NOT NULL,
        complete INTEGER NOT NULL DEFAULT 0,
        revision INTEGER NOT NULL DEFAULT 0,
        image_encoder TEXT NOT NULL DEFAULT '',
        text_encoder TEXT NOT NULL DEFAULT '',
        subtitles_key TEXT NOT NULL DEFAULT ''
    )""",
    # Paths are bytes, because a file's name need not be valid Unicode.
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY,
        path BLOB NOT NULL UNIQUE,
        video_id INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
        stamp TEXT NOT NULL,
        sidecar_stamp TEXT NOT NULL,
        mount BLOB NOT NULL
    )""",
    "CREATE INDEX files_by_video ON files (video_id)",
    # One go at one stage. Questions are answered from the run that is `serving`, while the next one gathers parts.
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        video_id INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
        stage TEXT NOT NULL,
        settings TEXT NOT NULL,
        subtitles_key TEXT NOT NULL,
        serving INTEGER NOT NULL DEFAULT 0,
        finished INTEGER NOT NULL DEFAULT 0,
        served_parts INTEGER NOT NULL DEFAULT 0,
        findings TEXT NOT NULL DEFAULT '{}'
    )""",
    "CREATE INDEX runs_by_video ON runs (video_id)",
    "CREATE INDEX unfinished_runs ON runs (video_id) WHERE NOT finished",
    """CREATE TABLE parts (
        run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        start REAL NOT NULL,
        end REAL NOT NULL,
        findings TEXT NOT NULL,
        vectors BLOB NOT NULL,
        UNIQUE (run_id, start)
    )""",
    """CREATE TABLE thumbnails (
        run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        start REAL NOT NULL,
        jpeg BLOB NOT NULL,
        UNIQUE (run_id, start)
    )""",
    """CREATE TABLE structures (
        video_id INTEGER PRIMARY KEY REFERENCES videos ON DELETE CASCADE,
        settings TEXT NOT NULL,
        segments TEXT NOT NULL,
        relations TEXT NOT NULL
    )""",
    """CREATE TABLE mentions (
        video_id INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
        start REAL NOT NULL,
        end REAL NOT NULL,
        key TEXT NOT NULL,
        name TEXT NOT NULL,
        kind TEXT NOT NULL,
        source TEXT NOT NULL
    )""",
    "CREATE INDEX mentions_by_video ON mentions (video_id)",
    "CREATE INDEX mentions_by_key ON mentions (key, video_id)",
    # A passage's id spells out its video, its source and its row in their block of vectors: see passages.py.
    """CREATE TABLE passages (
        id INTEGER PRIMARY KEY,
        start REAL NOT NULL,
        end REAL NOT NULL,
        text TEXT NOT NULL,
        heading TEXT NOT NULL
    )""",
    """CREATE VIRTUAL TABLE words USING fts5 (
        text, heading, content='', tokenize='porter unicode61 remove_diacritics 2'
    )""",
    # All of one video's vectors of one kind. A block is replaced, never changed, so its id can key a cache.
    """CREATE TABLE blocks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        video_id INTEGER NOT NULL REFERENCES videos ON DELETE CASCADE,
        kind TEXT NOT NULL,
        spans BLOB NOT NULL,
        centre BLOB NOT NULL,
        scales BLOB NOT NULL,
        codes BLOB NOT NULL,
        UNIQUE (video_id, kind)
    )""",
    # Has a row from the moment a video is deleted until the file has been rewritten without it.
    "CREATE TABLE unscrubbed (deleted_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)",
)

MIGRATIONS = (FIRST,)
