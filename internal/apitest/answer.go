package apitest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/stocklock/stocklock/api"
)

// Answer is a response that has been read and checked against the OpenAPI document.
type Answer struct {
	// Status is zero if the call got no answer.
	Status int
	Header http.Header
	Body   []byte

	t    testing.TB
	call string
}

func (a *Answer) String() string {
	return fmt.Sprintf("%.200s answered %d %.1500s", a.call, a.Status, a.Body)
}

// Is fails the test unless the answer has a status, and Has each of want.
func (a *Answer) Is(status int, want ...string) *Answer {
	a.t.Helper()
	if a.Status != status || slices.ContainsFunc(want, func(part string) bool { return !a.Has(part) }) {
		a.t.Errorf("%s\nwant %d %s", a, status, want)
	}
	return a
}

// Refused fails the test unless the answer is a problem with a code, and Has each of want.
func (a *Answer) Refused(code api.Code, want ...string) *Answer {
	a.t.Helper()
	return a.Is(statusOf(code), append(want, fmt.Sprintf(`{"code": %q, "status": %d}`, code, statusOf(code)))...)
}

// Invalid fails the test unless the answer is a 400 that names a field.
func (a *Answer) Invalid(field string) *Answer {
	a.t.Helper()
	return a.Refused(api.CodeInvalidRequest, fmt.Sprintf(`{"field": %q}`, field))
}

func statusOf(code api.Code) int {
	status, special := map[api.Code]int{
		api.CodeInvalidRequest: 400, api.CodeUnauthenticated: 401, api.CodeForbidden: 403, api.CodeNotFound: 404,
		api.CodeMethodNotAllowed: 405, api.CodeCursorExpired: 410, api.CodeTooLarge: 413, api.CodeUnknownSKU: 422,
		api.CodeProductLocked: 423, api.CodeInternal: 500, api.CodeOverloaded: 503, api.CodeUnavailable: 503,
	}[code]
	if !special {
		return http.StatusConflict
	}
	return status
}

// Has reports whether the body has all that some JSON has. Its objects may have
// more members, its lists must be as long, and null stands for a member that is absent.
func (a *Answer) Has(want string) bool {
	a.t.Helper()
	var wanted, got any
	if err := json.Unmarshal([]byte(want), &wanted); err != nil {
		a.t.Errorf("the expectation %s: %v", want, err)
	}
	return json.Unmarshal(a.Body, &got) == nil && contains(got, wanted)
}

func contains(got, wanted any) bool {
	switch wanted := wanted.(type) {
	case map[string]any:
		object, isObject := got.(map[string]any)
		for name, member := range wanted {
			if !contains(object[name], member) {
				return false
			}
		}
		return isObject
	case []any:
		list, isList := got.([]any)
		return isList && slices.EqualFunc(list, wanted, contains)
	}
	return got == wanted
}

// Decode returns an answer's body as one of package api's types.
func Decode[Body any](a *Answer) Body {
	a.t.Helper()
	var body Body
	if err := json.Unmarshal(a.Body, &body); err != nil {
		a.t.Errorf("%s: %v", a, err)
	}
	return body
}
