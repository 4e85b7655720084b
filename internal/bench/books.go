package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/load"
)

const (
	// plenty is more of a product than any run can order.
	plenty int64 = 100_000_000_000
	// stockingSize is the most that PUT /v1/stock takes.
	stockingSize = 10_000
	// callTimeout leaves time to audit millions of orders.
	callTimeout = 5 * time.Minute
)

func (d *deployment) stock(ctx context.Context) error {
	for skus := range slices.Chunk(d.skus, stockingSize) {
		var request api.BulkStockRequest
		for _, sku := range skus {
			request.Items = append(request.Items, api.BulkStockItem{SKU: sku, OnHand: new(plenty)})
		}
		if _, err := d.call(ctx, http.MethodPut, "/v1/stock", encode(request)); err != nil {
			return err
		}
	}
	return nil
}

// checkBooks compares what the deployment holds with what it acknowledged, and has stocklock audit itself. It
// returns what it found, or an error if the books are wrong.
func (d *deployment) checkBooks(ctx context.Context) (string, error) {
	held, err := d.held(ctx)
	if err != nil {
		return "", err
	}
	finding, err := reconcile(held, d.tally)
	if err != nil || !d.audited {
		return finding, err
	}
	var audit api.Audit
	if err := d.get(ctx, "/v1/audit", &audit); err != nil {
		return "", err
	}
	if !audit.OK {
		return "", fmt.Errorf("the audit failed: %.500s", encode(audit.Problems))
	}
	return fmt.Sprintf("%s; audit of %s orders is clean", finding, humanize.Comma(audit.Orders)), nil
}

// reconcile wants held to equal what was acknowledged. Only units whose answer went wrong may be held besides.
func reconcile(held load.Units, tally load.Tally) (string, error) {
	finding := fmt.Sprintf("%s units locked and %s sold", humanize.Comma(held.Locked), humanize.Comma(held.Sold))
	locked, sold := held.Locked-tally.Acknowledged.Locked, held.Sold-tally.Acknowledged.Sold
	switch {
	case locked == 0 && sold == 0:
		return finding + ", as acknowledged", nil
	case locked >= 0 && sold >= 0 && locked+sold <= tally.InDoubt.Locked+tally.InDoubt.Sold:
		return fmt.Sprintf("%s, %s of them for requests that failed", finding, humanize.Comma(locked+sold)), nil
	}
	return "", fmt.Errorf("%s, but %s and %s were acknowledged", finding,
		humanize.Comma(tally.Acknowledged.Locked), humanize.Comma(tally.Acknowledged.Sold))
}

func (d *deployment) sumStock(ctx context.Context) (load.Units, error) {
	var sum load.Units
	for query := (url.Values{"limit": {"1000"}}); ; {
		var page api.StockList
		if err := d.get(ctx, "/v1/stock?"+query.Encode(), &page); err != nil {
			return sum, err
		}
		for _, product := range page.Items {
			sum = sum.Add(load.Units{Locked: product.Locked, Sold: product.Sold})
		}
		if page.Next == "" {
			return sum, nil
		}
		query.Set("after", page.Next)
	}
}

func (d *deployment) get(ctx context.Context, path string, into any) error {
	body, err := d.call(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

// call makes a request that is not measured, and returns the body of a successful answer.
func (d *deployment) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, "http://"+d.generator.Addrs[0]+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if d.adminKey != "" {
		request.Header.Set("Authorization", "Bearer "+d.adminKey)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %d %.500s", method, path, response.StatusCode, bytes.TrimSpace(body))
	}
	return body, err
}
