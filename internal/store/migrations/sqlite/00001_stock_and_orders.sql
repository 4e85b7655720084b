-- The MySQL migration of the same name explains each table.

-- +goose Up

CREATE TABLE stock (
  sku_key      TEXT NOT NULL PRIMARY KEY,
  version      INTEGER NOT NULL,
  updated_at   INTEGER NOT NULL,
  available    INTEGER NOT NULL,
  pre          INTEGER NOT NULL,
  locked       INTEGER NOT NULL,
  sold         INTEGER NOT NULL,
  low          INTEGER,
  history      BLOB NOT NULL,
  location_key TEXT NOT NULL DEFAULT '',
  details      BLOB
) WITHOUT ROWID;
CREATE INDEX stock_by_location ON stock (location_key);
CREATE INDEX stock_by_low ON stock (low);

CREATE TABLE stock_locations (
  sku_key      TEXT NOT NULL,
  location_key TEXT NOT NULL,
  location     TEXT NOT NULL,
  available    INTEGER NOT NULL,
  pre          INTEGER NOT NULL,
  locked       INTEGER NOT NULL,
  sold         INTEGER NOT NULL,
  recounted    INTEGER NOT NULL,
  PRIMARY KEY (sku_key, location_key)
) WITHOUT ROWID;
CREATE INDEX stock_locations_by_location ON stock_locations (location_key, sku_key);

CREATE TABLE stock_history (
  sku_key   TEXT NOT NULL,
  last_page INTEGER NOT NULL,
  history   BLOB NOT NULL,
  PRIMARY KEY (sku_key, last_page)
) WITHOUT ROWID;

CREATE TABLE orders (
  number   INTEGER NOT NULL PRIMARY KEY,
  id       TEXT NOT NULL,
  status   TEXT NOT NULL,
  customer TEXT NOT NULL,
  due_at   INTEGER NOT NULL,
  body     BLOB NOT NULL
);
CREATE UNIQUE INDEX orders_by_id ON orders (id);
CREATE INDEX orders_by_status ON orders (status, due_at);
CREATE INDEX orders_by_customer ON orders (customer);

CREATE TABLE journal (
  id           INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  seq          INTEGER,
  committed_at INTEGER NOT NULL,
  pages        INTEGER NOT NULL,
  event_types  INTEGER NOT NULL DEFAULT 0,
  products     INTEGER NOT NULL,
  available    INTEGER NOT NULL,
  pre          INTEGER NOT NULL,
  locked       INTEGER NOT NULL,
  sold         INTEGER NOT NULL
);
CREATE INDEX journal_by_seq ON journal (seq);
CREATE INDEX journal_by_time ON journal (committed_at);

CREATE TABLE journal_pages (
  id   INTEGER NOT NULL PRIMARY KEY,
  body BLOB NOT NULL
);

CREATE TABLE journal_head (
  id           INTEGER NOT NULL PRIMARY KEY,
  instance     TEXT NOT NULL,
  seq          INTEGER NOT NULL DEFAULT 0,
  pruned_seq   INTEGER NOT NULL DEFAULT 0,
  pruned_until INTEGER NOT NULL DEFAULT 0,
  products     INTEGER NOT NULL DEFAULT 0,
  available    INTEGER NOT NULL DEFAULT 0,
  pre          INTEGER NOT NULL DEFAULT 0,
  locked       INTEGER NOT NULL DEFAULT 0,
  sold         INTEGER NOT NULL DEFAULT 0
);

INSERT INTO journal_head (id, instance) VALUES (1, lower(hex(randomblob(6))));

CREATE TABLE receipts (
  receipt_key BLOB NOT NULL PRIMARY KEY,
  fingerprint INTEGER NOT NULL,
  lock_token  INTEGER NOT NULL,
  created_at  INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX receipts_by_time ON receipts (created_at);

CREATE TABLE locks (
  token       INTEGER NOT NULL PRIMARY KEY,
  owner       TEXT NOT NULL,
  reason      TEXT NOT NULL,
  node        TEXT NOT NULL,
  acquired_at INTEGER NOT NULL,
  expires_at  INTEGER NOT NULL,
  skus        BLOB NOT NULL
);
CREATE INDEX locks_by_expiry ON locks (expires_at);

CREATE TABLE sales (
  sale         INTEGER NOT NULL PRIMARY KEY,
  id           TEXT NOT NULL,
  starts_at    INTEGER NOT NULL,
  ends_at      INTEGER NOT NULL,
  per_customer INTEGER NOT NULL,
  fingerprint  INTEGER NOT NULL,
  skus         BLOB NOT NULL
);
CREATE UNIQUE INDEX sales_by_id ON sales (id);

CREATE TABLE nodes (
  id         TEXT NOT NULL PRIMARY KEY,
  lock_store TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  seen_at    INTEGER NOT NULL,
  report     BLOB NOT NULL
);
