package torture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/stocklock/stocklock/api"
)

// Large carts and a distant database keep what a node can take so low that this machine can offer ten times more.
const (
	overloadLatency = 80 * time.Millisecond
	overloadLines   = 1000
	// overloadBuyers keep two full batches waiting.
	overloadBuyers = 20
	// overloadBytes bounds the node's resident memory.
	overloadBytes = 400 << 20
)

// flood sends one large cart again and again, as a new order each time.
type flood struct {
	*rig
	cart []byte
	http *http.Client

	mu       sync.Mutex
	accepted int
	// refusals has how long each 503 took.
	refusals []time.Duration
}

func overload(r *rig) {
	f := newFlood(r)
	defer f.http.CloseIdleConnections()
	before := f.capacity()
	duration := 4 * time.Second
	if *long {
		duration *= 4
	}
	offered := int(10 * before * duration.Seconds())
	var calls sync.WaitGroup
	f.refusals = nil
	started := time.Now()
	for i := range offered {
		time.Sleep(time.Until(started.Add(duration * time.Duration(i) / time.Duration(offered))))
		calls.Go(f.send)
	}
	calls.Wait()
	if len(f.refusals) < offered/2 {
		r.missed = append(r.missed, fmt.Sprintf("only %d of %d orders were refused", len(f.refusals), offered))
		return
	}
	slices.Sort(f.refusals)
	r.Logf("%d of %d orders were refused, half of them within %s", len(f.refusals), offered, f.refusals[len(f.refusals)/2].Round(time.Millisecond))
	r.within("99 in 100 refusals", f.refusals[len(f.refusals)*99/100], time.Second)

	after, peak := f.capacity(), f.peakMemory()
	r.Logf("%.1f orders a second before, and %.1f after; the node's memory peaked at %d MiB", before, after, peak>>20)
	r.within("an order's share of the time afterwards", time.Duration(float64(time.Second)/after), time.Duration(1.25*float64(time.Second)/before))
	if peak > overloadBytes {
		r.Errorf("the node's memory peaked at %d MiB, over %d", peak>>20, overloadBytes>>20)
	}
	r.sellsAgain(time.Now(), r.nodes[:]...)
}

func newFlood(r *rig) *flood {
	var stock api.BulkStockRequest
	var order api.OrderRequest
	for i := range overloadLines {
		sku := fmt.Sprint("bulk-", i)
		stock.Items = append(stock.Items, api.BulkStockItem{SKU: sku, OnHand: new(int64(hotUnits))})
		order.Items = append(order.Items, api.Item{SKU: sku, Quantity: 1})
	}
	r.eventually("stock the cart", func() error {
		_, err := r.nodes[0].SetStockBulk(r.Context(), stock)
		return err
	})
	cart, err := json.Marshal(order)
	r.check(err)
	return &flood{rig: r, cart: cart, http: &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 1000}}}
}

// send leaves the answer undecoded, which would cost more than the node spends.
func (f *flood) send() {
	sent := time.Now()
	response, err := f.http.Post(f.nodes[0].URL()+"/v1/orders", "application/json", bytes.NewReader(f.cart))
	if err != nil {
		f.Error(err)
		return
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case response.StatusCode == http.StatusCreated:
		f.accepted++
	case response.StatusCode == http.StatusServiceUnavailable && response.Header.Get("Retry-After") != "":
		f.refusals = append(f.refusals, time.Since(sent))
	case response.StatusCode == http.StatusLocked:
		// The node gave up on a claim, and met it again before a starved lock store had deleted it.
		f.missed = append(f.missed, "an order waited for a claim for the whole lock wait")
	default:
		f.Errorf("an order was answered %s", response.Status)
	}
}

// capacity measures the orders a second that the node takes from buyers who wait for their answers.
func (f *flood) capacity() float64 {
	const ordersEach = 3
	var buyers sync.WaitGroup
	before, started := f.accepted, time.Now()
	for range overloadBuyers {
		buyers.Go(func() {
			for range ordersEach {
				f.send()
			}
		})
	}
	buyers.Wait()
	if f.accepted == before {
		f.Fatal("the node takes no orders")
	}
	return float64(f.accepted-before) / time.Since(started).Seconds()
}

func (f *flood) peakMemory() int {
	response, err := f.http.Get("http://" + f.nodes[0].profiles + "/debug/pprof/heap?debug=1")
	f.check(err)
	defer response.Body.Close()
	profile, err := io.ReadAll(response.Body)
	f.check(err)
	found := regexp.MustCompile(`# MaxRSS = (\d+)`).FindSubmatch(profile)
	if found == nil {
		f.Fatal("the heap profile has no MaxRSS")
	}
	peak, err := strconv.Atoi(string(found[1]))
	f.check(err)
	return peak
}
