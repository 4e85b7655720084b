package inventory_test

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/stocklock/stocklock/inventory"
)

// Keys are stored, so a change to any of these would split a product in two.
func TestKeyOf(t *testing.T) {
	for key, spellings := range map[inventory.Key][]string{
		"mug-01":    {"MUG-01", " Mug-01\t", "\u00a0mug-01\u3000"},
		"caf\u00e9": {"CAF\u00c9", "cafe\u0301", "CAFE\u0301"},
		"cafe":      {"CAFE"},
		"strasse":   {"Straße", "STRASSE", "STRA\u1e9eE"},
		"οδοσ":      {"ΟΔΟΣ", "οδος"},
		"k":         {"K", "\u212a"},
		"\uab70":    {"\u13a0", "\uab70"},
		"\ud55c":    {"\u1112\u1161\u11ab"},
		"a  b/%":    {"A  B/%"},
		"007":       {"007"},
		"\uff41":    {"\uff21"},
	} {
		for _, spelling := range spellings {
			if got := inventory.KeyOf(spelling); got != key {
				t.Errorf("KeyOf(%+q) = %+q, want %+q", spelling, got, key)
			}
		}
	}
}

func TestParseName(t *testing.T) {
	for name, complaint := range map[string]string{
		strings.Repeat("x", 128) + " ":    "",
		strings.Repeat("\U0001f375", 128): "",
		strings.Repeat("x", 129):          "at most 128 characters",
		strings.Repeat("\U0001d160", 128): "once normalised",
		"":                                "empty",
		"\t":                              "empty",
		"a\nb":                            "control",
		"a\x00":                           "control",
		"a\xff":                           "UTF-8",
	} {
		_, err := inventory.ParseName("sku", name)
		refusal, refused := errors.AsType[*inventory.Refusal](err)
		if refused != (complaint != "") || (refused && (refusal.Field != "sku" || !strings.Contains(refusal.Detail, complaint))) {
			t.Errorf("ParseName(%+q) = %v, want a complaint of %q", name, err, complaint)
		}
	}
}

func FuzzKey(f *testing.F) {
	for _, name := range []string{"MUG", " a ", "Cafe\u0301", "İı", "ǰ\u0323", "ᾼ\u0301", "\u13a0", "ﬃ", "\u2000x", "\xff"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		key, err := inventory.ParseName("sku", name)
		if err != nil {
			return
		}
		if key == "" || len(key) > inventory.MaxKeyBytes || !utf8.ValidString(string(key)) {
			t.Fatalf("%+q has the key %+q, which cannot be stored", name, key)
		}
		upperASCII := strings.Map(func(r rune) rune {
			if 'a' <= r && r <= 'z' {
				return r - 'a' + 'A'
			}
			return r
		}, name)
		for _, same := range []string{string(key), " " + name + "\t", upperASCII, norm.NFC.String(name), norm.NFD.String(name)} {
			if got := inventory.KeyOf(same); got != key {
				t.Fatalf("%+q has the key %+q, but %+q has %+q", name, key, same, got)
			}
		}
	})
}
