package ledger

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/stocklock/stocklock/inventory"
	"github.com/stocklock/stocklock/orders"
)

// StartSale creates a sale from its ID, SKUs, times and limit.
func StartSale(sale inventory.Sale) (Command, error) {
	skus, keys, err := distinctSKUs(sale.SKUs)
	err = cmp.Or(err, checkSaleTime("starts_at", sale.StartsAt), checkSaleTime("ends_at", sale.EndsAt))
	if !sale.EndsAt.IsZero() && !sale.EndsAt.After(sale.StartsAt) {
		err = cmp.Or[error](err, inventory.Invalid("ends_at", "must be after starts_at"))
	}
	sale.StartsAt, sale.EndsAt = sale.StartsAt.Truncate(time.Microsecond), sale.EndsAt.Truncate(time.Microsecond)
	sale.Fingerprint = orders.Fingerprint(uint64(sale.PerCustomer),
		strconv.FormatInt(sale.StartsAt.UnixMicro(), 10), strconv.FormatInt(sale.EndsAt.UnixMicro(), 10))
	for _, key := range keys {
		sale.Fingerprint += orders.Fingerprint(0, string(key))
	}
	return Command{Needs: Needs{Claim: keys, Sale: sale.ID}, apply: func(d *decision) error {
		if existing := d.findSale(sale.ID); existing != nil {
			if existing.Fingerprint != sale.Fingerprint {
				return inventory.Refuse(inventory.IDConflict, "the id %q was used for another sale; choose a new id", sale.ID)
			}
			return nil
		}
		started := sale
		started.SKUs, started.Serial = slices.Clone(skus), d.Stock.Now.UnixMicro()+int64(len(d.Changes.Sales))
		if err := d.Stock.StartSale(&started); err != nil {
			return err
		}
		d.Changes.Sales, d.result.Created = append(d.Changes.Sales, started.Serial), true
		return nil
	}}, cmp.Or(inventory.CheckID("id", sale.ID), err, inventory.CheckRange("per_customer", sale.PerCustomer, 0, inventory.MaxOnHand))
}

// checkSaleTime refuses a time that would be stored as none, or that RFC 3339 cannot show in UTC.
func checkSaleTime(field string, at time.Time) error {
	const lastYear = 9999
	if !at.IsZero() && (at.Unix() <= 0 || at.UTC().Year() > lastYear) {
		return inventory.Invalid(field, "must be after the start of 1970 and no later than the year %d; leave it out for no bound", lastYear)
	}
	return nil
}

// EndSale deletes a sale.
func EndSale(id string) Command {
	return Command{Needs: Needs{Sale: id}, apply: func(d *decision) error {
		sale := d.findSale(id)
		if sale == nil {
			return NoSale(id)
		}
		if err := d.Stock.EndSale(sale); err != nil {
			return err
		}
		d.Changes.Sales = append(d.Changes.Sales, sale.Serial)
		return nil
	}}
}

// NoSale builds the refusal of a call on a sale that does not exist.
func NoSale(id string) *inventory.Refusal {
	return inventory.Refuse(inventory.NotFound, "there is no sale %q", id)
}

func (b *Book) findSale(id string) *inventory.Sale {
	for _, sale := range b.Stock.Sales {
		if sale.ID == id {
			return sale
		}
	}
	return nil
}
