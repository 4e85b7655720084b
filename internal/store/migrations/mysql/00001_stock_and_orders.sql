-- Times are microseconds since 1970 by the database's clock, and zero for none.
-- Text is VARBINARY, so that the database compares and sorts it as Go does.
-- DDL is not transactional, so every statement is safe to run again.

-- +goose NO TRANSACTION
-- +goose Up

-- One row for each product or kit: the row that is locked, and the only one that
-- an order reads and writes if the product is at one location.
CREATE TABLE IF NOT EXISTS stock (
  sku_key      VARBINARY(512) NOT NULL PRIMARY KEY,
  version      BIGINT NOT NULL,
  updated_at   BIGINT NOT NULL,
  -- Summed over all locations.
  available    BIGINT NOT NULL,
  pre          BIGINT NOT NULL,
  locked       BIGINT NOT NULL,
  sold         BIGINT NOT NULL,
  -- Whether available is at or below low_stock. NULL for a kit or a retired product, which lists leave out.
  low          TINYINT,
  -- The latest journal pages that name the product. Earlier ones are in stock_history.
  -- Its size is fixed so that the row is updated in place, which costs a third less.
  history      BINARY(64) NOT NULL,
  -- The only location. Empty for a kit, and for a product in stock_locations.
  location_key VARBINARY(512) NOT NULL DEFAULT '',
  -- Spellings, settings, the fence and a kit's recipe, as MessagePack. It may be NULL only so that an upsert can leave it out.
  details      BLOB,
  KEY stock_by_location (location_key),
  KEY stock_by_low (low)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS stock_locations (
  sku_key      VARBINARY(512) NOT NULL,
  location_key VARBINARY(512) NOT NULL,
  location     VARBINARY(512) NOT NULL,
  available    BIGINT NOT NULL,
  pre          BIGINT NOT NULL,
  locked       BIGINT NOT NULL,
  sold         BIGINT NOT NULL,
  recounted    BIGINT NOT NULL,
  PRIMARY KEY (sku_key, location_key),
  KEY stock_locations_by_location (location_key, sku_key)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS stock_history (
  sku_key   VARBINARY(512) NOT NULL,
  last_page BIGINT NOT NULL,
  history   MEDIUMBLOB NOT NULL,
  PRIMARY KEY (sku_key, last_page)
) ENGINE = InnoDB;

-- number is the creating commit's journal id times 65,536, plus a position in that commit.
CREATE TABLE IF NOT EXISTS orders (
  number   BIGINT NOT NULL PRIMARY KEY,
  id       VARBINARY(512) NOT NULL,
  status   VARBINARY(16) NOT NULL,
  customer VARBINARY(512) NOT NULL,
  -- The deadline while the order holds units, and zero after that.
  due_at   BIGINT NOT NULL,
  body     LONGBLOB NOT NULL,
  UNIQUE KEY orders_by_id (id),
  -- One index serves both lists and expiry, since each costs an insert a tenth more.
  KEY orders_by_status (status, due_at),
  KEY orders_by_customer (customer)
) ENGINE = InnoDB;

-- One row for each commit, with what it added to the totals. seq follows commit
-- order, which id does not, so it is set after the commit.
CREATE TABLE IF NOT EXISTS journal (
  id           BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  seq          BIGINT,
  committed_at BIGINT NOT NULL,
  pages        BIGINT NOT NULL,
  -- A bit for each type of event in those pages, so that a filtered reader can skip them.
  event_types  BIGINT NOT NULL DEFAULT 0,
  products     BIGINT NOT NULL,
  available    BIGINT NOT NULL,
  pre          BIGINT NOT NULL,
  locked       BIGINT NOT NULL,
  sold         BIGINT NOT NULL,
  KEY journal_by_seq (seq),
  KEY journal_by_time (committed_at)
) ENGINE = InnoDB;

-- id is the commit's journal id times 65,536, plus a position in that commit.
CREATE TABLE IF NOT EXISTS journal_pages (
  id   BIGINT NOT NULL PRIMARY KEY,
  body LONGBLOB NOT NULL
) ENGINE = InnoDB;

-- One row: the last seq given out, the totals up to it, and how far the journal is pruned.
CREATE TABLE IF NOT EXISTS journal_head (
  id           BIGINT NOT NULL PRIMARY KEY,
  -- Keeps this database's keys apart from another's in a shared etcd or Redis.
  instance     VARBINARY(32) NOT NULL,
  seq          BIGINT NOT NULL DEFAULT 0,
  pruned_seq   BIGINT NOT NULL DEFAULT 0,
  pruned_until BIGINT NOT NULL DEFAULT 0,
  products     BIGINT NOT NULL DEFAULT 0,
  available    BIGINT NOT NULL DEFAULT 0,
  pre          BIGINT NOT NULL DEFAULT 0,
  locked       BIGINT NOT NULL DEFAULT 0,
  sold         BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB;

INSERT IGNORE INTO journal_head (id, instance) VALUES (1, LOWER(HEX(RANDOM_BYTES(6))));

CREATE TABLE IF NOT EXISTS receipts (
  receipt_key VARBINARY(16) NOT NULL PRIMARY KEY,
  fingerprint BIGINT NOT NULL,
  lock_token  BIGINT NOT NULL,
  created_at  BIGINT NOT NULL,
  KEY receipts_by_time (created_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS locks (
  token       BIGINT NOT NULL PRIMARY KEY,
  owner       VARBINARY(512) NOT NULL,
  reason      VARBINARY(2000) NOT NULL,
  node        VARBINARY(512) NOT NULL,
  acquired_at BIGINT NOT NULL,
  expires_at  BIGINT NOT NULL,
  skus        MEDIUMBLOB NOT NULL,
  KEY locks_by_expiry (expires_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS sales (
  sale         BIGINT NOT NULL PRIMARY KEY,
  id           VARBINARY(512) NOT NULL,
  starts_at    BIGINT NOT NULL,
  ends_at      BIGINT NOT NULL,
  per_customer BIGINT NOT NULL,
  fingerprint  BIGINT NOT NULL,
  skus         MEDIUMBLOB NOT NULL,
  UNIQUE KEY sales_by_id (id)
) ENGINE = InnoDB;

-- Each node's heartbeat, with a JSON report of what only it knows.
CREATE TABLE IF NOT EXISTS nodes (
  id         VARBINARY(512) NOT NULL PRIMARY KEY,
  lock_store VARBINARY(2000) NOT NULL,
  started_at BIGINT NOT NULL,
  seen_at    BIGINT NOT NULL,
  report     MEDIUMBLOB NOT NULL
) ENGINE = InnoDB;
