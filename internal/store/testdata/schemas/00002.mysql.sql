CREATE TABLE `api_keys` (
  `id` varbinary(64) NOT NULL,
  `created_at` bigint NOT NULL,
  `receipt_key` varbinary(16) NOT NULL,
  `name` varbinary(512) NOT NULL,
  `role` varbinary(16) NOT NULL,
  `digest` varbinary(32) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB;
CREATE TABLE `feed_cursors` (
  `name` varbinary(512) NOT NULL,
  `seq` bigint NOT NULL,
  `page` bigint NOT NULL DEFAULT '0',
  `event` bigint NOT NULL DEFAULT '0',
  `failures` bigint NOT NULL DEFAULT '0',
  `last_error` varbinary(2000) NOT NULL DEFAULT '',
  `delivered_at` bigint NOT NULL DEFAULT '0',
  `next_attempt_at` bigint NOT NULL DEFAULT '0',
  PRIMARY KEY (`name`)
) ENGINE=InnoDB;
CREATE TABLE `journal` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `seq` bigint DEFAULT NULL,
  `committed_at` bigint NOT NULL,
  `pages` bigint NOT NULL,
  `event_types` bigint NOT NULL DEFAULT '0',
  `products` bigint NOT NULL,
  `available` bigint NOT NULL,
  `pre` bigint NOT NULL,
  `locked` bigint NOT NULL,
  `sold` bigint NOT NULL,
  PRIMARY KEY (`id`),
  KEY `journal_by_seq` (`seq`),
  KEY `journal_by_time` (`committed_at`)
) ENGINE=InnoDB;
CREATE TABLE `journal_head` (
  `id` bigint NOT NULL,
  `instance` varbinary(32) NOT NULL,
  `seq` bigint NOT NULL DEFAULT '0',
  `pruned_seq` bigint NOT NULL DEFAULT '0',
  `pruned_until` bigint NOT NULL DEFAULT '0',
  `products` bigint NOT NULL DEFAULT '0',
  `available` bigint NOT NULL DEFAULT '0',
  `pre` bigint NOT NULL DEFAULT '0',
  `locked` bigint NOT NULL DEFAULT '0',
  `sold` bigint NOT NULL DEFAULT '0',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB;
CREATE TABLE `journal_pages` (
  `id` bigint NOT NULL,
  `body` longblob NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB;
CREATE TABLE `leases` (
  `name` varbinary(512) NOT NULL,
  `node` varbinary(512) NOT NULL,
  `expires_at` bigint NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB;
CREATE TABLE `locks` (
  `token` bigint NOT NULL,
  `owner` varbinary(512) NOT NULL,
  `reason` varbinary(2000) NOT NULL,
  `node` varbinary(512) NOT NULL,
  `acquired_at` bigint NOT NULL,
  `expires_at` bigint NOT NULL,
  `skus` mediumblob NOT NULL,
  PRIMARY KEY (`token`),
  KEY `locks_by_expiry` (`expires_at`)
) ENGINE=InnoDB;
CREATE TABLE `nodes` (
  `id` varbinary(512) NOT NULL,
  `lock_store` varbinary(2000) NOT NULL,
  `started_at` bigint NOT NULL,
  `seen_at` bigint NOT NULL,
  `report` mediumblob NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB;
CREATE TABLE `orders` (
  `number` bigint NOT NULL,
  `id` varbinary(512) NOT NULL,
  `status` varbinary(16) NOT NULL,
  `customer` varbinary(512) NOT NULL,
  `due_at` bigint NOT NULL,
  `body` longblob NOT NULL,
  PRIMARY KEY (`number`),
  UNIQUE KEY `orders_by_id` (`id`),
  KEY `orders_by_status` (`status`,`due_at`),
  KEY `orders_by_customer` (`customer`)
) ENGINE=InnoDB;
CREATE TABLE `receipts` (
  `receipt_key` varbinary(16) NOT NULL,
  `fingerprint` bigint NOT NULL,
  `lock_token` bigint NOT NULL,
  `created_at` bigint NOT NULL,
  PRIMARY KEY (`receipt_key`),
  KEY `receipts_by_time` (`created_at`)
) ENGINE=InnoDB;
CREATE TABLE `sales` (
  `sale` bigint NOT NULL,
  `id` varbinary(512) NOT NULL,
  `starts_at` bigint NOT NULL,
  `ends_at` bigint NOT NULL,
  `per_customer` bigint NOT NULL,
  `fingerprint` bigint NOT NULL,
  `skus` mediumblob NOT NULL,
  PRIMARY KEY (`sale`),
  UNIQUE KEY `sales_by_id` (`id`)
) ENGINE=InnoDB;
CREATE TABLE `schema_versions` (
  `id` bigint unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB;
CREATE TABLE `stock` (
  `sku_key` varbinary(512) NOT NULL,
  `version` bigint NOT NULL,
  `updated_at` bigint NOT NULL,
  `available` bigint NOT NULL,
  `pre` bigint NOT NULL,
  `locked` bigint NOT NULL,
  `sold` bigint NOT NULL,
  `low` tinyint DEFAULT NULL,
  `history` binary(64) NOT NULL,
  `location_key` varbinary(512) NOT NULL DEFAULT '',
  `details` blob,
  PRIMARY KEY (`sku_key`),
  KEY `stock_by_location` (`location_key`),
  KEY `stock_by_low` (`low`)
) ENGINE=InnoDB;
CREATE TABLE `stock_history` (
  `sku_key` varbinary(512) NOT NULL,
  `last_page` bigint NOT NULL,
  `history` mediumblob NOT NULL,
  PRIMARY KEY (`sku_key`,`last_page`)
) ENGINE=InnoDB;
CREATE TABLE `stock_locations` (
  `sku_key` varbinary(512) NOT NULL,
  `location_key` varbinary(512) NOT NULL,
  `location` varbinary(512) NOT NULL,
  `available` bigint NOT NULL,
  `pre` bigint NOT NULL,
  `locked` bigint NOT NULL,
  `sold` bigint NOT NULL,
  `recounted` bigint NOT NULL,
  PRIMARY KEY (`sku_key`,`location_key`),
  KEY `stock_locations_by_location` (`location_key`,`sku_key`)
) ENGINE=InnoDB;
CREATE TABLE `webhooks` (
  `id` varbinary(64) NOT NULL,
  `created_at` bigint NOT NULL,
  `receipt_key` varbinary(16) NOT NULL,
  `url` varbinary(8192) NOT NULL,
  `event_types` bigint NOT NULL,
  `secret` varbinary(128) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB;
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (1, NULL, 1798896137120536, 1, 64, 1, 20, 0, 0, 0);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (2, NULL, 1798896137123808, 1, 64, 1, 5, 0, 0, 0);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (3, NULL, 1798896137126050, 1, 64, 0, 5, 0, 0, 0);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (4, NULL, 1798896137129323, 1, 64, 0, 0, 0, 0, 0);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (5, NULL, 1798896137134820, 1, 5, 0, -4, 0, 0, 4);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (6, NULL, 1798896137138122, 1, 32, 0, 2, 0, 0, -2);
INSERT INTO journal (id, seq, committed_at, pages, event_types, products, available, pre, locked, sold) VALUES (7, NULL, 1798896137141424, 1, 1, 0, -3, 0, 3, 0);
INSERT INTO journal_head (id, instance, seq, pruned_seq, pruned_until, products, available, pre, locked, sold) VALUES (1, X'363533653635316132666430', 0, 0, 0, 0, 0, 0, 0, 0);
INSERT INTO journal_pages (id, body) VALUES (65536, X'34ccd300066416253dab1898a3736574a6746573746572a0c09193a34d5547941400000093a764656661756c7494140000001490c090');
INSERT INTO journal_pages (id, body) VALUES (131072, X'32c4d300066416253db7e098a3736574a6746573746572a0c09193a3544541940500000093a56c6565647394050000000590c090');
INSERT INTO journal_pages (id, body) VALUES (196608, X'31c0d300066416253dc0a298a3736574a6746573746572a0c09193a3544541940500000093a4796f726b94050000000590c090');
INSERT INTO journal_pages (id, body) VALUES (262144, X'2eb4d300066416253dcd6b98a36b6974a6746573746572a0c09193a447494654940000000093a094000000000090c090');
INSERT INTO journal_pages (id, body) VALUES (327680, X'6ff06ed300066416253de2e498a473616c65a6746573746572a095a470616964a3616e6ea0a470616964019393a447494654940000000093a094000000000093a34d554794fe00000293a764656661756c7494120000021493a354454194fe00000293a56c6565647394030000020590c090');
INSERT INTO journal_pages (id, body) VALUES (393216, X'62f061d300066416253defca98a6726566756e64a6746573746572a095a470616964a3616e6ea470616964a470616964029293a34d554794010000ff93a764656661756c7494130000011493a354454194010000ff93a56c6565647394040000010590c090');
INSERT INTO journal_pages (id, body) VALUES (458752, X'47f046d300066416253dfcb098a56f72646572a6746573746572a095a3647565a3626f62a0a66c6f636b6564019193a34d554794fd00030093a764656661756c7494100003011490c090');
INSERT INTO orders (number, id, status, customer, due_at, body) VALUES (327680, X'70616964', X'70616964', X'616e6e', 0, X'9da470616964a470616964a3616e6ec4009196a447494654a094000101009292a34d55470192a3544541019294a34d5547a764656661756c7494000101000094a3544541a56c656564739400010100d300066416253dd49101c70cff00000000fffffff1886e0900cf43fdcb1cd6e98013c3c2c2029294d7ff2024c2806b38fa09a473616c65a470616964a674657374657294d7ff20ee4c406b38fa09a6726566756e64a470616964a6746573746572c0');
INSERT INTO orders (number, id, status, customer, due_at, body) VALUES (458752, X'647565', X'6c6f636b6564', X'626f62', 1798896136000000, X'9da3647565a66c6f636b6564a3626f62c4009196a34d5547a09403000000909194a0a764656661756c7494030000000001d6ff6b38fa08cfa280cfeddadf0dd3c3c2c2019194d7ff21b7d6006b38fa09a56f72646572a66c6f636b6564a6746573746572c0');
INSERT INTO receipts (receipt_key, fingerprint, lock_token, created_at) VALUES (X'03261c6273dbafae60aaadd3c4a71d9a', -7365012338392759741, 0, 1798896137138122);
INSERT INTO sales (sale, id, starts_at, ends_at, per_customer, fingerprint, skus) VALUES (1798896137131153, X'737072696e67', 0, 0, 0, 6747027917847162525, X'544541');
INSERT INTO schema_versions (version_id, is_applied) VALUES (0, 1);
INSERT INTO schema_versions (version_id, is_applied) VALUES (1, 1);
INSERT INTO schema_versions (version_id, is_applied) VALUES (2, 1);
INSERT INTO stock (sku_key, version, updated_at, available, pre, locked, sold, low, history, location_key, details) VALUES (X'67696674', 2, 1798896137134820, 0, 0, 0, 0, NULL, X'80801080801400000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', X'', X'95a447494654a00096000000009200c70cff00000000fffffff1886e0900c29292a34d55470192a354454101');
INSERT INTO stock (sku_key, version, updated_at, available, pre, locked, sold, low, history, location_key, details) VALUES (X'6d7567', 4, 1798896137141424, 16, 0, 3, 1, 0, X'80800480801480801880801c00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', X'64656661756c74', X'95a34d5547a764656661756c741496000003009200c70cff00000000fffffff1886e0900c290');
INSERT INTO stock (sku_key, version, updated_at, available, pre, locked, sold, low, history, location_key, details) VALUES (X'746561', 4, 1798896137138122, 9, 0, 0, 1, 0, X'80800880800c80801480801800000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', X'', X'95a3544541a00096000000d300066416253dd4919200c70cff00000000fffffff1886e0900c290');
INSERT INTO stock_locations (sku_key, location_key, location, available, pre, locked, sold, recounted) VALUES (X'746561', X'6c65656473', X'6c65656473', 4, 0, 0, 1, 5);
INSERT INTO stock_locations (sku_key, location_key, location, available, pre, locked, sold, recounted) VALUES (X'746561', X'796f726b', X'796f726b', 5, 0, 0, 0, 5);
