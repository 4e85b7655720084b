package store

import (
	"context"
	"database/sql"
	"fmt"
)

// MaxPartitions is MySQL's and MariaDB's limit for one table.
const MaxPartitions = 8192

// partitionStock splits the stock table by product, unless wanted is zero. It
// refuses a table with rows, since rebuilding that would stop every node's writes.
func partitionStock(ctx context.Context, pool *sql.DB, wanted int) error {
	if wanted == 0 {
		return nil
	}
	var current int
	var used bool
	err := pool.QueryRowContext(ctx, "SELECT COUNT(partition_name), EXISTS (SELECT 1 FROM stock) FROM information_schema.partitions "+
		"WHERE table_schema = DATABASE() AND table_name = 'stock'").Scan(&current, &used)
	if err != nil || current == wanted {
		return err
	}
	statement := fmt.Sprintf("ALTER TABLE stock PARTITION BY KEY (sku_key) PARTITIONS %d", wanted)
	if used {
		return fmt.Errorf("--partitions applies only at first start, and the stock table already has products in %d partitions; "+
			"leave the flag out, or stop every node and run: %s", current, statement)
	}
	if _, err := pool.ExecContext(ctx, statement); err != nil {
		return fmt.Errorf("--partitions: %w", err)
	}
	return nil
}
