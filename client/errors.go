package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/stocklock/stocklock/api"
)

// maxProblemBytes bounds an error's body. It leaves room for a shortage on each line of the largest order.
const maxProblemBytes = 16 << 20

// ErrNoAnswer means that the connection failed or timed out. A write may have committed all the same.
var ErrNoAnswer = errors.New("no answer from the server")

// An [*Error] matches the one of these that has its code, under [errors.Is].
var (
	ErrInvalidRequest    error = code(api.CodeInvalidRequest)
	ErrUnauthenticated   error = code(api.CodeUnauthenticated)
	ErrForbidden         error = code(api.CodeForbidden)
	ErrNotFound          error = code(api.CodeNotFound)
	ErrMethodNotAllowed  error = code(api.CodeMethodNotAllowed)
	ErrInsufficientStock error = code(api.CodeInsufficientStock)
	ErrIDConflict        error = code(api.CodeIDConflict)
	ErrVersionConflict   error = code(api.CodeVersionConflict)
	ErrLimitExceeded     error = code(api.CodeLimitExceeded)
	ErrSaleNotOpen       error = code(api.CodeSaleNotOpen)
	ErrOrderExpired      error = code(api.CodeOrderExpired)
	ErrInvalidState      error = code(api.CodeInvalidState)
	ErrLockLost          error = code(api.CodeLockLost)
	ErrCursorExpired     error = code(api.CodeCursorExpired)
	ErrTooLarge          error = code(api.CodeTooLarge)
	ErrUnknownSKU        error = code(api.CodeUnknownSKU)
	ErrProductLocked     error = code(api.CodeProductLocked)
	ErrInternal          error = code(api.CodeInternal)
	ErrOverloaded        error = code(api.CodeOverloaded)
	ErrUnavailable       error = code(api.CodeUnavailable)
)

type code api.Code

func (c code) Error() string { return string(c) }

// Error is a refusal, with its details. An answer from a proxy has no Code, except that its 502, 503 and 504 count as unavailable.
type Error struct {
	api.Problem
	// RetryAfter is how long the server asked the caller to wait, or zero.
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	if e.Code == "" {
		return e.Detail
	}
	return string(e.Code) + ": " + e.Detail
}

// Is reports whether target is the sentinel of the error's code.
func (e *Error) Is(target error) bool { return target == code(e.Code) }

func readError(resp *http.Response) *Error {
	e := new(Error)
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxProblemBytes))
	if err != nil || json.Unmarshal(body, &e.Problem) != nil || e.Code == "" {
		e.Problem = api.Problem{Detail: "the server answered " + resp.Status}
		switch resp.StatusCode {
		case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			e.Code = api.CodeUnavailable
		}
	}
	e.Status = resp.StatusCode
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 32); err == nil {
		e.RetryAfter = time.Duration(seconds) * time.Second
	}
	return e
}

func noAnswer(cause error) error { return fmt.Errorf("%w: %w", ErrNoAnswer, cause) }

// invalid is the refusal of a request that cannot be put on the wire.
func invalid(field, why string) *Error {
	return &Error{Problem: api.Problem{Status: http.StatusBadRequest, Code: api.CodeInvalidRequest, Field: field, Detail: field + " " + why}}
}
