// Package inventory holds the counters of each product and the rules that move
// units between them. It is pure: its caller supplies the state and the time.
package inventory

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// MaxNameLength is the most characters in a SKU, location, id or customer.
const MaxNameLength = 128

// MaxKeyBytes is the room that a key has in the database's indexes.
const MaxKeyBytes = 4 * MaxNameLength

// Key is the one form in which a SKU or a location is compared, sorted and locked.
type Key string

// KeyOf ignores letter case, surrounding spaces and Unicode composition.
func KeyOf(name string) Key {
	name = strings.TrimSpace(name)
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			// Unicode's canonical caseless match folds the decomposed form.
			folded := cases.Fold().String(norm.NFD.String(name))
			// Folding swaps the cases of Cherokee instead of merging them.
			return Key(norm.NFC.String(strings.ToLower(folded)))
		}
	}
	return Key(strings.ToLower(name))
}

// ParseName checks a SKU or a location and returns its key.
func ParseName(field, name string) (Key, error) {
	if err := CheckID(field, strings.TrimSpace(name)); err != nil {
		return "", err
	}
	key := KeyOf(name)
	if len(key) > MaxKeyBytes {
		return "", Invalid(field, "is too long: it takes more than %d bytes once normalised", MaxKeyBytes)
	}
	return key, nil
}

// CheckID checks text that must be present and is matched exactly.
func CheckID(field, id string) error {
	if id == "" {
		return Invalid(field, "must not be empty")
	}
	return CheckText(field, id, MaxNameLength)
}

// CheckText checks that text is printable and at most limit characters long.
func CheckText(field, text string, limit int) error {
	switch {
	case utf8.RuneCountInString(text) > limit:
		return Invalid(field, "must be at most %d characters", limit)
	case !utf8.ValidString(text):
		return Invalid(field, "must be valid UTF-8")
	case strings.ContainsFunc(text, unicode.IsControl):
		return Invalid(field, "must not contain control characters")
	}
	return nil
}

// CheckRange checks that a number lies between two bounds, both included.
func CheckRange(field string, value, least, most int64) error {
	if value < least || value > most {
		return Invalid(field, "must be a whole number from %d to %d", least, most)
	}
	return nil
}

// KeysOf returns the key of each name.
func KeysOf(names []string) []Key {
	keys := make([]Key, len(names))
	for i, name := range names {
		keys[i] = KeyOf(name)
	}
	return keys
}
