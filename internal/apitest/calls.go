package apitest

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/ledger/ledgertest"
)

// Items returns the JSON list of some lines, which are written as "A:2 B@leeds:1".
func Items(lines string) string {
	var list []api.Item
	for _, item := range ledgertest.Parse("- - " + lines).Items {
		list = append(list, api.Item{SKU: item.SKU, Location: item.Location, Quantity: item.Quantity})
	}
	encoded, _ := json.Marshal(list)
	return string(encoded)
}

// Together makes calls at once, and counts their answers by status and code, as in "201:1 409 id_conflict:2".
func Together(calls int, call func(i int) *Answer) string {
	answers := make([]*Answer, calls)
	var running sync.WaitGroup
	for i := range calls {
		running.Go(func() { answers[i] = call(i) })
	}
	running.Wait()
	tally := map[string]int{}
	for _, answer := range answers {
		outcome := fmt.Sprint(answer.Status)
		if answer.Status >= 400 {
			outcome += " " + string(Decode[api.Problem](answer).Code)
		}
		tally[outcome]++
	}
	return strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(tally), "map["), "]")
}
