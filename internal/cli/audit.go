package cli

import (
	"context"
	"fmt"
)

type auditCommand struct{}

func (*auditCommand) Run(ctx context.Context, s *session) error {
	audit, err := s.GetAudit(ctx)
	if err != nil {
		return err
	}
	err = s.show(audit, func(t *table) {
		if audit.OK {
			t.row(fmt.Sprintf("OK: the books balance. Products checked: %d. Orders checked: %d.", audit.Products, audit.Orders))
			return
		}
		t.header("SKU LOCATION ORDER PROBLEM")
		for _, p := range audit.Problems {
			t.row(p.SKU, p.Location, p.Order, p.Detail)
		}
	})
	if err == nil && !audit.OK {
		return fmt.Errorf("the books do not balance; problems found: %d", len(audit.Problems))
	}
	return err
}
