-- Format 1, for both databases. BYTEA is PostgreSQL's word for bytes, and SQLite stores bytes under any type.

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
-- `moved` names the store that holds the company now, and is empty while this one does.
CREATE TABLE heads (
    company TEXT NOT NULL PRIMARY KEY,
    number  BIGINT NOT NULL,
    hash    TEXT NOT NULL,
    moved   TEXT NOT NULL
);

-- `content` is the file, compressed with zstd.
CREATE TABLE files (
    company TEXT NOT NULL,
    sha256  TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (company, sha256)
);

-- What must stay out of the log. `scope` is a company, or empty for the whole site.
CREATE TABLE secrets (
    scope TEXT NOT NULL,
    name  TEXT NOT NULL,
    value BYTEA NOT NULL,
    PRIMARY KEY (scope, name)
);
