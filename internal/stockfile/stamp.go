package stockfile

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/stocklock/stocklock/inventory"
)

var errForeignStamp = errors.New("was exported with another SKU or location, or has been edited. If a spreadsheet has changed the name, " +
	"as by dropping leading zeros, restore it. If this is a new row, clear this cell")

// stamp records a row's numbers as they are exported, as in "was 40/5/0/0 #1c291ca3". No spreadsheet
// takes it for a number. Its checksum ties it to the product and location, so that a changed name is noticed.
func stamp(sku, location inventory.Key, numbers [numberCount]int64) string {
	text := fmt.Sprintf("was %d/%d/%d/%d", numbers[onHand], numbers[lowStock], numbers[floor], numbers[perCustomer])
	return fmt.Sprintf("%s #%08x", text, crc32.ChecksumIEEE([]byte(string(sku)+"\x00"+string(location)+"\x00"+text)))
}

// compareWithStamp marks the numbers that are still as they were exported.
func (e *Entry) compareWithStamp(key inventory.Key, text string) error {
	var was [numberCount]int64
	rest, _, _ := strings.Cut(strings.TrimPrefix(text, "was "), " ")
	for i := range was {
		var number string
		number, rest, _ = strings.Cut(rest, "/")
		was[i], _ = strconv.ParseInt(number, 10, 64) // what is not a number fails the comparison below
	}
	if stamp(key, e.place.Value().key, was) != text {
		return errForeignStamp
	}
	for i := range was {
		if e.origins[i] == typed && e.numbers[i] == was[i] {
			e.origins[i] = exported
		}
	}
	return nil
}
