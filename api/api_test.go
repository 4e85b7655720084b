package api_test

import (
	"encoding/json"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	jsonv2 "github.com/go-json-experiment/json"

	"github.com/stocklock/stocklock/api"
)

func TestDocumentIsValidAndEveryOperationHasARole(t *testing.T) {
	doc, err := openapi3.NewLoader().LoadFromData(api.Document)
	if err != nil {
		t.Fatal(err)
	}
	if err := doc.Validate(t.Context()); err != nil {
		t.Fatal(err)
	}
	for path, item := range doc.Paths.Map() {
		for method, op := range item.Operations() {
			role, _ := op.Extensions["x-role"].(string)
			if role != "public" && !api.Role(role).Valid() {
				t.Errorf("%s %s: x-role is %q", method, path, role)
			}
		}
	}
}

// The server encodes with one library and the client with the other.
func TestBothJSONLibrariesOmitTheSameFields(t *testing.T) {
	for _, tc := range []struct {
		value any
		want  string
	}{
		{api.PayRequest{}, `{}`},
		{api.PayRequest{ID: new("")}, `{"id":""}`},
		{api.StockRequest{OnHand: new(int64(0))}, `{"on_hand":0}`},
		{api.OrderRequest{Items: []api.Item{}, Metadata: json.RawMessage(`{}`)}, `{"items":[],"metadata":{}}`},
		{api.SaleRequest{SKUs: []string{"A"}}, `{"skus":["A"]}`},
		{api.OrderList{Items: []api.Order{}}, `{"items":[]}`},
	} {
		v1, err := json.Marshal(tc.value)
		if err != nil {
			t.Fatal(err)
		}
		v2, err := jsonv2.Marshal(tc.value)
		if err != nil {
			t.Fatal(err)
		}
		if string(v1) != tc.want || string(v2) != tc.want {
			t.Errorf("%T: got %s and %s, want %s", tc.value, v1, v2, tc.want)
		}
	}
}
