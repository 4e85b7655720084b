package ledger_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
	"github.com/stocklock/stocklock/orders"
)

type modelOrder struct {
	status, customer, request  string
	deadline                   time.Time
	checkedOut, closed, lapsed bool
	lines                      []modelLine
}

type modelLine struct {
	sku, location string
	parts         map[string]int64
	// units has those from one place together, in the order in which the places were first used.
	units []unit
}

type unit struct {
	sku, location string
	sale          int
	// state is held, sold, refunded or released.
	state string
}

func (o *modelOrder) isOpen() bool { return o.status == "cart" || o.status == "locked" }

func (o *modelOrder) has(state string) bool {
	return slices.ContainsFunc(o.lines, func(line modelLine) bool { return line.count(state, "") > 0 })
}

func (u unit) is(sku, state, location string) bool {
	return u.sku == sku && (state == "" || u.state == state) && (location == "" || u.location == location)
}

// count returns how many whole products or kits the line has in a state and at a location, or in any.
func (l *modelLine) count(state, location string) int64 {
	var counts []int64
	for sku, each := range l.parts {
		var units int64
		for _, unit := range l.units {
			if unit.is(sku, state, location) {
				units++
			}
		}
		counts = append(counts, units/each)
	}
	return slices.Min(counts)
}

// change returns an order for changing. Clones of the model share those that are not changed.
func (m *model) change(id string) *modelOrder {
	order := *m.orders[id]
	order.lines = slices.Clone(order.lines)
	for i := range order.lines {
		order.lines[i].units = slices.Clone(order.lines[i].units)
	}
	m.orders[id] = &order
	return &order
}

// move changes the state of some of a line's products or kits. The state "" drops them, and "restocked" is a refund.
func (m *model) move(line *modelLine, quantity int64, location, from, to string) {
	backwards := from == "sold" || (from == "held" && to == "")
	if backwards {
		slices.Reverse(line.units)
		defer func() { slices.Reverse(line.units) }()
	}
	for sku, each := range line.parts {
		left := quantity * each
		for i := range line.units {
			unit := &line.units[i]
			if left == 0 || !unit.is(sku, from, location) {
				continue
			}
			left, unit.state = left-1, to
			switch product := m.products[sku]; to {
			case "sold":
				product.onHand[unit.location]--
			case "restocked":
				product.onHand[unit.location]++
				unit.state, product.exists = "refunded", true
				m.products[sku] = product
			}
		}
	}
	line.units = slices.DeleteFunc(line.units, func(u unit) bool { return u.state == "" })
}

func summed(items []orders.Item) []orders.Item {
	var sums []orders.Item
	for _, item := range items {
		if i := slices.IndexFunc(sums, func(sum orders.Item) bool { return sum.SKU == item.SKU && sum.Location == item.Location }); i >= 0 {
			sums[i].Quantity += item.Quantity
		} else {
			sums = append(sums, item)
		}
	}
	return sums
}

func quantities(items []orders.Item) map[string]int64 {
	sums := map[string]int64{}
	for _, item := range items {
		sums[item.SKU+"@"+item.Location] += item.Quantity
	}
	return sums
}

func statusOf(step ledgertest.Step) string {
	return map[string]string{"cart": "cart", "order": "locked", "queue": "locked", "sell": "paid"}[step.Verb]
}

func requestOf(step ledgertest.Step) string {
	return fmt.Sprintln(statusOf(step), quantities(step.Items), step.TTL(), step.Options["customer"])
}

func (m *model) deadline(step ledgertest.Step) time.Time {
	exact := m.now.Add(step.TTL())
	if exact.Nanosecond() == 0 {
		return exact
	}
	return time.Unix(exact.Unix()+1, 0)
}

func (m *model) decideOrder(step ledgertest.Step) string {
	before, existing := m.clone(), m.orders[step.Name]
	var code string
	switch status := statusOf(step); {
	case status != "" && existing != nil:
		return when(existing.request != requestOf(step), "id_conflict")
	case status != "":
		order := &modelOrder{status: status, customer: step.Options["customer"], request: requestOf(step), deadline: m.deadline(step), checkedOut: status != "cart"}
		m.orders[step.Name] = order
		code = m.fill(order, step)
	case existing == nil:
		return "not_found"
	default:
		code = m.changeOrder(m.change(step.Name), step)
	}
	if code != ok {
		return code
	}
	return m.checkLimits(before, step.Name)
}

func (m *model) changeOrder(o *modelOrder, step ledgertest.Step) string {
	switch {
	case step.Verb == "expire":
		return ok
	case step.Verb == "refund":
		_, code := m.movePart(o, step.Items, "sold", map[bool]string{true: "restocked", false: "refunded"}[step.Has("restock")])
		return code
	case step.Verb == "discard" && o.checkedOut:
		return "invalid_state"
	case step.Verb == "cancel" || step.Verb == "discard":
		if !o.closed && !o.isOpen() && !o.lapsed {
			return "invalid_state"
		}
		o.closed, o.lapsed = true, false
		return m.end(o, "cancelled")
	case o.closed || o.status == "rejected":
		return "invalid_state"
	case o.lapsed && o.checkedOut && step.Has("reacquire"):
		moved, code := m.movePart(o, step.Items, "released", "")
		if o.status = "paid"; code == ok {
			code = m.take(o, moved, step)
		}
		o.lapsed = code == ok && o.has("released")
		return code
	case o.lapsed:
		return "order_expired"
	}
	return m.changeLiveOrder(o, step)
}

func (m *model) changeLiveOrder(o *modelOrder, step ledgertest.Step) string {
	switch step.Verb {
	case "edit":
		o.customer = cmp.Or(step.Options["customer"], o.customer)
		return cmp.Or(refusal(o.checkedOut, "invalid_state"), m.fill(o, step))
	case "checkout":
		has := map[string]int64{}
		for _, line := range o.lines {
			has[line.sku+"@"+line.location] = line.count("", "")
		}
		if !o.checkedOut {
			o.status, o.checkedOut, o.deadline, o.customer = "locked", true, m.deadline(step), cmp.Or(step.Options["customer"], o.customer)
		}
		return when(len(step.Items) > 0 && !maps.Equal(has, quantities(step.Items)), "version_conflict")
	case "extend":
		if m.deadline(step).After(o.deadline) {
			o.deadline = m.deadline(step)
		}
		return when(!o.isOpen(), "invalid_state")
	}
	_, code := m.movePart(o, step.Items, "held", "sold")
	if !o.has("held") {
		o.status = "paid"
	}
	return cmp.Or(refusal(!o.checkedOut, "invalid_state"), code)
}

func (m *model) expire(o *modelOrder) string {
	o.lapsed = true
	return m.end(o, "expired")
}

func (m *model) end(o *modelOrder, status string) string {
	m.movePart(o, nil, "held", "released")
	if o.status = status; o.has("sold") || o.has("refunded") {
		o.status = "paid"
	}
	return ok
}

// movePart moves one item or, given none, all that it can. It returns how many of each line moved.
func (m *model) movePart(o *modelOrder, items []orders.Item, from, to string) ([]int64, string) {
	moved := make([]int64, len(o.lines))
	var item orders.Item
	if len(items) > 0 {
		item = items[0]
	}
	for i := range o.lines {
		if from == "sold" {
			i = len(o.lines) - 1 - i
		}
		line := &o.lines[i]
		if len(items) == 0 {
			moved[i] = line.count(from, "")
		} else if line.sku == item.SKU {
			moved[i] = min(item.Quantity, line.count(from, item.Location))
			item.Quantity -= moved[i]
		}
		m.move(line, moved[i], item.Location, from, to)
	}
	return moved, when(item.Quantity > 0, "invalid_state")
}

func (m *model) fill(o *modelOrder, step ledgertest.Step) string {
	old, more := o.lines, []int64{}
	o.lines = nil
	for _, item := range summed(step.Items) {
		line := modelLine{sku: item.SKU, location: item.Location}
		if i := slices.IndexFunc(old, func(l modelLine) bool { return l.sku == line.sku && l.location == line.location }); i >= 0 {
			line = old[i]
			m.move(&line, max(0, line.count("held", "")-item.Quantity), "", "held", "")
		} else if parts, code := m.flatten(item.SKU, nil); code != ok {
			return code
		} else {
			line.parts = parts
		}
		o.lines, more = append(o.lines, line), append(more, item.Quantity-line.count("held", ""))
	}
	return m.take(o, more, step)
}

func (m *model) take(o *modelOrder, more []int64, step ledgertest.Step) string {
	var unknown, closed, fenced, short bool
	for _, located := range []bool{true, false} {
		for i, quantity := range more {
			line := &o.lines[i]
			if quantity == 0 || (line.location != "") != located {
				continue
			}
			for sku, each := range line.parts {
				sale := m.sales[m.products[sku].sale]
				closed = closed || m.now.Before(m.names.Time(sale, "starts")) || (sale.Has("ends") && !m.now.Before(m.names.Time(sale, "ends")))
				unknown, fenced = unknown || !m.isStocked(sku), fenced || m.isFenced(sku, step)
				short = !m.allocate(line, sku, quantity*each, o.isOpen()) || short
			}
		}
	}
	return cmp.Or(refusal(unknown, "unknown_sku"), refusal(closed, "sale_not_open"), refusal(fenced, "product_locked"), when(short, "insufficient_stock"))
}

func (m *model) allocate(line *modelLine, sku string, quantity int64, hold bool) bool {
	product := m.products[sku]
	locations := slices.Sorted(maps.Keys(product.onHand))
	if line.location != "" {
		locations = []string{line.location}
	} else if able := slices.DeleteFunc(slices.Clone(locations), func(location string) bool { return m.sellable(sku, location) < quantity }); len(able) > 0 {
		locations = []string{slices.MaxFunc(able, func(a, b string) int {
			return cmp.Compare(min(quantity, m.available(sku, a)), min(quantity, m.available(sku, b)))
		})}
	}
	if _, selling := m.sales[product.sale]; !selling {
		product.sale = 0
	}
	shares := map[string]int64{}
	for _, backorder := range []bool{false, true} {
		for _, location := range locations {
			for ; quantity > 0 && shares[location] < m.sellable(sku, location) && (backorder || shares[location] < m.available(sku, location)); quantity-- {
				shares[location]++
			}
		}
	}
	for _, location := range locations {
		for range shares[location] {
			taken := unit{sku, location, product.sale, "held"}
			if !hold {
				taken.state = "sold"
				product.onHand[location]--
			}
			at := slices.IndexFunc(line.units, func(u unit) bool { return u.is(sku, "", location) && u.sale == taken.sale })
			if at < 0 {
				at = len(line.units)
			}
			line.units = slices.Insert(line.units, at, taken)
		}
	}
	return quantity == 0
}

// checkLimits refuses a change that leaves its customer with more than before, and more than a limit.
func (m *model) checkLimits(before *model, id string) string {
	customer := m.orders[id].customer
	exceeds := func(limit int64, counted func(unit) bool) bool {
		theirs := func(o *modelOrder, u unit) bool {
			return o.customer == customer && counted(u) && (u.state == "held" || u.state == "sold")
		}
		return limit > 0 && m.count(theirs) > before.count(theirs) && (customer == "" || m.count(theirs) > limit)
	}
	exceeded := false
	for sku, product := range m.products {
		exceeded = exceeded || exceeds(product.limit, func(u unit) bool { return u.sku == sku })
	}
	for serial, sale := range m.sales {
		exceeded = exceeded || exceeds(sale.Number("limit"), func(u unit) bool { return u.sale == serial })
	}
	return cmp.Or(refusal(exceeded && customer == "", "invalid_request"), when(exceeded, "limit_exceeded"))
}
