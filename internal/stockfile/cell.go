package stockfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/stocklock/stocklock/inventory"
)

const notText = "has bytes that are not valid text; save the file as CSV UTF-8 or xlsx, or name its encoding, such as windows-1252"

var (
	// exponent is a long number of which a spreadsheet has kept only the first digits.
	exponent = regexp.MustCompile(`^\d(?:(?:[.,]\d+)?[eE]\+|[.,]\d+[eE]-?)\d+$`)
	// formulaError is what a spreadsheet saves in place of a formula that failed.
	formulaError = regexp.MustCompile(`^#(?:N/A|(?:REF|VALUE|NUM|NULL|DIV/0|SPILL|ERROR)!|NAME\?)$`)
	totals       = regexp.MustCompile(`^(?i:(?:grand |sub)?totals?|sum):?$`)
	// converted is what a spreadsheet would open as a number, a date or a truth value.
	converted = regexp.MustCompile(`^(?i:[$(.]?\d[\d .,:/%)e+-]*|true|false|` +
		`(?:\d+[ /-]?)?(?:jan|feb|mar|march|apr|april|may|june?|july?|aug|sept?|oct|nov|dec)(?:[ /-]?\d+)*)$`)
	// shortNumber is a number that a spreadsheet saves as it found it.
	shortNumber = regexp.MustCompile(`^[1-9]\d{0,10}$`)
)

// cell is trimmed text. In a workbook, shown is what a number format makes of it, if that differs.
type cell struct{ text, shown string }

// needsGuard reports a name that a spreadsheet would run or change, or that a file may only have behind an apostrophe.
func needsGuard(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return strings.ContainsRune("=+-@'＝＋－＠", first) || checkUnguarded(name) != nil ||
		(converted.MatchString(name) && !shortNumber.MatchString(name))
}

// guard puts an apostrophe before a name that needs one.
func guard(name string) string {
	if !needsGuard(name) {
		return name
	}
	return "'" + name
}

// checkUnguarded refuses what is far more likely to be an accident than a name.
func checkUnguarded(name string) error {
	const unless = "if that really is its name, put an apostrophe before it"
	switch {
	case strings.ContainsRune(name, utf8.RuneError):
		return errors.New(notText)
	case exponent.MatchString(name):
		return fmt.Errorf("is %s: a spreadsheet has read it as a number and dropped digits; format the column as text and enter it again, or, %s", quote(name), unless)
	case formulaError.MatchString(name):
		return fmt.Errorf("is %s, the error of a formula; correct it, or, %s", quote(name), unless)
	case totals.MatchString(name):
		return fmt.Errorf("is %s, which looks like a row of totals; remove the row, or, %s", quote(name), unless)
	}
	return nil
}

// name reads a SKU or a location. It undoes guard, and leaves any other apostrophe.
func (c cell) name() (string, inventory.Key, error) {
	name := c.text
	if c.shownAsOther() {
		return "", "", c.formatError()
	}
	// A format such as 00000 is part of the name. One for decimals or thousands is not.
	if c.shown != "" && !strings.ContainsAny(c.shown, ".,") {
		name = c.shown
	}
	if rest, found := strings.CutPrefix(name, "'"); found && needsGuard(rest) {
		name = rest
	} else if len(name) > len(`=""`) && strings.HasPrefix(name, `="`) && strings.HasSuffix(name, `"`) {
		// Other programs guard leading zeros as ="00123".
		name = name[2 : len(name)-1]
	} else if err := checkUnguarded(name); err != nil {
		return "", "", err
	}
	key, err := inventory.ParseName("", name)
	return name, key, err
}

// shownAsOther reports a cell whose format shows other digits than it holds, as a date does.
func (c cell) shownAsOther() bool {
	return c.shown != "" && !exponent.MatchString(c.shown) &&
		strings.Trim(digitsOf(c.shown), "0") != strings.Trim(digitsOf(c.text), "0")
}

func (c cell) formatError() error {
	return fmt.Errorf("shows %s but holds %s, as when a spreadsheet has made a date of it; format the cell as text and enter it again", quote(c.shown), quote(c.text))
}
