package ledgertest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Check runs a property on a fixed seed, unless -rapid.seed or -rapid.checks asks for other runs.
// The flags are the process's, so a package's properties must not run in parallel.
func Check(t *testing.T, runs int, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(runs), "rapid.nofailfile": "true"} {
		if setting := flag.Lookup(name); setting.Value.String() == setting.DefValue {
			_ = setting.Value.Set(value)
			defer func() { _ = setting.Value.Set(setting.DefValue) }()
		}
	}
	rapid.Check(t, property)
}

// SKUs are all the names that drawn steps give to products and kits.
var SKUs = []string{"A", "B", "C", "K", "L"}

// Opening is the stock that drawn steps assume.
var Opening = []string{"count - A:20 B@x:9 B@y:12 C@x:8", "kit K A:2 B:1", "kit L K:1 B:1"}

// Drawer makes steps that often meet each other's records.
type Drawer struct {
	// TTLs are the choices of ttl=, of which "" leaves it out.
	TTLs []string

	random *rand.Rand
	placed []Step
	drawn  []string
}

// Draw returns a step. It takes one seed from rapid, whose own choices lean too far to the first of each list.
func (d *Drawer) Draw(t *rapid.T) Step {
	d.random = rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "step"), uint64(len(d.drawn))))
	var line string
	switch roll := d.random.IntN(100); {
	case roll < 8 && len(d.drawn) > 0:
		line = d.pick(d.drawn...)
	case roll < 30 || len(d.placed) == 0:
		line = d.newOrder()
	case roll < 72:
		line = d.orderChange() + d.envelope()
	case roll < 91:
		line = d.stockChange() + d.envelope()
	default:
		line = d.lockOrSale()
	}
	d.drawn = append(d.drawn, line)
	return Parse(line)
}

func (d *Drawer) pick(choices ...string) string { return choices[d.random.IntN(len(choices))] }

// option draws one of an option's values, of which "" leaves it out.
func (d *Drawer) option(name string, values ...string) string {
	if value := d.pick(values...); value != "" {
		return " " + name + "=" + value
	}
	return ""
}

func (d *Drawer) envelope() string {
	if d.random.IntN(6) > 0 {
		return ""
	}
	return d.pick(" key=k"+strconv.Itoa(d.random.IntN(20)), " lock=p", " lock=q")
}

func (d *Drawer) items(most int) string {
	var items strings.Builder
	for range 1 + d.random.IntN(3) {
		fmt.Fprintf(&items, " %s:%d", d.pick("A", "A", "a", "B", "B", "b", "B@x", "B@Y", "C", "C@x", "K", "K", "K@x", "L"), 1+d.random.IntN(most))
	}
	return items.String()
}

func (d *Drawer) customer() string { return d.option("customer", "", "ann", "ann", "bob") }
func (d *Drawer) ttl() string      { return d.option("ttl", d.TTLs...) }

func (d *Drawer) newOrder() string {
	line := fmt.Sprintf("%s o%d", d.pick("cart", "cart", "order", "order", "order", "sell", "queue"), len(d.placed)+d.random.IntN(2)) +
		d.items(3) + d.customer() + d.ttl() + d.envelope()
	d.placed = append(d.placed, Parse(line))
	return line
}

func (d *Drawer) orderChange() string {
	order := d.placed[max(0, len(d.placed)-1-d.random.IntN(4))]
	item := order.Items[d.random.IntN(len(order.Items))]
	part := fmt.Sprintf(" %s%s:%d id=%d", item.SKU, d.pick("", "", "", "@x", "@y"), 1+d.random.IntN(2), d.random.IntN(8))
	if order.Verb == "cart" && d.random.IntN(2) == 0 {
		return d.pick("edit "+order.Name+d.items(4), "edit "+order.Name+part, "checkout "+order.Name+d.ttl()) + d.customer()
	}
	reacquire := d.pick("", " reacquire")
	verb, rest, _ := strings.Cut(d.pick(
		"edit "+d.items(4), "checkout "+d.pick("", part), "pay "+reacquire, "pay "+reacquire, "pay "+part+reacquire, "pay "+part+reacquire,
		"refund "+part, "refund "+part+" restock", "refund "+part+" restock", "cancel ", "discard ", "extend "+d.ttl(), "expire ",
	), " ")
	return verb + " " + order.Name + " " + rest
}

func (d *Drawer) stockChange() string {
	sku, at := d.pick("A", "a", "B", "B", "C", "C", "K"), d.option("at", "", "", "x", "X", "y")
	return d.pick(
		"set "+sku+at+d.option("on_hand", "0", "3", "15", "30")+d.option("committed", "", "", "2"),
		"set "+sku+at+d.option("on_hand", "", "25")+d.option("floor", "", "-3", "0", "2")+d.option("low", "", "0", "6"),
		"set "+sku+d.option("limit", "0", "0", "4", "7"),
		"count - "+d.pick("A", "C", "B@x")+":20 "+d.pick("B@y", "C@y", "B", "K")+":10",
		"adjust "+sku+at+d.option("delta", "-4", "-1", "6")+" id="+strconv.Itoa(d.random.IntN(12)),
		"adjust "+sku+at+d.option("delta", "1", "5")+d.option("to", "x", "y")+" id="+strconv.Itoa(d.random.IntN(12)),
		d.pick("retire "+sku, "retire C", "unkit "+d.pick("K", "L", "C")),
		"kit "+d.pick("K", "L", "C")+" "+d.pick("A:1", "B:2", "K:1", "L:1")+" "+d.pick("", "C:1", "a:1"),
	)
}

func (d *Drawer) lockOrSale() string {
	lock, sale, skus := d.pick("p", "q"), d.pick("s", "t"), " "+d.pick("A:1", "C:1", "B:1 c:1", "K:1")
	return d.pick(
		"lock "+lock+skus+d.ttl(), "renew "+lock+d.ttl(), "release "+lock, "force "+lock+" reason=stuck",
		"sale "+sale+skus+d.option("limit", "", "5")+d.option("starts", "", "", "", "20")+d.option("ends", "", "", "60"), "endsale "+sale,
	)
}
