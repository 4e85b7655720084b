package store

import (
	"errors"
	"fmt"

	"github.com/stocklock/stocklock/inventory"
)

var (
	// ErrUnavailable marks a failure of the database. Nothing was changed, unless it is also ErrCommitUnknown.
	ErrUnavailable = errors.New("the database is unavailable")
	// ErrConflict marks a transaction that lost a race, and can be run again at once.
	ErrConflict = errors.New("the transaction met another")
	// ErrRowsHeld marks a TryCommit that met another transaction's rows.
	ErrRowsHeld = errors.New("another transaction holds a row")
	// ErrCommitUnknown marks a COMMIT that may or may not have taken effect.
	ErrCommitUnknown = errors.New("the outcome of the commit is unknown")
	// ErrUnstorable marks a record that cannot be read or written, however often it is tried.
	ErrUnstorable = errors.New("a record cannot be read or written")
)

// unavailable marks an error as the database's, unless it is a refusal or is marked already.
func unavailable(err error) error {
	if _, refused := errors.AsType[*inventory.Refusal](err); refused || err == nil ||
		errors.Is(err, ErrUnstorable) || errors.Is(err, ErrUnavailable) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func damaged(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s is damaged: %w", ErrUnstorable, what, err)
}
