package workload_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/bench/workload"
)

func TestRetailKeepsSpellingsAndMergesProducts(t *testing.T) {
	w, err := workload.Retail(strings.NewReader("order,sku,quantity\n1,mug,2\n2,TEA,1\n1,MUG,3\n"))
	if err != nil {
		t.Fatal(err)
	}
	first := []api.Item{{SKU: "mug", Quantity: 2}, {SKU: "MUG", Quantity: 3}}
	if !slices.Equal(w.SKUs, []string{"MUG", "TEA"}) || len(w.Carts) != 2 ||
		!slices.ContainsFunc(w.Carts, func(cart []api.Item) bool { return slices.Equal(cart, first) }) {
		t.Errorf("got %+v", w)
	}
}

func TestRetailNamesWhatIsWrong(t *testing.T) {
	for file, want := range map[string]string{
		"":                              "header",
		"sku,quantity\nA,1\n":           "header",
		"order,sku,quantity\n1,A\n":     "line 2",
		"order,sku,quantity\n1,A,1.5\n": "row 2",
		"order,sku,quantity\n1,A,0\n":   "row 2",
	} {
		if _, err := workload.Retail(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q in the error", file, err, want)
		}
	}
}

func TestZipfHasABestSellerAndUniformHasNone(t *testing.T) {
	topShare := func(w workload.Workload) float64 {
		lines := map[string]int{}
		for _, item := range slices.Concat(w.Carts...) {
			lines[item.SKU]++
		}
		return float64(slices.Max(slices.Collect(maps.Values(lines)))) / float64(3*len(w.Carts))
	}
	// The sum of 1/k^1.1 for k up to 100,000 is 7.42, so the first product has 13.5% of the lines.
	if share := topShare(workload.Zipf()); share < 0.13 || share > 0.14 {
		t.Errorf("zipf's best seller has %v of the lines", share)
	}
	if share := topShare(workload.Uniform()); share > 0.0001 {
		t.Errorf("uniform's best seller has %v of the lines", share)
	}
}
