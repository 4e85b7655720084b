-- +goose NO TRANSACTION
-- +goose Up

-- Which node does a job that only one may do.
CREATE TABLE IF NOT EXISTS leases (
  name       VARBINARY(512) NOT NULL PRIMARY KEY,
  node       VARBINARY(512) NOT NULL,
  expires_at BIGINT NOT NULL
) ENGINE = InnoDB;

-- How far each consumer of the feed has come. seq is the first commit that it still needs.
CREATE TABLE IF NOT EXISTS feed_cursors (
  name            VARBINARY(512) NOT NULL PRIMARY KEY,
  seq             BIGINT NOT NULL,
  page            BIGINT NOT NULL DEFAULT 0,
  event           BIGINT NOT NULL DEFAULT 0,
  failures        BIGINT NOT NULL DEFAULT 0,
  last_error      VARBINARY(2000) NOT NULL DEFAULT '',
  delivered_at    BIGINT NOT NULL DEFAULT 0,
  next_attempt_at BIGINT NOT NULL DEFAULT 0
) ENGINE = InnoDB;

-- A webhook's cursor has its id for a name. receipt_key lets a retry find what it created.
CREATE TABLE IF NOT EXISTS webhooks (
  id          VARBINARY(64) NOT NULL PRIMARY KEY,
  created_at  BIGINT NOT NULL,
  receipt_key VARBINARY(16) NOT NULL,
  url         VARBINARY(8192) NOT NULL,
  event_types BIGINT NOT NULL,
  secret      VARBINARY(128) NOT NULL
) ENGINE = InnoDB;

-- digest is the key's SHA-256. The key itself is never stored.
CREATE TABLE IF NOT EXISTS api_keys (
  id          VARBINARY(64) NOT NULL PRIMARY KEY,
  created_at  BIGINT NOT NULL,
  receipt_key VARBINARY(16) NOT NULL,
  name        VARBINARY(512) NOT NULL,
  role        VARBINARY(16) NOT NULL,
  digest      VARBINARY(32) NOT NULL
) ENGINE = InnoDB;
