// Package ledgertest writes requests as lines of text, draws them at random, and decides them in memory.
package ledgertest

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/stocklock/stocklock/internal/ledger"
	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// Step is a parsed line: a verb, the name that it acts on, and then any items and options.
//
//	order o1 MUG:2 TEA@leeds:1 customer=ann ttl=60
//
// Any step takes key=, an idempotency key, and lock=, the name of a lock whose token it carries.
type Step struct {
	Line, Verb, Name string
	Items            []orders.Item
	Options          map[string]string
}

// Parse reads a line, and panics if a number in it is malformed.
func Parse(line string) Step {
	words := strings.Fields(line)
	step := Step{Line: line, Verb: words[0], Name: words[1], Options: map[string]string{}}
	for _, word := range words[2:] {
		if product, quantity, isItem := strings.Cut(word, ":"); isItem {
			sku, location, _ := strings.Cut(product, "@")
			step.Items = append(step.Items, orders.Item{SKU: sku, Location: location, Quantity: number(quantity)})
			continue
		}
		name, value, _ := strings.Cut(word, "=")
		step.Options[name] = value
	}
	return step
}

func number(text string) int64 {
	value, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		panic(err)
	}
	return value
}

// Has reports whether the step has an option.
func (s Step) Has(option string) bool {
	_, has := s.Options[option]
	return has
}

// Number returns an option's value, or zero.
func (s Step) Number(option string) int64 { return number(cmp.Or(s.Options[option], "0")) }

// Seconds returns an option's value as a duration.
func (s Step) Seconds(option string) time.Duration {
	return time.Duration(s.Number(option)) * time.Second
}

// TTL is the step's ttl= or else the default of its verb. One below zero makes a hold that is due at once.
func (s Step) TTL() time.Duration {
	switch {
	case s.Has("ttl"):
		return s.Seconds("ttl")
	case s.Verb == "cart":
		return orders.CartTTL
	case s.Verb == "lock" || s.Verb == "renew":
		return ledger.LockTTL
	}
	return orders.OrderTTL
}

func (s Step) optional(option string) *int64 {
	if !s.Has(option) {
		return nil
	}
	return new(s.Number(option))
}

// Names turns the words of steps into values.
type Names struct {
	// Start is the time from which a sale's starts= and ends= count seconds.
	Start time.Time
	// Tokens has the token of each lock that was granted, by the name in its step.
	Tokens map[string]int64
}

// Learn remembers the lock that a step was granted, if any.
func (n *Names) Learn(step Step, verdict ledger.Verdict) {
	if step.Verb == "lock" && verdict.Result.Lock != nil {
		n.Tokens[step.Name] = verdict.Result.Lock.Token
	}
}

// token is one that no lock has, if the name was never granted one.
func (n *Names) token(name string) int64 { return cmp.Or(n.Tokens[name], 1) }

// Request builds a step's request, or returns the refusal of its constructor.
func (n *Names) Request(step Step) (*ledger.Request, error) {
	command, err := n.command(step)
	request := &ledger.Request{Command: command, Actor: "tester"}
	if step.Has("lock") {
		request.Token = n.token(step.Options["lock"])
	}
	if step.Has("key") {
		request.Retry = ledger.IdempotencyReceipt(step.Options["key"], orders.Fingerprint(0, step.Line))
	}
	return request, err
}

func (n *Names) command(s Step) (ledger.Command, error) {
	var skus []string
	var settings []inventory.Setting
	var components []inventory.Component
	for _, item := range s.Items {
		skus = append(skus, item.SKU)
		settings = append(settings, inventory.Setting{SKU: item.SKU, Location: item.Location, OnHand: new(item.Quantity)})
		components = append(components, inventory.Component{SKU: item.SKU, Quantity: item.Quantity})
	}
	switch s.Verb {
	case "set":
		return ledger.Set(inventory.Setting{
			SKU: s.Name, Location: s.Options["at"], OnHand: s.optional("on_hand"), Committed: s.Number("committed"),
			LowStock: s.optional("low"), Floor: s.optional("floor"), PerCustomer: s.optional("limit"), IfVersion: s.optional("if_version"),
		})
	case "count":
		return ledger.SetMany(settings)
	case "adjust":
		return ledger.Adjust(s.Options["id"], s.Options["reason"],
			inventory.Adjustment{SKU: s.Name, Location: s.Options["at"], ToLocation: s.Options["to"], Delta: s.Number("delta")})
	case "retire":
		return ledger.Retire(s.Name)
	case "kit":
		return ledger.SetKit(s.Name, components)
	case "unkit":
		return ledger.RetireKit(s.Name)
	case "lock":
		return ledger.Acquire(ledger.Lock{Owner: s.Name, SKUs: skus}, s.TTL())
	case "renew":
		return ledger.Renew(n.token(s.Name), s.TTL()), nil
	case "release":
		return ledger.Release(n.token(s.Name)), nil
	case "force":
		return ledger.Force(n.token(s.Name), s.Options["reason"])
	case "sale":
		return ledger.StartSale(inventory.Sale{ID: s.Name, SKUs: skus, PerCustomer: s.Number("limit"), StartsAt: n.Time(s, "starts"), EndsAt: n.Time(s, "ends")})
	case "endsale":
		return ledger.EndSale(s.Name), nil
	}
	return s.orderCommand()
}

// Time returns the time that an option names, or the zero one.
func (n *Names) Time(step Step, option string) time.Time {
	if !step.Has(option) {
		return time.Time{}
	}
	return n.Start.Add(step.Seconds(option))
}

func (s Step) orderCommand() (ledger.Command, error) {
	var basket orders.Basket
	if len(s.Items) > 0 {
		var err error
		if basket, err = orders.NewBasket(s.Items); err != nil {
			return ledger.Command{}, err
		}
	}
	customer := s.Options["customer"]
	request := func(status orders.Status) *orders.Request {
		return &orders.Request{ID: s.Name, Status: status, Basket: basket, TTL: s.TTL(), Customer: customer}
	}
	switch s.Verb {
	case "cart":
		return ledger.Place(request(orders.Cart))
	case "order":
		return ledger.Place(request(orders.Locked))
	case "sell":
		return ledger.Place(request(orders.Paid))
	case "queue":
		return ledger.PlaceOrReject(request(orders.Locked))
	case "edit":
		return ledger.Edit(s.Name, basket, customer)
	case "checkout":
		return ledger.Checkout(s.Name, s.TTL(), customer, basket)
	case "pay":
		if len(s.Items) == 0 {
			return ledger.Pay(s.Name, s.Has("reacquire")), nil
		}
		return ledger.PayPart(s.Name, s.Options["id"], basket, s.Has("reacquire"))
	case "refund":
		return ledger.Refund(s.Name, s.Options["id"], basket, s.Has("restock"))
	case "cancel", "discard":
		return ledger.Cancel(s.Name, s.Verb == "discard"), nil
	case "extend":
		return ledger.Extend(s.Name, s.TTL()), nil
	case "expire":
		return ledger.Expire(s.Name).Command, nil
	}
	return ledger.Command{}, fmt.Errorf("there is no verb %q", s.Verb)
}
