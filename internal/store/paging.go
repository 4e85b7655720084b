package store

import (
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/stocklock/stocklock/inventory"
)

// Paging picks one page of a list.
type Paging struct {
	// After is the Next of the page before, or empty for the first.
	After string
	Limit int
	// Newest starts from the end, where the list is in order of time.
	Newest bool
}

// List is one page of a list. Next is empty on the last.
type List[Item any] struct {
	Items []Item
	Next  string
}

// BadCursor builds the refusal of a cursor that the list did not give out.
func BadCursor() error {
	return inventory.Invalid("after", "must be the next cursor of an earlier page of this list")
}

// TextCursor makes a cursor that is safe in a URL.
func TextCursor(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

// ParseTextCursor reads what TextCursor made.
func ParseTextCursor(cursor string) (string, error) {
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return "", BadCursor()
	}
	return string(text), nil
}

// NumberCursor makes a cursor of numbers that are not negative.
func NumberCursor(numbers ...int64) string {
	parts := make([]string, len(numbers))
	for i, number := range numbers {
		parts[i] = strconv.FormatInt(number, 10)
	}
	return strings.Join(parts, "-")
}

// ParseNumberCursor reads what NumberCursor made. An empty cursor leaves the numbers as they are.
func ParseNumberCursor(cursor string, numbers ...*int64) error {
	if cursor == "" {
		return nil
	}
	parts := strings.SplitN(cursor, "-", len(numbers))
	if len(parts) != len(numbers) {
		return BadCursor()
	}
	for i, part := range parts {
		number, err := strconv.ParseUint(part, 10, 63)
		if err != nil {
			return BadCursor()
		}
		*numbers[i] = int64(number)
	}
	return nil
}
