package client

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/google/uuid"

	"github.com/stocklock/stocklock/api"
)

const idempotencyHeader = "Idempotency-Key"

// NewID returns a fresh id for an order or any other write. Ids sort by time, which keeps the server's indexes compact.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// Option changes one write.
type Option func(*request)

// WithIdempotencyKey names the write, in place of the key that the client would make up.
// A request that has an ID field and leaves it nil takes the key as its ID.
func WithIdempotencyKey(key string) Option {
	return func(r *request) {
		if key == "" || !validHeader(key) {
			r.err = invalid(idempotencyHeader, "is empty or contains a control character")
		}
		r.header.Set(idempotencyHeader, key)
	}
}

// WithLockToken passes the write through the lock that has this token. If that lock is gone, the write fails with [ErrLockLost].
func WithLockToken(token int64) Option {
	return func(r *request) { r.header.Set("Lock-Token", strconv.FormatInt(token, 10)) }
}

// RespondAsync lets [Client.CreateOrder] answer with a queued order, which holds no stock yet.
func RespondAsync() Option {
	return func(r *request) { r.header.Set("Prefer", "respond-async") }
}

// request is one call, built once so that every attempt sends the same bytes.
type request struct {
	method      string
	path        string
	query       url.Values
	header      http.Header
	body        []byte
	madeKey     bool  // the Idempotency-Key is the client's own
	waitSeconds int64 // how long the server was asked to wait
	err         error // why it cannot be sent
}

func newRequest(method, path string, options []Option) *request {
	r := &request{method: method, path: path, query: url.Values{}, header: http.Header{}}
	for _, option := range options {
		option(r)
	}
	if method != http.MethodGet && r.header.Get(idempotencyHeader) == "" {
		r.header.Set(idempotencyHeader, NewID())
		r.madeKey = true
	}
	return r
}

// setSegment fills in a path parameter so that it stays one segment, whatever it contains.
func (r *request) setSegment(name, value string) {
	segment := url.PathEscape(value)
	switch value {
	case "":
		r.err = invalid(name, "is empty")
	case ".", "..":
		segment = strings.Repeat("%2E", len(value))
	}
	r.path = strings.Replace(r.path, "{"+name+"}", segment, 1)
}

// setQuery adds a query parameter, unless it has its zero value.
func (r *request) setQuery(name string, value any) {
	v := reflect.ValueOf(value)
	if v.IsZero() {
		return
	}
	v = reflect.Indirect(v)
	if v.Kind() == reflect.Slice {
		for _, element := range v.Seq2() {
			r.query.Add(name, element.String())
		}
	} else if t, ok := reflect.TypeAssert[time.Time](v); ok {
		r.query.Set(name, t.UTC().Format(time.RFC3339Nano))
	} else {
		r.query.Set(name, fmt.Sprint(v))
	}
}

func (r *request) setBody(body any) {
	if hasEmptyItems(body) {
		r.err = invalid("items", "must not be empty; leave it nil to mean the whole order")
	}
	if r.madeKey && nameOrders(body, r.header.Get(idempotencyHeader)) {
		// The ids make a retry safe, and a key beside them would cost the server another write.
		// An empty list is not sent, but lets net/http try again if the server has just closed an idle connection.
		r.header[idempotencyHeader] = nil
	}
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false) // escapes would count against the limit on metadata
	if err := encoder.Encode(body); err != nil {
		r.err = invalid("body", "cannot be encoded: "+err.Error())
	}
	r.body = buffer.Bytes()
	r.header.Set("Content-Type", "application/json")
}

// hasEmptyItems reports an optional list that the encoder would leave out, so that paying for nothing would pay for all.
func hasEmptyItems(body any) bool {
	var items []api.Item
	switch b := body.(type) {
	case *api.PayRequest:
		items = b.Items
	case *api.CheckoutRequest:
		items = b.Items
	}
	return items != nil && len(items) == 0
}

// nameOrders gives an id, made from key, to each new cart or order that has none. It reports false for any other body.
func nameOrders(body any, key string) bool {
	switch b := body.(type) {
	case *api.CartRequest:
		b.ID = cmp.Or(b.ID, &key)
	case *api.OrderRequest:
		b.ID = cmp.Or(b.ID, &key)
	case *api.BatchRequest:
		b.Orders = slices.Clone(b.Orders) // the caller's slice stays as it was
		for i := range b.Orders {
			b.Orders[i].ID = cmp.Or(b.Orders[i].ID, new(key+"-"+strconv.Itoa(i)))
		}
	default:
		return false
	}
	return true
}

func validHeader(value string) bool { return !strings.ContainsFunc(value, unicode.IsControl) }
