-- +goose Up

CREATE TABLE pruned_units (
  customer TEXT NOT NULL,
  sku      TEXT NOT NULL,
  location TEXT NOT NULL,
  sale     INTEGER NOT NULL,
  sold     INTEGER NOT NULL,
  PRIMARY KEY (customer, sku, location, sale)
) WITHOUT ROWID;
