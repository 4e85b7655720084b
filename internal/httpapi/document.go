package httpapi

import (
	"encoding/json"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"
	"sigs.k8s.io/yaml"

	"github.com/stocklock/stocklock/api"
)

// document is the OpenAPI document, which also says who may call what, and with which query.
type document struct {
	json       []byte
	operations []*operation
}

type operation struct {
	ID string `json:"operationId"`
	// Role is the least that may call it, or "public".
	Role       api.Role    `json:"x-role"`
	Parameters []parameter `json:"parameters"`
	route      routeKey
}

type parameter struct {
	Ref  string `json:"$ref"`
	Name string `json:"name"`
	In   string `json:"in"`
}

func readDocument() (*document, error) {
	encoded, err := yaml.YAMLToJSON(api.Document)
	if err != nil {
		return nil, err
	}
	var parsed struct {
		Paths      map[string]struct{ Get, Put, Post, Delete *operation }
		Components struct{ Parameters map[string]parameter }
	}
	if err := json.Unmarshal(encoded, &parsed); err != nil {
		return nil, err
	}
	document := &document{json: encoded}
	for pattern, item := range parsed.Paths {
		byMethod := map[string]*operation{http.MethodGet: item.Get, http.MethodPut: item.Put, http.MethodPost: item.Post, http.MethodDelete: item.Delete}
		for method, operation := range byMethod {
			if operation == nil {
				continue
			}
			operation.route = routeKey{method, pattern}
			for i, parameter := range operation.Parameters {
				if parameter.Ref != "" {
					operation.Parameters[i] = parsed.Components.Parameters[path.Base(parameter.Ref)]
				}
			}
			document.operations = append(document.operations, operation)
		}
	}
	return document, nil
}

func (h *handlers) GetOpenAPI(c echo.Context) error {
	return c.JSONBlob(http.StatusOK, h.document.json)
}
