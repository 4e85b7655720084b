// Package api holds stocklock's OpenAPI document and the types generated from it.
//
// The document is the source: edit openapi.yaml and run go generate ./... to change a type or a route.
// An optional field is a pointer only where leaving it out differs from sending its zero.
package api

import _ "embed"

//go:generate oapi-codegen -config oapi-codegen.yaml openapi.yaml

// Document is the OpenAPI document, in YAML.
//
//go:embed openapi.yaml
var Document []byte
