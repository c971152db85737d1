-- Version 1 of a review project. Times are milliseconds since 1970, in UTC.
-- Offsets count Unicode code points, and the end is exclusive.

CREATE TABLE documents (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    source      INTEGER NOT NULL, -- 1 if it is only learned from, 0 if it is under review
    id          TEXT NOT NULL,
    text        TEXT NOT NULL,
    details     TEXT NOT NULL     -- JSON: what else its file held
) STRICT;

-- The last suggestions of each document, as a JSON list of spans.
CREATE TABLE suggestions (
    document    INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    spans       TEXT NOT NULL
) STRICT;

CREATE TABLE labels (
    label       TEXT PRIMARY KEY,
    description TEXT NOT NULL     -- JSON: its position, name, definition, synonyms and examples
) STRICT;

-- The decisions that hold now. One that ends at 0 is on the whole document, and
-- if its label is empty too, it is the checked mark.
CREATE TABLE decisions (
    document    INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    start       INTEGER NOT NULL,
    end         INTEGER NOT NULL,
    label       TEXT NOT NULL,
    state       TEXT NOT NULL,    -- accepted, rejected, or prior: in the file before any review
    basis       TEXT NOT NULL,    -- suggested, manual or imported
    time        INTEGER NOT NULL,
    PRIMARY KEY (document, start, end, label)
) STRICT, WITHOUT ROWID;

-- An action is what one undo takes back. Its key makes a repeated request harmless.
CREATE TABLE actions (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    key         TEXT UNIQUE,
    title       TEXT NOT NULL,
    time        INTEGER NOT NULL,
    undone      INTEGER NOT NULL,
    changes     TEXT NOT NULL     -- JSON: each decision and label, before and after
) STRICT;

CREATE TABLE action_documents (
    document    INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    action      INTEGER NOT NULL REFERENCES actions,
    PRIMARY KEY (document, action)
) STRICT, WITHOUT ROWID;

-- The annotations that Label Studio has sent. The last of a task is its document's.
CREATE TABLE submissions (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    project     INTEGER NOT NULL,
    task        INTEGER NOT NULL,
    annotation  INTEGER NOT NULL UNIQUE,
    document    INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    decisions   TEXT NOT NULL     -- JSON: a native document without its text, or {} once it is deleted
) STRICT;
CREATE INDEX submissions_of_document ON submissions (document);
