package importer_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
	"github.com/stocklock/stocklock/internal/importer"
	"github.com/stocklock/stocklock/internal/stockfile"
)

func expectError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func TestHoldsSurviveAndADryRunChangesNothing(t *testing.T) {
	s := newShop(t)
	s.load(file("\ufeffsku;quantity\r\nA;30\r\nB;7\r\n"), [4]int64{2, 0, 0, 0})
	hold := s.order("A", 29, false)

	const recount = "sku,qty,committed\nC,1,\nB,7,\na,85,5\n"
	preview := s.load(client.Import{File: strings.NewReader(recount), DryRun: true}, [4]int64{1, 1, 1, 0})
	got, err := json.Marshal(preview.Changes)
	must(t, err)
	if want := `[{"after":1,"location":"default","row":2,"sku":"C"},{"after":80,"before":30,"location":"default","row":4,"sku":"a"}]`; string(got) != want {
		t.Errorf("the changes are %s", got)
	}
	s.expectOnHand(map[string]int64{"A": 30})

	s.load(file(recount), [4]int64{1, 1, 1, 0})
	if available := s.stock("A").Available; available != 51 {
		t.Errorf("%d are available", available)
	}
	_, err = s.PayOrder(t.Context(), hold.ID, api.PayRequest{})
	must(t, err)
	s.expectOnHand(map[string]int64{"A": 51, "B": 7, "C": 1})
}

func TestAllBadRowsAreReportedAndNothingChanges(t *testing.T) {
	s := newShop(t)
	s.load(file("sku,location,qty\nTWO,x,1\nTWO,y,1\n"), [4]int64{2, 0, 0, 0})
	_, err := s.SetBundle(t.Context(), "KIT", api.BundleRequest{Components: []api.Component{{SKU: "TWO", Quantity: 1}}})
	must(t, err)

	_, err = s.ImportStock(t.Context(), file(longFile(5)+"TWO,3\nHALF,2.5\nKIT,1\nP0001,6\n"))
	expectError(t, err, client.ErrInvalidRequest)
	refusal, _ := errors.AsType[*client.Error](err)
	var got []string
	for _, bad := range refusal.Rows {
		got = append(got, fmt.Sprint(bad.Row-manyRows, " ", bad.Column))
	}
	if want := []string{"2 location", "3 on_hand", "4 sku", "5 on_hand"}; !slices.Equal(got, want) {
		t.Errorf("the bad rows are %+v", refusal.Rows)
	}
	_, err = s.GetStock(t.Context(), "P0002")
	expectError(t, err, client.ErrNotFound)
}

func TestALateCountKeepsTheSalesSince(t *testing.T) {
	s := newShop(t)
	s.load(file("sku,qty\nA,60\n"), [4]int64{1, 0, 0, 0})
	counted := s.now()
	s.order("A", 6, true)
	count := func(at time.Time) client.Import {
		return client.Import{File: strings.NewReader("sku,qty\nA,50\n"), AsOf: at}
	}
	s.load(count(counted), [4]int64{0, 1, 0, 0})
	s.load(count(counted), [4]int64{0, 0, 1, 0})
	s.expectOnHand(map[string]int64{"A": 44})

	_, err := s.ImportStock(t.Context(), count(counted.Add(time.Hour)))
	expectError(t, err, client.ErrInvalidRequest)
}

func TestASaleDuringTheUploadIsKept(t *testing.T) {
	s := newShop(t)
	s.load(file("sku,qty\nA,60\n"), [4]int64{1, 0, 0, 0})
	// The client sends no byte until the server, whose import has then started, asks for it.
	sale := readerFunc(func([]byte) (int, error) {
		_, err := s.CreateOrder(t.Context(), api.OrderRequest{Items: api.Items{{SKU: "A", Quantity: 6}}, Paid: true})
		if err != nil {
			return 0, err
		}
		return 0, io.EOF
	})
	const head, tail = "sku,qty\n", "A,50\n"
	upload := io.MultiReader(strings.NewReader(head), sale, strings.NewReader(tail))
	patient, err := client.New(s.url, client.Config{Transport: &http.Transport{ExpectContinueTimeout: time.Minute, DisableKeepAlives: true}})
	must(t, err)
	_, err = patient.ImportStock(t.Context(), client.Import{File: upload, Size: int64(len(head + tail))})
	must(t, err)
	s.expectOnHand(map[string]int64{"A": 44})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

func TestARepeatedImportActsOnce(t *testing.T) {
	s := newShop(t)
	key := client.WithIdempotencyKey("feed-1")
	var last api.ImportProgress
	in := file(longFile(10))
	in.Progress = func(line api.ImportProgress) { last = line }
	result := s.load(in, [4]int64{manyRows, 0, 0, 0}, key)
	if last.Phase != api.ImportPhaseApplying || last.Total != manyRows {
		t.Errorf("the last progress was %+v", last)
	}
	if changes := result.Changes; len(changes) != importer.MaxChanges || changes[0].Row != 2 || changes[len(changes)-1].Row != importer.MaxChanges+1 {
		t.Errorf("%d changes, from %+v", len(changes), changes[0])
	}
	s.order(firstSKU, 10, true)
	s.order(lastSKU, 10, true)
	s.load(file(longFile(10)), [4]int64{0, 0, manyRows, 0}, key)

	_, err := s.ImportStock(t.Context(), file(longFile(11)), key)
	expectError(t, err, client.ErrIDConflict)
	s.expectOnHand(map[string]int64{firstSKU: 0, lastSKU: 0, "P1000": 10})
}

func TestALockedProductStopsTheImportBeforeItStarts(t *testing.T) {
	s := newShop(t)
	s.load(file("sku,qty\n"+lastSKU+",1\n"), [4]int64{1, 0, 0, 0})
	grant, err := s.TakeLock(t.Context(), api.LockRequest{SKUs: []string{lastSKU}, Owner: "count"})
	must(t, err)
	_, err = s.ImportStock(t.Context(), file(longFile(10)))
	expectError(t, err, client.ErrProductLocked)
	s.load(file(longFile(10)), [4]int64{manyRows - 1, 1, 0, 0}, client.WithLockToken(grant.Token))
}

func TestAnExportLoadsIntoAnEmptyServer(t *testing.T) {
	source := newShop(t)
	source.load(file(longFile(3)), [4]int64{manyRows, 0, 0, 0})
	skus := []string{"=1+1", "+A", "-5", "@x", "'quoted", "00123", "1.23E+12"}
	for i, sku := range skus {
		for _, location := range []string{"Oslo", "007"} {
			_, err := source.SetStock(t.Context(), sku, api.StockRequest{
				Location: location, OnHand: new(int64(i - 3)), LowStock: new(int64(4)), Floor: new(int64(-9)), PerCustomer: new(int64(2)),
			})
			must(t, err)
		}
	}
	for _, format := range []api.ExportFormat{api.ExportFormatCSV, api.ExportFormatXLSX} {
		empty := newShop(t)
		empty.load(file(source.export(format)), [4]int64{manyRows + 2*int64(len(skus)), 0, 0, 0})
		for i, sku := range skus {
			got := empty.stock(sku)
			if got.SKU != sku || got.OnHand != 2*int64(i-3) || got.Locations[0].Location != "007" || *got.LowStock != 4 || got.Floor != -9 || *got.PerCustomer != 2 {
				t.Errorf("%s: %s is %+v", format, sku, got)
			}
		}
		if empty.export(api.ExportFormatCSV) != source.export(api.ExportFormatCSV) {
			t.Errorf("%s: the two servers' exports differ", format)
		}
	}
}

func TestAnEditedExportChangesOnlyWhatWasEdited(t *testing.T) {
	s := newShop(t)
	s.load(file("sku,qty,low_stock\nALONE,50,5\nCOUNT,50,5\nSETTING,50,5\nRETIRED,50,5\n"), [4]int64{4, 0, 0, 0})
	edited := strings.NewReplacer("COUNT,default,50", "COUNT,default,70", "SETTING,default,50,5", "SETTING,default,50,8").
		Replace(s.export(api.ExportFormatCSV)) + "NEW,default,3,,,,\n"

	for _, sku := range []string{"ALONE", "COUNT", "SETTING"} {
		s.order(sku, 6, true)
		_, err := s.SetStock(t.Context(), sku, api.StockRequest{LowStock: new(int64(20))})
		must(t, err)
	}
	must(t, s.RetireStock(t.Context(), "RETIRED"))

	s.load(file(edited), [4]int64{1, 2, 1, 1})
	s.expectOnHand(map[string]int64{"ALONE": 44, "COUNT": 70, "SETTING": 44, "NEW": 3})
	for sku, want := range map[string]int64{"ALONE": 20, "COUNT": 20, "SETTING": 8} {
		if got := *s.stock(sku).LowStock; got != want {
			t.Errorf("%s has low_stock %d, want %d", sku, got, want)
		}
	}
	_, err := s.GetStock(t.Context(), "RETIRED")
	expectError(t, err, client.ErrNotFound)
}

// send starts an import that declares a length, and returns the first answer to what it has sent.
func (s *shop) send(length int, headers, body string) (int, string) {
	s.t.Helper()
	address := strings.TrimPrefix(s.url, "http://")
	conn, err := net.Dial("tcp", address)
	must(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "POST /v1/import HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n%s\r\n%s", address, length, headers, body)
	must(s.t, err)
	if body != "" && len(body) < length {
		must(s.t, conn.(*net.TCPConn).CloseWrite())
	}
	answer, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(s.t, err)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	must(s.t, err)
	return answer.StatusCode, string(text)
}

func TestUploads(t *testing.T) {
	s := newShop(t)
	const text, wait = "sku,qty\nA,12", "Expect: 100-continue\r\n"
	expect := func(length int, headers, body string, wantStatus int, wantText string) {
		t.Helper()
		if status, answer := s.send(length, headers, body); status != wantStatus || !strings.Contains(answer, wantText) {
			t.Errorf("got %d %s, want %d with %s", status, answer, wantStatus, wantText)
		}
	}
	expect(stockfile.MaxBytes+1, wait, "", http.StatusRequestEntityTooLarge, "256 MiB")
	expect(len(text)+1, "", text, http.StatusBadRequest, "cut short")
	expect(len(text), "Content-Type: multipart/form-data; boundary=x\r\n", text, http.StatusBadRequest, "not a form")
	expect(len(text), "", text, http.StatusOK, `"created":1`)

	// Uploads that stall keep nobody else waiting, until there are too many.
	for range 7 {
		expect(len(text), wait, "", http.StatusContinue, "")
	}
	expect(len(text), "", text, http.StatusOK, `"unchanged":1`)
	expect(len(text), wait, "", http.StatusContinue, "")
	expect(len(text), wait, "", http.StatusServiceUnavailable, "overloaded")
}
