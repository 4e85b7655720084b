package inventory

import "slices"

// The crossings, each raised once until the product has crossed back.
const (
	AlertLow   AlertKind = "stock.low"
	AlertOut   AlertKind = "stock.out"
	AlertBack  AlertKind = "stock.back"
	AlertShort AlertKind = "stock.short"
)

func appendCrossings(alerts []Alert, before, after *Product) []Alert {
	if !after.Stocked() {
		return alerts
	}
	sellable := after.Sellable()
	raise := func(kind AlertKind, crossed bool) {
		if crossed {
			alerts = append(alerts, Alert{kind, after.SKU, after.Counts().Available, sellable})
		}
	}
	// A new product has not fallen or come back from anywhere.
	if before.Stocked() {
		wasOut := before.Sellable() == 0
		raise(AlertLow, after.IsLow() && !before.IsLow())
		raise(AlertOut, sellable == 0 && !wasOut)
		raise(AlertBack, sellable > 0 && wasOut)
	}
	raise(AlertShort, after.isShort() && !before.isShort())
	return alerts
}

// isShort reports a location that owes more units than backorders account for.
func (p *Product) isShort() bool {
	return slices.ContainsFunc(p.Levels, func(level Level) bool { return level.Counts.Available < min(0, p.Floor) })
}
