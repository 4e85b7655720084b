package apitest

import (
	"encoding/json"
	"net/http"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/stocklock/stocklock/api"
)

// Document returns the OpenAPI document. It must not be changed.
var Document = sync.OnceValue(func() *openapi3.T {
	document, err := openapi3.NewLoader().LoadFromData(api.Document)
	if err != nil {
		panic(err)
	}
	return document
})

var documentRouter = sync.OnceValues(func() (routers.Router, error) { return gorillamux.NewRouter(Document()) })

func checkAgainstDocument(request *http.Request, answer *Answer) error {
	router, err := documentRouter()
	if err != nil {
		return err
	}
	route, _, err := router.FindRoute(request)
	if err != nil {
		return checkUndocumented(request, answer, err)
	}
	contentType := answer.Header.Get("Content-Type")
	input := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
		Status:                 answer.Status, Header: answer.Header,
		Options: &openapi3filter.Options{
			IncludeResponseStatus: true,
			// Files and streams have no schema that one JSON value could meet.
			ExcludeResponseBody: answer.Status == http.StatusOK && contentType != "application/json" &&
				route.Operation.Responses.Status(http.StatusOK).Value.Content.Get(contentType) != nil,
		},
	}
	return openapi3filter.ValidateResponse(request.Context(), input.SetBodyBytes(answer.Body))
}

// checkUndocumented allows a page outside the API, or a problem, which has no body in the answer to a HEAD.
func checkUndocumented(request *http.Request, answer *Answer, noRoute error) error {
	if answer.Status < http.StatusBadRequest {
		if strings.HasPrefix(request.URL.Path, "/v1/") {
			return noRoute
		}
		return nil
	}
	if request.Method == http.MethodHead {
		return nil
	}
	var problem any
	if err := json.Unmarshal(answer.Body, &problem); err != nil {
		return err
	}
	return Document().Components.Schemas["Problem"].Value.VisitJSON(problem)
}
