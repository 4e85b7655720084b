package inventory

// allocate fills a quantity from one location if one can, and otherwise from each
// in turn. Either way, it backorders as few units as it can.
func (p *Product) allocate(quantity int64, take func(*Level, int64)) {
	if level := p.bestSingleLevel(quantity); level != nil {
		take(level, quantity)
		return
	}
	backorders := quantity
	for i := range p.Levels {
		backorders -= min(backorders, p.inStockAt(&p.Levels[i]))
	}
	fromStock := quantity - backorders
	for i := range p.Levels {
		level := &p.Levels[i]
		inStock := min(fromStock, p.inStockAt(level))
		owed := min(backorders, p.SellableAt(level)-inStock)
		if inStock+owed > 0 {
			take(level, inStock+owed)
		}
		fromStock, backorders = fromStock-inStock, backorders-owed
	}
}

// bestSingleLevel returns the first level that has the quantity in stock or, of
// those that can backorder the rest, the one that has most. It is nil if none can.
func (p *Product) bestSingleLevel(quantity int64) *Level {
	var best *Level
	for i := range p.Levels {
		switch level := &p.Levels[i]; {
		case p.SellableAt(level) < quantity:
		case level.Counts.Available >= quantity:
			return level
		case best == nil || level.Counts.Available > best.Counts.Available:
			best = level
		}
	}
	return best
}

// inStockAt is the part of SellableAt that would be no backorder.
func (p *Product) inStockAt(level *Level) int64 {
	return max(0, level.Counts.Available-max(0, p.Floor))
}
