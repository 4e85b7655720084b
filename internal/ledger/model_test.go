package ledger_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
)

// model is the API's rules written the slow, plain way. It keeps a record of
// every single unit that an order has, and no counter but the units on hand.
// All its names are in lower case. A rule refuses by returning a code.
type model struct {
	now      time.Time
	names    *ledgertest.Names
	products map[string]modelProduct
	orders   map[string]*modelOrder
	receipts map[string]string
	// locks and sales are known by the number of the step that made them. granted has the last lock of each name.
	steps   int
	locks   map[int]time.Time
	granted map[string]int
	sales   map[int]ledgertest.Step
}

type modelProduct struct {
	exists            bool
	onHand            map[string]int64
	recipe            map[string]int64
	floor, low, limit int64
	lock, sale        int
}

const ok = "ok"

func newModel(names *ledgertest.Names) *model {
	return &model{
		now: names.Start, names: names, products: map[string]modelProduct{}, orders: map[string]*modelOrder{},
		receipts: map[string]string{}, locks: map[int]time.Time{}, granted: map[string]int{}, sales: map[int]ledgertest.Step{},
	}
}

func (m *model) clone() *model {
	c := *m
	c.products, c.orders = maps.Clone(m.products), maps.Clone(m.orders)
	c.receipts, c.locks, c.granted, c.sales = maps.Clone(m.receipts), maps.Clone(m.locks), maps.Clone(m.granted), maps.Clone(m.sales)
	for sku, product := range c.products {
		product.onHand = maps.Clone(product.onHand)
		c.products[sku] = product
	}
	return &c
}

// apply returns a step's code and the alerts that it raises.
func (m *model) apply(step ledgertest.Step) (code string, alerts []string) {
	m.steps++
	receipts := receiptsOf(step)
	retried := false
	for id, request := range receipts {
		if earlier, found := m.receipts[id]; found && earlier != request {
			return "id_conflict", nil
		} else if found {
			retried = true
		}
	}
	step = ledgertest.Parse(strings.ToLower(step.Line))
	creates := slices.Contains([]string{"cart", "order", "sell", "queue"}, step.Verb)
	switch order := m.orders[step.Name]; {
	case retried:
		return ok, nil
	case step.Has("lock") && !m.isLive(m.granted[step.Options["lock"]]) && (!creates || order == nil):
		return "lock_lost", nil
	case !creates && order != nil && order.isOpen() && !m.now.Before(order.deadline):
		_, alerts = m.attempt(func() string { return m.expire(m.change(step.Name)) })
	}
	code, more := m.attempt(func() string { return m.decide(step) })
	if step.Verb == "queue" && !slices.Contains([]string{ok, "id_conflict", "product_locked"}, code) {
		code, m.orders[step.Name] = ok, &modelOrder{status: "rejected", request: requestOf(step), customer: step.Options["customer"], checkedOut: true}
	}
	if code == ok {
		maps.Copy(m.receipts, receipts)
	}
	return code, append(alerts, more...)
}

func receiptsOf(step ledgertest.Step) map[string]string {
	receipts := map[string]string{}
	if step.Has("key") {
		receipts[step.Options["key"]] = step.Line
	}
	step = ledgertest.Parse(strings.ToLower(step.Line))
	if step.Verb == "adjust" || step.Verb == "refund" || (step.Verb == "pay" && len(step.Items) > 0) {
		receipts[step.Name+" "+step.Options["id"]] = fmt.Sprintln(step.Verb, step.Items, step.Has("restock"),
			step.Options["delta"], step.Options["at"], step.Options["to"])
	}
	return receipts
}

// attempt runs a rule, and undoes it if it refuses.
func (m *model) attempt(rule func() string) (code string, alerts []string) {
	before := m.clone()
	if code = rule(); code != ok {
		*m = *before
		return code, nil
	}
	for sku := range m.products {
		was, is := before.conditions(sku), m.conditions(sku)
		for condition := range is {
			if !was[condition] && (before.isStocked(sku) || condition == "short") {
				alerts = append(alerts, sku+" stock."+condition)
			}
		}
	}
	return ok, alerts
}

func (m *model) conditions(sku string) map[string]bool {
	if !m.isStocked(sku) {
		return nil
	}
	product := m.products[sku]
	var available, sellable int64
	conditions := map[string]bool{}
	for location := range product.onHand {
		available, sellable = available+m.available(sku, location), sellable+m.sellable(sku, location)
		conditions["short"] = conditions["short"] || m.available(sku, location) < min(0, product.floor)
	}
	conditions["low"], conditions["out"], conditions["back"] = available <= product.low, sellable == 0, sellable > 0
	maps.DeleteFunc(conditions, func(_ string, holds bool) bool { return !holds })
	return conditions
}

func (m *model) count(matches func(*modelOrder, unit) bool) (count int64) {
	for _, order := range m.orders {
		for _, line := range order.lines {
			for _, unit := range line.units {
				if matches(order, unit) {
					count++
				}
			}
		}
	}
	return count
}

func (m *model) available(sku, location string) int64 {
	return m.products[sku].onHand[location] -
		m.count(func(_ *modelOrder, u unit) bool { return u.sku == sku && u.location == location && u.state == "held" })
}

func (m *model) sellable(sku, location string) int64 {
	if _, stocked := m.products[sku].onHand[location]; !stocked {
		return 0
	}
	return max(0, m.available(sku, location)-m.products[sku].floor)
}

func (m *model) isKit(sku string) bool {
	return m.products[sku].exists && m.products[sku].recipe != nil
}
func (m *model) isStocked(sku string) bool { return m.products[sku].exists && !m.isKit(sku) }
func (m *model) isLive(lock int) bool      { return m.now.Before(m.locks[lock]) }

func (m *model) isFenced(sku string, step ledgertest.Step) bool {
	lock := m.products[sku].lock
	return m.isLive(lock) && m.granted[step.Options["lock"]] != lock
}

func (m *model) decide(step ledgertest.Step) string {
	switch step.Verb {
	case "set", "adjust", "retire", "kit", "unkit":
		if m.isFenced(step.Name, step) {
			return "product_locked"
		}
		product := m.products[step.Name]
		code := m.changeProduct(&product, step)
		m.products[step.Name] = product
		if step.Verb == "kit" && code == ok {
			_, code = m.flatten(step.Name, nil)
		}
		return code
	case "count":
		return m.countMany(step)
	case "lock", "sale":
		return m.startLockOrSale(step)
	case "renew":
		if !m.isLive(m.granted[step.Name]) {
			return "lock_lost"
		}
		m.locks[m.granted[step.Name]] = m.now.Add(step.TTL())
		return ok
	case "release", "force":
		delete(m.locks, m.granted[step.Name])
		return ok
	case "endsale":
		before := len(m.sales)
		maps.DeleteFunc(m.sales, func(_ int, sale ledgertest.Step) bool { return sale.Name == step.Name })
		return when(len(m.sales) == before, "not_found")
	}
	return m.decideOrder(step)
}

func when(refused bool, code string) string {
	if refused {
		return code
	}
	return ok
}

func (m *model) countMany(step ledgertest.Step) string {
	for _, item := range step.Items {
		if m.isFenced(item.SKU, step) {
			return "product_locked"
		}
	}
	for _, item := range step.Items {
		line := fmt.Sprintf("set %s on_hand=%d at=%s lock=%s", item.SKU, item.Quantity, item.Location, step.Options["lock"])
		if code := m.decide(ledgertest.Parse(line)); code != ok {
			return code
		}
	}
	return ok
}

// meant returns the location that a write means, or "" if that is unclear.
func (p *modelProduct) meant(location string) string {
	if location != "" || len(p.onHand) > 1 {
		return location
	}
	for only := range p.onHand {
		return only
	}
	return "default"
}

func (m *model) changeProduct(p *modelProduct, step ledgertest.Step) string {
	sku := step.Name
	inState := func(state string) bool {
		return m.count(func(_ *modelOrder, u unit) bool { return u.sku == sku && u.state == state }) > 0
	}
	switch {
	case step.Verb == "set":
		return cmp.Or(refusal(m.isKit(sku), "invalid_request"), p.set(step))
	case step.Verb == "kit":
		if _, inSale := m.sales[p.sale]; m.isStocked(sku) || inState("sold") || inSale {
			return "invalid_request"
		}
		p.exists, p.onHand, p.recipe = true, nil, map[string]int64{}
		for _, item := range step.Items {
			p.recipe[item.SKU] += item.Quantity
		}
		return ok
	case step.Verb == "unkit":
		p.exists = false
		return when(!m.isKit(sku), "not_found")
	case !m.isStocked(sku):
		return "not_found"
	case step.Verb == "retire":
		for location := range p.onHand {
			p.onHand[location] = 0
		}
		p.exists, p.floor, p.low, p.limit = false, 0, 0, 0
		return when(inState("held"), "invalid_state")
	}
	from, to, delta := p.meant(step.Options["at"]), step.Options["to"], step.Number("delta")
	_, stocked := p.onHand[from]
	switch {
	case from == "" || from == to || (!stocked && (delta < 0 || to != "")):
		return "invalid_request"
	case to == "":
		p.onHand[from] += delta
	case m.available(sku, from) < delta:
		return "insufficient_stock"
	default:
		p.onHand[from] -= delta
		p.onHand[to] += delta
	}
	return ok
}

// refusal is for cmp.Or: it is empty unless refused.
func refusal(refused bool, code string) string {
	if refused {
		return code
	}
	return ""
}

func (p *modelProduct) set(step ledgertest.Step) string {
	p.exists, p.recipe = true, nil
	for option, field := range map[string]*int64{"floor": &p.floor, "low": &p.low, "limit": &p.limit} {
		if step.Has(option) {
			*field = step.Number(option)
		}
	}
	location := p.meant(step.Options["at"])
	if location == "" {
		return when(step.Has("on_hand"), "invalid_request")
	}
	if p.onHand == nil {
		p.onHand = map[string]int64{}
	}
	p.onHand[location] += 0
	if step.Has("on_hand") {
		p.onHand[location] = step.Number("on_hand") - step.Number("committed")
	}
	return ok
}

// flatten returns the products in one unit of a product or kit.
func (m *model) flatten(sku string, inside []string) (map[string]int64, string) {
	switch {
	case slices.Contains(inside, sku):
		return nil, "invalid_request"
	case !m.products[sku].exists:
		return nil, "unknown_sku"
	case !m.isKit(sku):
		return map[string]int64{sku: 1}, ok
	}
	flat, code := map[string]int64{}, ok
	for component, times := range m.products[sku].recipe {
		parts, partCode := m.flatten(component, append(inside, sku))
		if partCode != ok && code != "invalid_request" {
			code = partCode
		}
		for part, each := range parts {
			flat[part] += each * times
		}
	}
	return flat, code
}

func (m *model) startLockOrSale(step ledgertest.Step) string {
	for _, sale := range m.sales {
		if sale.Name == step.Name {
			return when(sale.Line != step.Line, "id_conflict")
		}
	}
	var kit, unknown, fenced, inSale bool
	for _, item := range step.Items {
		product := m.products[item.SKU]
		_, selling := m.sales[product.sale]
		kit, unknown = kit || m.isKit(item.SKU), unknown || !product.exists
		if step.Verb == "lock" {
			fenced, product.lock = fenced || m.isLive(product.lock), m.steps
		} else {
			inSale, product.sale = inSale || selling, m.steps
		}
		m.products[item.SKU] = product
	}
	if step.Verb == "lock" {
		m.locks[m.steps], m.granted[step.Name] = m.now.Add(step.TTL()), m.steps
	} else {
		m.sales[m.steps] = step
	}
	return cmp.Or(refusal(kit, "invalid_request"), refusal(unknown, "unknown_sku"), refusal(fenced, "product_locked"), when(inSale, "invalid_state"))
}
