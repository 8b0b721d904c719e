CREATE TABLE events (
    company TEXT NOT NULL,
    number  BIGINT NOT NULL,
    at      TEXT NOT NULL,
    actor   TEXT NOT NULL,
    body    TEXT NOT NULL,
    hash    TEXT NOT NULL,
    PRIMARY KEY (company, number)
);

-- Each company's last event. Writers take turns on it, and it shows a log that was cut short.
CREATE TABLE heads (
    company TEXT PRIMARY KEY,
    number  BIGINT NOT NULL,
    hash    TEXT NOT NULL
);

-- `content` is the file, compressed with zstd.
CREATE TABLE files (
    company TEXT NOT NULL,
    sha256  TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (company, sha256)
);
