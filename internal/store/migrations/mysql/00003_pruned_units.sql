-- +goose NO TRANSACTION
-- +goose Up

-- The sold units of orders that have been pruned, which the audit and customer limits still count.
CREATE TABLE IF NOT EXISTS pruned_units (
  customer VARBINARY(512) NOT NULL,
  sku      VARBINARY(512) NOT NULL,
  location VARBINARY(512) NOT NULL,
  sale     BIGINT NOT NULL,
  sold     BIGINT NOT NULL,
  PRIMARY KEY (customer, sku, location, sale)
) ENGINE = InnoDB;
