package console_test

import (
	"strconv"
	"testing"
	"time"
)

// rest lets enough timers ring for several polls, if the console were polling.
func (s *shop) rest() {
	s.t.Helper()
	s.until(`timers > %s`, evaluate[int](s.tab, `timers`)+30)
}

func TestARefreshKeepsTypedTextFocusAndColumns(t *testing.T) {
	s := newShop(t, hurried)
	s.open(link("product", "sku", "MUG"))
	const columns = `[...document.querySelectorAll("th")].map((th) => th.getBoundingClientRect()).map(({x, y}) => [x, y]).join()`
	before := evaluate[string](s.tab, columns)
	s.click("Edit rules")
	s.fill("low_stock", "12")
	s.setStock("MUG", 123456789)
	s.sees("main", "Available 123,456,789")
	s.sees("tbody", "123,456,789")
	s.press("3")
	s.until(`document.activeElement.name === "low_stock" && document.activeElement.value === "123"`)
	equal(t, "where the columns are", evaluate[string](s.tab, columns), before)
}

func TestRowsStayPutWhileAListIsInUse(t *testing.T) {
	s := newShop(t, hurried)
	s.place("first", "", "MUG", 1)
	s.open("#/reservations")
	s.press("j")
	s.place("second", "", "MUG", 1)
	s.sees("main", "New rows wait")
	s.sees("tbody tr", "first")
	s.until(`document.activeElement.innerText === "first"`)
	s.press("/")
	s.sees("tbody tr", "second")
}

func TestPollingStopsWhilePausedOrHidden(t *testing.T) {
	s := newShop(t, hurried)
	s.open("#/stock")
	quietUntil := func(sku string, resume func()) {
		s.rest()
		before := s.calls()
		s.setStock(sku, 1)
		s.rest()
		equal(t, "the number of calls", s.calls(), before)
		resume()
		s.sees("tbody", sku)
	}
	s.press("p")
	s.sees(".health", "Paused")
	quietUntil("AFTER-PAUSE", func() { s.press("p") })

	// A headless tab cannot be hidden.
	s.run(`Object.defineProperty(document, "hidden", {value: true, configurable: true})`)
	quietUntil("AFTER-HIDING", func() { s.run(`delete document.hidden`) })
}

func TestCountdownsIgnoreTheBrowsersClock(t *testing.T) {
	s := newShop(t, `{ const plain = Date.now; Date.now = () => plain() + 5 * 3600e3 }`)
	s.place("o-1", "", "MUG", 1)
	s.open("#/reservations")
	s.sees(".countdown", "29m")
}

func TestTrafficIsCharted(t *testing.T) {
	s := newShop(t, hurried)
	s.setStock("MUG", 1e6)
	const charted = `parseFloat(document.querySelector("[aria-label='Orders a second'] dd")?.innerText) > 0`
	for i, deadline := 0, time.Now().Add(patience); !evaluate[bool](s.tab, charted); i++ {
		if time.Now().After(deadline) {
			t.Fatalf("%d orders left no trace in the chart", i)
		}
		s.place(strconv.Itoa(i), "", "MUG", 1)
	}
	s.until(`document.querySelectorAll(".chart canvas").length === 3`)
}

func TestASilentServerLeavesTheLastDataMarkedAsOld(t *testing.T) {
	s := newShop(t, hurried)
	s.open("#/stock")
	s.node.Kill()
	s.sees(".health", "No answer")
	s.sees("main", "Out of date", "MUG")
	s.open("#/locks")
	s.sees("[role=alert]", "The server did not answer", "keeps trying")
}
