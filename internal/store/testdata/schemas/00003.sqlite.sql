CREATE TABLE schema_versions (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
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
CREATE TABLE pruned_units (
  customer TEXT NOT NULL,
  sku      TEXT NOT NULL,
  location TEXT NOT NULL,
  sale     INTEGER NOT NULL,
  sold     INTEGER NOT NULL,
  PRIMARY KEY (customer, sku, location, sale)
) WITHOUT ROWID;
INSERT INTO schema_versions (version_id, is_applied) VALUES (0, 1);
INSERT INTO schema_versions (version_id, is_applied) VALUES (1, 1);
INSERT INTO schema_versions (version_id, is_applied) VALUES (2, 1);
INSERT INTO schema_versions (version_id, is_applied) VALUES (3, 1);
INSERT INTO stock (sku_key, version, updated_at, available, pre, locked, sold, low, history, location_key, details) VALUES ('gift', 2, 1798896137305710, 0, 0, 0, 0, NULL, X'808010808014', '', X'95a447494654a00096000000009200c70cff00000000fffffff1886e0900c29292a34d55470192a354454101');
INSERT INTO stock (sku_key, version, updated_at, available, pre, locked, sold, low, history, location_key, details) VALUES ('mug', 4, 1798896137311054, 16, 0, 3, 1, 0, X'80800480801480801880801c', 'default', X'95a34d5547a764656661756c741496000003009200c70cff00000000fffffff1886e0900c290');
INSERT INTO stock (sku_key, version, updated_at, available, pre, locked, sold, low, history, location_key, details) VALUES ('tea', 4, 1798896137309455, 9, 0, 0, 1, 0, X'80800880800c808014808018', '', X'95a3544541a00096000000d3000664162540794a9200c70cff00000000fffffff1886e0900c290');
INSERT INTO stock_locations (sku_key, location_key, location, available, pre, locked, sold, recounted) VALUES ('tea', 'leeds', 'leeds', 4, 0, 0, 1, 5);
INSERT INTO stock_locations (sku_key, location_key, location, available, pre, locked, sold, recounted) VALUES ('tea', 'york', 'york', 5, 0, 0, 0, 5);
INSERT INTO orders (number, id, status, customer, due_at, body) VALUES (327680, 'paid', 'paid', 'ann', 0, X'9da470616964a470616964a3616e6ec4009196a447494654a094000101009292a34d55470192a3544541019294a34d5547a764656661756c7494000101000094a3544541a56c656564739400010100d3000664162540794a01c70cff00000000fffffff1886e0900cf43fdcb1cd6e98013c3c2c2029294d7ff48e30ec06b38fa09a473616c65a470616964a674657374657294d7ff49c7a2606b38fa09a6726566756e64a470616964a6746573746572c0');
INSERT INTO orders (number, id, status, customer, due_at, body) VALUES (458752, 'due', 'locked', 'bob', 1798896136000000, X'9da3647565a66c6f636b6564a3626f62c4009196a34d5547a09403000000909194a0a764656661756c7494030000000001d6ff6b38fa08cfa280cfeddadf0dd3c3c2c2019194d7ff4a293ac06b38fa09a56f72646572a66c6f636b6564a6746573746572c0');
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (1, NULL, 1798896137301117, 1, 64, 1, 20, 0, 0, 0);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (2, NULL, 1798896137301765, 1, 64, 1, 5, 0, 0, 0);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (3, NULL, 1798896137302526, 1, 64, 0, 5, 0, 0, 0);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (4, NULL, 1798896137303758, 1, 64, 0, 0, 0, 0, 0);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (5, NULL, 1798896137305710, 1, 5, 0, -4, 0, 0, 4);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (6, NULL, 1798896137309455, 1, 32, 0, 2, 0, 0, -2);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (7, NULL, 1798896137311054, 1, 1, 0, -3, 0, 3, 0);
INSERT INTO journal_pages (id, body) VALUES (65536, X'34ccd30006641625406c7d98a3736574a6746573746572a0c09193a34d5547941400000093a764656661756c7494140000001490c090');
INSERT INTO journal_pages (id, body) VALUES (131072, X'32c4d30006641625406f0598a3736574a6746573746572a0c09193a3544541940500000093a56c6565647394050000000590c090');
INSERT INTO journal_pages (id, body) VALUES (196608, X'31c0d300066416254071fe98a3736574a6746573746572a0c09193a3544541940500000093a4796f726b94050000000590c090');
INSERT INTO journal_pages (id, body) VALUES (262144, X'2eb4d300066416254076ce98a36b6974a6746573746572a0c09193a447494654940000000093a094000000000090c090');
INSERT INTO journal_pages (id, body) VALUES (327680, X'6ff06ed30006641625407e6e98a473616c65a6746573746572a095a470616964a3616e6ea0a470616964019393a447494654940000000093a094000000000093a34d554794fe00000293a764656661756c7494120000021493a354454194fe00000293a56c6565647394030000020590c090');
INSERT INTO journal_pages (id, body) VALUES (393216, X'62f061d30006641625408d0f98a6726566756e64a6746573746572a095a470616964a3616e6ea470616964a470616964029293a34d554794010000ff93a764656661756c7494130000011493a354454194010000ff93a56c6565647394040000010590c090');
INSERT INTO journal_pages (id, body) VALUES (458752, X'47f046d3000664162540934e98a56f72646572a6746573746572a095a3647565a3626f62a0a66c6f636b6564019193a34d554794fd00030093a764656661756c7494100003011490c090');
INSERT INTO journal_head (id, instance, seq, pruned_seq, pruned_until, products, available, pre, locked, sold) VALUES (1, '89c3dcc12ed5', 0, 0, 0, 0, 0, 0, 0, 0);
INSERT INTO receipts (receipt_key, fingerprint, lock_token, created_at) VALUES (X'03261c6273dbafae60aaadd3c4a71d9a', -7365012338392759741, 0, 1798896137309455);
INSERT INTO sales (sale, id, starts_at, ends_at, per_customer, fingerprint, skus) VALUES (1798896137304394, 'spring', 0, 0, 0, 6747027917847162525, X'544541');
