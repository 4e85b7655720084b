package cli

import (
	"context"
	"fmt"

	"github.com/stocklock/stocklock/internal/server"
)

type copyCommand struct {
	Config server.CopyConfig `embed:""`
}

func (*copyCommand) Help() string {
	return `Stop the server first. The copy is one transaction: if it is interrupted, run it again.

  stocklock copy --data-dir ./stocklock-data --mysql 'shop:password@tcp(db:3306)/stock'`
}

func (c *copyCommand) Run(ctx context.Context) error {
	report, err := server.Copy(ctx, c.Config, func(table string, rows int64) { fmt.Printf("%-16s %d\n", table, rows) })
	if err != nil {
		return err
	}
	for _, problem := range report.Problems {
		note("SKU %q, location %q, order %q: %s", problem.SKU, problem.Location, problem.Order, problem.Detail)
	}
	if len(report.Problems) > 0 {
		return fmt.Errorf("the copy is complete, but its books do not balance; problems found: %d", len(report.Problems))
	}
	fmt.Printf("Copied, and the books balance. Products checked: %d. Orders checked: %d.\n", report.Products, report.Orders)
	fmt.Println("Serve with --mysql from now on: the folder still has the old store, which would sell the same units again.")
	return nil
}
