package inventory

import "time"

// checkFences refuses a request that names a product under somebody else's lock.
func (s *Stock) checkFences(slots []*slot) error {
	var holders []Holder
	for _, slot := range slots {
		if fence := slot.Fence; s.Now.Before(fence.Until) && fence.Token != s.Token {
			holders = append(holders, Holder{SKU: slot.SKU, Token: fence.Token, ExpiresAt: fence.Until})
		}
	}
	if len(holders) > 0 {
		return HeldBy(holders)
	}
	return nil
}

// Grant locks existing products until a time, and returns a token that is at
// least atLeast, and above any that those products have had.
func (s *Stock) Grant(skus []string, atLeast int64, until time.Time) (int64, error) {
	slots, err := s.claimedStocked(skus)
	if err != nil {
		return 0, err
	}
	if err := s.checkFences(slots); err != nil {
		return 0, err
	}
	token := atLeast
	for _, slot := range slots {
		token = max(token, slot.Fence.Token+1)
	}
	for _, slot := range slots {
		slot.Fence = Fence{token, until}
	}
	return token, nil
}

// Refence moves the end of a lock; the zero time releases it. A product that
// has since been granted to another is left alone.
func (s *Stock) Refence(skus []string, token int64, until time.Time) error {
	keys := KeysOf(skus)
	if err := s.Require(keys); err != nil {
		return err
	}
	for _, key := range keys {
		if product := s.Product(key); product.Fence.Token == token {
			product.Fence.Until = until
		}
	}
	return nil
}

func (s *Stock) claimedStocked(skus []string) ([]*slot, error) {
	slots, err := s.claimed(KeysOf(skus))
	if err != nil {
		return nil, err
	}
	for _, slot := range slots {
		if slot.Exists() && slot.IsKit() {
			return nil, Invalid("skus", "names the kit %q; name its components instead", slot.SKU)
		}
	}
	return slots, checkStocked(slots, func(i int) string { return skus[i] })
}
