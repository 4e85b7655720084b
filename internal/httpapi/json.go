package httpapi

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/coordinator"
	"github.com/stocklock/stocklock/inventory"
)

const (
	maxBodyBytes = 8 << 20
	// maxPooledBytes keeps one huge request from pinning its buffer for good.
	maxPooledBytes = 1 << 20
)

var (
	buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	strict  = json.RejectUnknownMembers(true)
	// An error may repeat invalid text from the request. Names come from structs, so none can repeat.
	lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

	jsonContent    = []string{echo.MIMEApplicationJSON}
	problemContent = []string{"application/problem+json"}
	noSniffing     = []string{"nosniff"}
)

func recycle(buffer *bytes.Buffer) {
	if buffer.Cap() <= maxPooledBytes {
		buffer.Reset()
		buffers.Put(buffer)
	}
}

// decode reads a JSON body. An empty one is an empty object.
func decode[Body any](c echo.Context) (*Body, error) {
	request, body := c.Request(), new(Body)
	buffer := buffers.Get().(*bytes.Buffer)
	defer recycle(buffer)
	var err error
	if request.ContentLength <= maxBodyBytes {
		_, err = buffer.ReadFrom(http.MaxBytesReader(c.Response().Writer, request.Body, maxBodyBytes))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || request.ContentLength > maxBodyBytes {
		return nil, newProblem(api.CodeTooLarge, "the body must be at most 8 MiB; split the request")
	} else if errors.Is(err, coordinator.ErrOverloaded) {
		return nil, err
	} else if err != nil {
		return nil, inventory.Invalid("body", "could not be read: %v", err)
	}
	if buffer.Len() == 0 {
		return body, nil
	}
	return body, unmarshal(buffer.Bytes(), body)
}

// unmarshal turns a decoding error into a refusal that names the field.
func unmarshal[Body any](encoded []byte, body *Body) error {
	err := json.Unmarshal(encoded, body, strict)
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		if errors.Is(wrong.Err, json.ErrUnknownName) {
			return inventory.Invalid(fieldName(wrong.JSONPointer), "is not a field of this request")
		}
		return inventory.Invalid(fieldName(wrong.JSONPointer), "must be %s", describe(wrong.GoType))
	}
	if malformed, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return inventory.Invalid(fieldName(malformed.JSONPointer), "is not valid JSON at byte %d: %v", malformed.ByteOffset, malformed.Err)
	}
	if err != nil {
		return inventory.Invalid("body", "is not valid JSON: %v", err)
	}
	return nil
}

// fieldName spells /items/0/sku as items[0].sku.
func fieldName(pointer jsontext.Pointer) string {
	var name strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil && name.Len() > 0 {
			fmt.Fprintf(&name, "[%s]", token)
		} else {
			fmt.Fprintf(&name, ".%s", token)
		}
	}
	if name.Len() <= 1 {
		return "body"
	}
	return shorten(name.String()[1:])
}

// shorten keeps an answer from repeating a huge name.
func shorten(name string) string { return fmt.Sprintf("%.*s", inventory.MaxNameLength, name) }

func describe(wanted reflect.Type) string {
	switch {
	case wanted == nil:
		return "of another type"
	case wanted == reflect.TypeFor[time.Time]():
		return "a time such as 2030-01-31T09:00:00Z"
	case wanted.Kind() == reflect.Int64:
		return "a whole number within its limits, with no fraction or quotes"
	case wanted.Kind() == reflect.String:
		return "a string"
	case wanted.Kind() == reflect.Bool:
		return "true or false"
	case wanted.Kind() == reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}

func respond[Body any](c echo.Context, status int, body *Body) error {
	return respondAs(c, status, jsonContent, body)
}

func respondAs[Body any](c echo.Context, status int, contentType []string, body *Body) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer recycle(buffer)
	if err := json.MarshalWrite(buffer, body, lenient); err != nil {
		return err
	}
	buffer.WriteByte('\n')
	header := c.Response().Header()
	header[echo.HeaderContentType], header[echo.HeaderXContentTypeOptions] = contentType, noSniffing
	header[echo.HeaderContentLength] = []string{strconv.Itoa(buffer.Len())}
	c.Response().WriteHeader(status)
	// A caller that has gone cannot be told.
	_, _ = c.Response().Write(buffer.Bytes())
	return nil
}

// show converts each element of a list.
func show[From, To any](list []From, convert func(From) To) []To {
	if list == nil {
		return nil
	}
	shown := make([]To, len(list))
	for i, element := range list {
		shown[i] = convert(element)
	}
	return shown
}
