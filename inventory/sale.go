package inventory

import "time"

// Sale puts times and a shared customer limit on a set of products.
type Sale struct {
	ID string
	// Serial tells this sale from an earlier one with the same ID.
	Serial int64
	SKUs   []string
	// StartsAt and EndsAt are zero for no bound.
	StartsAt, EndsAt time.Time
	// PerCustomer is zero for no limit.
	PerCustomer int64
	// Fingerprint identifies the request that created the sale.
	Fingerprint uint64
}

// CheckOpen refuses a time outside the sale's.
func (s *Sale) CheckOpen(now time.Time) error {
	switch {
	case now.Before(s.StartsAt):
		return Refuse(SaleNotOpen, "the sale %q opens at %s", s.ID, s.StartsAt.UTC().Format(time.RFC3339))
	case !s.EndsAt.IsZero() && !now.Before(s.EndsAt):
		return Refuse(SaleNotOpen, "the sale %q closed at %s", s.ID, s.EndsAt.UTC().Format(time.RFC3339))
	}
	return nil
}

func (s *Stock) checkSalesOpen(slots []*slot) error {
	for _, slot := range slots {
		if sale := s.Sales[slot.Sale]; sale != nil {
			if err := sale.CheckOpen(s.Now); err != nil {
				return err
			}
		}
	}
	return nil
}

// StartSale puts existing products, which are in no other sale, into this one.
func (s *Stock) StartSale(sale *Sale) error {
	slots, err := s.claimedStocked(sale.SKUs)
	if err != nil {
		return err
	}
	for _, slot := range slots {
		if other := s.Sales[slot.Sale]; other != nil {
			return Refuse(InvalidState, "%q is in the sale %q; delete that sale first", slot.SKU, other.ID)
		}
	}
	for i, slot := range slots {
		slot.Sale, slot.SaleID, sale.SKUs[i] = sale.Serial, sale.ID, slot.SKU
	}
	s.Sales[sale.Serial] = sale
	return nil
}

// EndSale returns a sale's products to ordinary selling.
func (s *Stock) EndSale(sale *Sale) error {
	keys := KeysOf(sale.SKUs)
	if err := s.Require(keys); err != nil {
		return err
	}
	for _, key := range keys {
		product := s.Product(key)
		product.Sale, product.SaleID = 0, ""
	}
	delete(s.Sales, sale.Serial)
	return nil
}
