package torture

import (
	"fmt"
	"testing"

	"github.com/anishathalye/porcupine"

	"github.com/stocklock/stocklock/api"
)

// A shelf is a few products, with the orders that compete for them. Each has a history of its own, and is small,
// since checking one takes time that grows exponentially. The orders want about twice what there is.
const shelfProducts, shelfUnits, shelfOrders = 2, 5, 8

type units [shelfProducts]int64

type verb string

const (
	place   verb = "place"
	pay     verb = "pay"
	cancel  verb = "cancel"
	expire  verb = "expire"
	look    verb = "look at"
	count   verb = "count"
	lock    verb = "lock"
	deliver verb = "deliver under the lock"
	unlock  verb = "unlock"
)

// call is what a client sent. Its subject is an order or, for count and deliver, a product.
type call struct {
	verb    verb
	subject int
	cart    units
}

// answer is what it saw.
type answer struct {
	// unknown stands for a 503, a timeout or a broken connection.
	unknown bool
	refusal api.Code
	status  api.OrderStatus
	counts  api.Counts
}

// shelfState is the specification: one shelf on one machine that never fails. It shares no code with the product.
type shelfState struct {
	counts                      [shelfProducts]api.Counts
	orders                      [shelfOrders]api.OrderStatus
	locked, unlocked, delivered bool
}

var shelfModel = porcupine.Model{
	Init: func() any {
		var s shelfState
		for i := range s.counts {
			s.counts[i].Available = shelfUnits
		}
		return s
	},
	Step: func(state, input, output any) (bool, any) {
		s, seen := state.(shelfState), output.(answer)
		right := s.apply(input.(call))
		return seen.unknown || seen == right, s
	},
	DescribeOperation: func(input, output any) string { return fmt.Sprintf("%v: %+v", input, output) },
}

func (s *shelfState) apply(c call) answer {
	switch c.verb {
	case count:
		return answer{counts: s.counts[c.subject]}
	case lock:
		s.locked = !s.unlocked
	case unlock:
		s.locked, s.unlocked = false, true
	case deliver:
		if !s.delivered {
			s.delivered = true
			s.counts[c.subject].Available++
		}
	case place:
		return s.place(c)
	default:
		return s.settle(c)
	}
	return answer{}
}

func (s *shelfState) place(c call) answer {
	if status := s.orders[c.subject]; status != "" {
		return answer{status: status}
	}
	if s.locked {
		return answer{refusal: api.CodeProductLocked}
	}
	for i, wanted := range c.cart {
		if wanted > s.counts[i].Available {
			return answer{refusal: api.CodeInsufficientStock}
		}
	}
	for i, wanted := range c.cart {
		s.counts[i].Available -= wanted
		s.counts[i].Locked += wanted
	}
	s.orders[c.subject] = api.OrderStatusLocked
	return answer{status: api.OrderStatusLocked}
}

func (s *shelfState) settle(c call) answer {
	status := &s.orders[c.subject]
	switch {
	case *status == "":
		return answer{refusal: api.CodeNotFound}
	case c.verb == look:
	case *status == api.OrderStatusLocked:
		*status = map[verb]api.OrderStatus{pay: api.OrderStatusPaid, cancel: api.OrderStatusCancelled, expire: api.OrderStatusExpired}[c.verb]
		for i, held := range c.cart {
			if s.counts[i].Locked -= held; c.verb == pay {
				s.counts[i].Sold += held
			} else {
				s.counts[i].Available += held
			}
		}
	case c.verb == pay && *status == api.OrderStatusExpired:
		return answer{refusal: api.CodeOrderExpired}
	case c.verb == pay && *status == api.OrderStatusCancelled, c.verb == cancel && *status == api.OrderStatusPaid:
		return answer{refusal: api.CodeInvalidState}
	case c.verb == cancel:
		*status = api.OrderStatusCancelled
	}
	return answer{status: *status}
}

func TestModelJudgesHistories(t *testing.T) {
	type step struct {
		call
		answer
	}
	three := units{3, 0}
	held, unknown, missing := answer{status: api.OrderStatusLocked}, answer{unknown: true}, answer{refusal: api.CodeNotFound}
	first, second, lookAtFirst := call{place, 0, three}, call{place, 1, three}, call{verb: look}
	for _, test := range []struct {
		name  string
		legal bool
		steps []step
	}{
		{"sold out", true, []step{{first, held}, {second, answer{refusal: api.CodeInsufficientStock}}}},
		{"a 503 that committed", true, []step{{first, unknown}, {lookAtFirst, held}}},
		{"a 503 that did not", true, []step{{first, unknown}, {lookAtFirst, missing}}},
		{"oversold", false, []step{{first, held}, {second, held}}},
		{"an acknowledged order lost", false, []step{{first, held}, {lookAtFirst, missing}}},
		{"sold under a lock", false, []step{{call{verb: lock}, answer{}}, {first, held}}},
		{"paid and cancelled", false, []step{
			{first, held}, {call{pay, 0, three}, answer{status: api.OrderStatusPaid}}, {call{cancel, 0, three}, answer{status: api.OrderStatusCancelled}},
		}},
		{"a retry that acted twice", false, []step{
			{call{verb: deliver}, unknown}, {call{verb: deliver}, answer{}}, {call{verb: count}, answer{counts: api.Counts{Available: shelfUnits + 2}}},
		}},
	} {
		var history []porcupine.Operation
		for i, step := range test.steps {
			history = append(history, operation(step.call, step.answer, int64(2*i), int64(2*i+1)))
		}
		if legal := porcupine.CheckOperations(shelfModel, history); legal != test.legal {
			t.Errorf("%s: legal = %t", test.name, legal)
		}
	}
}
