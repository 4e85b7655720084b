package stockfile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/stocklock/stocklock/inventory"
)

var (
	// wholeNumber matches digits with one kind of mark between the thousands, and decimals that are all zero.
	wholeNumber = regexp.MustCompile(`^(?:(\d+|[1-9]\d{0,2}(?: \d{3})+)(?:[.,]0+)?` +
		`|([1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.0+)?` +
		`|([1-9]\d{0,2}(?:\.\d{3})+)(?:,0+)?)$`)
	// A point before three digits is a decimal point in some countries, and marks thousands in others.
	unclearPoint = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
	// Files with semicolons come from where 6,000 is six.
	unclearComma   = regexp.MustCompile(`^[1-9]\d{0,2},000$`)
	commaThousands = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
	fraction       = regexp.MustCompile(`^[\d ,.]*[.,]\d+$`)
	scientific     = regexp.MustCompile(`^(\d)(?:[.,](\d+))?[eE]\+?(\d{1,2})$`)

	plainMarks = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ")
)

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func allDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) })
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if isDigit(r) {
			return r
		}
		return -1
	}, text)
}

func (c cell) notStocked() bool { return strings.EqualFold(c.text, "not stocked") }

func (c cell) startsLikeNumber() bool {
	digits, _ := cutSign(c.text)
	return digits != "" && isDigit(rune(digits[0]))
}

// cutSign also drops the apostrophe that WooCommerce puts before a negative count.
func cutSign(text string) (digits string, negative bool) {
	text = strings.TrimPrefix(width.Fold.String(text), "'")
	for _, minus := range [...]string{"-", "−"} {
		if digits, found := strings.CutPrefix(text, minus); found {
			return digits, true
		}
		if digits, found := strings.CutSuffix(text, minus); found {
			return digits, true
		}
	}
	if strings.HasPrefix(text, "(") && strings.HasSuffix(text, ")") {
		return text[1 : len(text)-1], true
	}
	return strings.TrimPrefix(text, "+"), false
}

// number reads a whole number from a file with this separator. It never rounds.
func (c cell) number(least int64, separator rune) (int64, error) {
	digits, negative := c.text, false
	if !allDigits(digits) {
		var err error
		digits, negative = cutSign(c.text)
		if digits, err = c.plainDigits(plainMarks.Replace(digits), separator); err != nil {
			return 0, err
		}
	}
	if c.shownAsOther() {
		return 0, c.formatError()
	}
	value, _ := strconv.ParseInt(digits, 10, 64) // too many digits give the largest int64, which is out of range
	if negative {
		value = -value
	}
	return value, inventory.CheckRange("", value, least, inventory.MaxOnHand)
}

func (c cell) plainDigits(text string, separator rune) (string, error) {
	if parts := scientific.FindStringSubmatch(text); parts != nil {
		return c.expand(parts[1]+parts[2], parts[3], separator)
	}
	switch parts := wholeNumber.FindStringSubmatch(text); {
	case unclearPoint.MatchString(text), separator == ';' && unclearComma.MatchString(text):
		return "", fmt.Errorf("is %s, which may have decimals or be %s; write a whole number, in digits alone", quote(c.text), digitsOf(text))
	case commaThousands.MatchString(text):
		return digitsOf(text), nil
	case parts != nil:
		return digitsOf(strings.Join(parts[1:], "")), nil
	case fraction.MatchString(text):
		return "", c.fractionError()
	}
	return "", fmt.Errorf("is %s; write a whole number, such as 1200", quote(c.text))
}

// expand reads a number such as 2.0E+01. A workbook stores it exactly, but in CSV, 1.2E+03 may be what is left of 1,234.
func (c cell) expand(digits, exponent string, separator rune) (string, error) {
	power, _ := strconv.Atoi(exponent) // one or two digits
	switch whole := power + 1; {
	case len(digits) < whole && separator != 0:
		return "", fmt.Errorf("is %s, from which a spreadsheet may have dropped digits; write it in full", quote(c.text))
	case len(digits) < whole:
		return digits + strings.Repeat("0", whole-len(digits)), nil
	case strings.Trim(digits[whole:], "0") != "":
		return "", c.fractionError()
	default:
		return digits[:whole], nil
	}
}

func (c cell) fractionError() error {
	return fmt.Errorf("is %s, which is not a whole number; counts are never rounded", quote(c.text))
}
