-- The MySQL migration of the same name explains each table.

-- +goose Up

CREATE TABLE leases (
  name       TEXT NOT NULL PRIMARY KEY,
  node       TEXT NOT NULL,
  expires_at INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE feed_cursors (
  name            TEXT NOT NULL PRIMARY KEY,
  seq             INTEGER NOT NULL,
  page            INTEGER NOT NULL DEFAULT 0,
  event           INTEGER NOT NULL DEFAULT 0,
  failures        INTEGER NOT NULL DEFAULT 0,
  last_error      TEXT NOT NULL DEFAULT '',
  delivered_at    INTEGER NOT NULL DEFAULT 0,
  next_attempt_at INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE webhooks (
  id          TEXT NOT NULL PRIMARY KEY,
  created_at  INTEGER NOT NULL,
  receipt_key BLOB NOT NULL,
  url         TEXT NOT NULL,
  event_types INTEGER NOT NULL,
  secret      TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE api_keys (
  id          TEXT NOT NULL PRIMARY KEY,
  created_at  INTEGER NOT NULL,
  receipt_key BLOB NOT NULL,
  name        TEXT NOT NULL,
  role        TEXT NOT NULL,
  digest      BLOB NOT NULL
) WITHOUT ROWID;
