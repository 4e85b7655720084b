package client_test

import (
	"fmt"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/client"
)

func TestNewRefusesBadSettingsWithoutRepeatingSecrets(t *testing.T) {
	for _, server := range []string{"", "localhost:8080", "ftp://127.0.0.1", "http://me:secret@127.0.0.1", "http://127.0.0.1?key=secret"} {
		if _, err := client.New(server, client.Config{}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", server, err)
		}
	}
	if _, err := client.New("http://127.0.0.1", client.Config{Key: "secret\n"}); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a key with a line break: %v", err)
	}
}

func TestEveryOperationHasAMethod(t *testing.T) {
	for _, item := range must(openapi3.NewLoader().LoadFromData(api.Document))(t).Paths.Map() {
		for _, op := range item.Operations() {
			name := strings.ToUpper(op.OperationID[:1]) + op.OperationID[1:]
			if _, ok := reflect.TypeFor[*client.Client]().MethodByName(name); !ok {
				t.Errorf("no method %s", name)
			}
		}
	}
}

func TestImportingTheClientCompilesNoServerCode(t *testing.T) {
	out := must(exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output())(t)
	const module = "github.com/stocklock/stocklock"
	equal(t, fmt.Sprint(slices.Sorted(strings.FieldsSeq(string(out)))), fmt.Sprint([]string{"github.com/google/uuid", module + "/api", module + "/client"}))
}
