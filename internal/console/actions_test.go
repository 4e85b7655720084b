package console_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/testenv"
)

func TestACountPassesThroughItsOwnLock(t *testing.T) {
	s := newShop(t, hurried)
	s.open("#/locks")
	s.act("Lock for a count", "skus", "MUG", "owner", "night shift")
	s.sees("tbody", "MUG yours", "night shift stock count")
	s.act("Renew", "minutes", "90")
	s.sees(".countdown", "1h 29m")

	placed := make(chan error, 1)
	go func() {
		_, err := s.api.CreateOrder(t.Context(), api.OrderRequest{ID: new("o-waits"), Items: []api.Item{{SKU: "MUG", Quantity: 1}}})
		placed <- err
	}()
	s.sees("main", "1 waiting", "o-waits")

	s.click("MUG")
	s.sees("main", "locked by you")
	s.act("Set count", "on_hand", "60", "committed", "5")
	equal(t, "the count under the lock", s.stock("MUG").Available, 55)

	s.open("#/locks")
	s.act("Release")
	check(t, <-placed)
	s.sees("main", "No product is locked")
	s.sees("[aria-label='Most waited for']", "MUG")
}

func TestForcingALockNeedsAReason(t *testing.T) {
	s := newShop(t)
	grant, err := s.api.TakeLock(t.Context(), api.LockRequest{SKUs: []string{"TEA"}, Owner: "scanner", TTLSeconds: new(int64(600))})
	check(t, err)
	s.open("#/locks")
	s.submit("Force release", "reason", "  ")
	s.until(`document.querySelector("dialog[open] :invalid")`)
	s.fill("reason", "battery & screen dead")
	s.press("\r")
	s.sees("main", "No product is locked")
	if _, err := s.api.RenewLock(t.Context(), grant.ID, api.RenewRequest{}, client.WithLockToken(grant.Token)); !errors.Is(err, client.ErrLockLost) {
		t.Errorf("renewing the forced lock gave %v", err)
	}
	s.open("#/events?type=lock.forced")
	s.sees("tbody", "held by scanner", "battery & screen dead")
}

func TestACartIsCheckedOutPaidInPartAndRefunded(t *testing.T) {
	s := newShop(t)
	_, err := s.api.CreateCart(t.Context(), api.CartRequest{ID: new("c/1"), Items: []api.Item{{SKU: "MUG", Quantity: 5}}})
	check(t, err)
	s.open(link("order", "id", "c/1"))
	s.act("Check out")
	s.act("Extend", "minutes", "120")
	s.sees(".countdown", "1h 59m")
	s.act("Record payment", "quantity", "3")
	s.sees("main", "part paid")
	s.act("Refund", "quantity", "1", "restock", "yes")
	s.act("Refund", "quantity", "1", "restock", "no")
	s.act("Cancel")
	s.sees(".timeline", "Put in a cart", "Checked out", "Extended", "Payment recorded", "Refund recorded", "Cancelled")

	line, stock := s.order("c/1").Items[0], s.stock("MUG")
	equal(t, "paid, refunded and released", [3]int64{line.Paid, line.Refunded, line.Released}, [3]int64{3, 2, 2})
	equal(t, "available, sold and total", [3]int64{stock.Available, stock.Sold, stock.Total}, [3]int64{98, 1, 99})
}

func TestSelectedReservationsAreCancelledTogether(t *testing.T) {
	s := newShop(t)
	for _, id := range []string{"kept", "dropped", "paid-meanwhile"} {
		s.place(id, "", "MUG", 1)
	}
	s.open("#/reservations")
	s.click("Select dropped")
	s.click("Select paid-meanwhile")
	_, err := s.api.PayOrder(t.Context(), "paid-meanwhile", api.PayRequest{})
	check(t, err)
	s.submit("Cancel")
	s.sees("dialog [role=alert]", "1 of 2 were changed", "paid-meanwhile:")
	equal(t, "the selected order", s.order("dropped").Status, api.OrderStatusCancelled)
	equal(t, "the other order", s.order("kept").Status, api.OrderStatusLocked)
}

func TestAProductFromAddingToRetiring(t *testing.T) {
	s := newShop(t)
	s.open("#/stock")
	s.submit("Add a product", "sku", "mug", "on_hand", "1")
	s.sees("dialog [role=alert]", "already exists")
	equal(t, "the count of the existing product", s.stock("MUG").OnHand, 100)
	s.click("Close")

	s.act("Add a product", "sku", "JUG", "on_hand", "20", "location", "Leeds")
	s.sees("h1", "JUG")
	s.act("Adjust", "delta", "-3", "reason", "dropped")
	s.sees("tbody", "adjust dropped")
	s.click("Transfer")
	s.fill("delta", "4")
	s.fill("to_location", " ")
	s.until(`document.activeElement.matches("input[name=to_location]")`)
	s.press("York\r")
	s.click("Locations (2)")
	s.sees("tbody", "Leeds 13", "York 4")
	s.sees(".legend", "Available 17")

	s.act("Edit rules", "low_stock", "30", "floor", "-2", "per_customer", "6")
	s.sees("main", "JUG low", "Low-stock threshold 30", "Floor -2 (backorders)", "Limit for each customer 6")
	s.act("Set count", "on_hand", "0", "location", "York")
	equal(t, "the units on hand", s.stock("JUG").OnHand, 13)

	s.act("Retire")
	s.sees("h1", "Stock")
	s.open(link("product", "sku", "JUG"))
	s.sees("main", "History before it was retired", "retire")
}

func TestAnAdjustmentWhoseAnswerIsLostActsOnce(t *testing.T) {
	s := newShop(t)
	s.open(link("product", "sku", "MUG"))
	s.run(`const plain = fetch;
		window.fetch = async (url, request) => {
			const answer = await plain(url, request);
			if (request.method === "GET") return answer;
			window.fetch = plain;
			throw new TypeError("lost");
		}`)
	s.submit("Adjust", "delta", "10")
	s.sees("dialog [role=alert]", "may have been made")
	s.click("Adjust")
	s.until(`!document.querySelector("dialog")`)
	equal(t, "the units on hand", s.stock("MUG").OnHand, 110)
}

func TestAKitIsMadeFoundAndDeleted(t *testing.T) {
	s := newShop(t)
	s.open("#/stock")
	s.act("Add a kit", "sku", "PAIR", "component", "MUG", "quantity", "2")
	s.sees("main", "Sellable 50")
	s.act("Edit recipe", "quantity", "4")
	s.sees("main", "Sellable 25")

	s.open("#/stock?q=pair")
	s.sees(".toolbar", "kit PAIR 25 to sell")
	s.run(`location.hash = "#/product?sku=pair"`)
	s.sees("main", "Recipe")
	s.act("Delete")
	if _, err := s.api.GetBundle(t.Context(), "PAIR"); !errors.Is(err, client.ErrNotFound) {
		t.Errorf("reading the deleted kit gave %v", err)
	}
}

func TestAFileIsPreviewedImportedAndExported(t *testing.T) {
	s := newShop(t)
	s.open("#/files")
	drop := func(content string) {
		s.run(`const dataTransfer = new DataTransfer();
			dataTransfer.items.add(new File([%s], "count.csv"));
			document.querySelector(".drop").dispatchEvent(new DragEvent("drop", {dataTransfer, cancelable: true}))`, content)
	}
	drop("sku,on_hand\nMUG,many\nTEA,4\nJUG,\n")
	s.sees("[aria-label='Bad rows']", "2 on_hand", "4 on_hand")

	drop("sku;on_hand\nMUG;70\nTEA;40\nJUG;8\n")
	s.sees("main", "Preview of count.csv", "To create 1", "To change 1", "Left alone 1", "100 70 -30")
	equal(t, "the count after a preview", s.stock("MUG").OnHand, 100)
	_, err := s.api.CreateOrder(t.Context(), api.OrderRequest{Paid: true, Items: []api.Item{{SKU: "MUG", Quantity: 2}}})
	check(t, err)
	s.click("Import this file")
	s.sees("main", "Imported count.csv")
	equal(t, "the count less what was sold since the preview", s.stock("MUG").OnHand, 68)

	folder := t.TempDir()
	_, err = chromedp.CallBrowser(s.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: folder, BrowserContextID: chromedp.FromContext(s.ctx).BrowserContextID,
	})
	check(t, err)
	s.click("Export CSV")
	testenv.Eventually(t, "the export", func() bool {
		saved, _ := os.ReadFile(filepath.Join(folder, "stock.csv"))
		return strings.Contains(string(saved), "JUG")
	})
}

func TestASaleIsSetUpAndDeleted(t *testing.T) {
	s := newShop(t, hurried)
	s.open("#/sales")
	s.act("Set up a sale", "name", "launch", "skus", "MUG\nTEA\n", "per_customer", "2")
	s.sees("main", "launch open", "Units left 140", "2 for each customer")
	s.place("o-1", "ann", "TEA", 2)
	s.sees("main", "Units left 138")
	s.act("Delete")
	s.sees("main", "No flash sales")
}

func TestASecretIsShownOnceAndADeadReceiverShows(t *testing.T) {
	s := newShop(t, hurried)
	s.open("#/keys")
	s.submit("Create a key", "name", "till", "role", "shop")
	s.sees("dialog", "The key for till")
	till, err := client.New(s.server, client.Config{Key: evaluate[string](s.tab, `document.querySelector(".secret code").innerText`)})
	check(t, err)
	defer till.Close()
	caller, err := till.GetMe(t.Context())
	check(t, err)
	equal(t, "the new key's identity", *caller, api.Identity{Name: "till", Role: api.RoleShop})
	s.click("Close")
	s.act("Revoke")
	s.sees("main", "No keys")

	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer receiver.Close()
	s.open("#/webhooks")
	s.submit("Add a webhook", "url", receiver.URL)
	s.sees(".secret", "whsec_")
	s.click("Close")
	s.setStock("MUG", 1)
	s.sees("tbody", "all events", "failing", "502")
	s.act("Delete")
	s.sees("main", "No webhooks")
}

func TestTheAuditRunsFromTheOverview(t *testing.T) {
	s := newShop(t)
	s.act("Audit the books")
	s.sees(".notice", "The books balance: 2 products")
}
