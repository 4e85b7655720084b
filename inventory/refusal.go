package inventory

import (
	"errors"
	"fmt"
	"time"
)

// The reasons for which a rule refuses a request.
const (
	InvalidRequest    Code = "invalid_request"
	NotFound          Code = "not_found"
	InsufficientStock Code = "insufficient_stock"
	IDConflict        Code = "id_conflict"
	VersionConflict   Code = "version_conflict"
	LimitExceeded     Code = "limit_exceeded"
	SaleNotOpen       Code = "sale_not_open"
	OrderExpired      Code = "order_expired"
	InvalidState      Code = "invalid_state"
	LockLost          Code = "lock_lost"
	UnknownSKU        Code = "unknown_sku"
	ProductLocked     Code = "product_locked"
)

// Holder describes the lock that keeps a request from a product.
type Holder struct {
	SKU string
	// Token is zero for a lock that only the lock store knows.
	Token             int64
	ID, Owner, Reason string
	ExpiresAt         time.Time
}

func (r *Refusal) Error() string {
	if r.Field == "" {
		return r.Detail
	}
	return r.Field + " " + r.Detail
}

// Refuse builds a refusal.
func Refuse(code Code, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Invalid builds the refusal of one field's value.
func Invalid(field, format string, args ...any) *Refusal {
	return &Refusal{Code: InvalidRequest, Field: field, Detail: fmt.Sprintf(format, args...)}
}

// InElement places the field that err names, if any, inside an element of a list.
func InElement(list string, index int, err error) error {
	if refusal, ok := errors.AsType[*Refusal](err); ok && refusal.Field != "" {
		refusal.Field = fmt.Sprintf("%s[%d].%s", list, index, refusal.Field)
	}
	return err
}

// HeldBy builds the refusal of a request that other holders keep waiting.
func HeldBy(holders []Holder) *Refusal {
	refusal := Refuse(ProductLocked, "%q is locked by %q; try again later", holders[0].SKU, holders[0].Owner)
	refusal.Holders = holders
	return refusal
}

// Short builds the refusal of a request for more than there is.
func Short(shortages []Shortage) *Refusal {
	first := shortages[0]
	refusal := Refuse(InsufficientStock, "not enough of %q: %d requested and %d can be taken; ask for less of each product in shortages",
		first.SKU, first.Requested, first.Sellable)
	refusal.Shortages = shortages
	return refusal
}

func unknown(skus []string) *Refusal {
	refusal := Refuse(UnknownSKU, "there is no product %q; set the stock of each product in skus first", skus[0])
	refusal.SKUs = skus
	return refusal
}

// NoProduct builds the refusal of a call on a product that does not exist.
func NoProduct(sku string) *Refusal {
	return Refuse(NotFound, "there is no product %q; set its stock to create it", sku)
}

// Unprepared asks the caller to decide the request again with more products at
// hand. Some, such as a kit's components, are only known once others are read.
type Unprepared struct {
	Keys []Key
	// Claim is set if they must also be claimed in the lock store.
	Claim bool
}

func (u *Unprepared) Error() string {
	return fmt.Sprintf("%d more products must be loaded", len(u.Keys))
}
