package httpapi

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/stocklock/stocklock/api"
	"github.com/stocklock/stocklock/internal/access"
)

const publicRole api.Role = "public"

var (
	// localCaller is whoever calls a server that has no admin key.
	localCaller = api.Identity{Name: "local", Role: api.RoleAdmin}
	crossOrigin = http.NewCrossOriginProtection()
	// proxyHeaders are in canonical form.
	proxyHeaders = []string{"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip"}
)

// onlyLocal guards a server that has no key. Binding to loopback is not enough:
// a web page, a rebound DNS name or a proxy on the same machine can all reach it.
func onlyLocal(next echo.HandlerFunc) echo.HandlerFunc {
	const advice = "this server has no --admin-key, so it refuses "
	return func(c echo.Context) error {
		request := c.Request()
		if !access.IsLoopback(request.Host) {
			return newProblem(api.CodeForbidden, advice+"any Host but localhost or a loopback address")
		}
		for _, header := range proxyHeaders {
			if _, forwarded := request.Header[header]; forwarded {
				return newProblem(api.CodeForbidden, advice+"a request that a proxy forwarded")
			}
		}
		if crossOrigin.Check(request) != nil {
			return newProblem(api.CodeForbidden, advice+"a write from another site's page")
		}
		return next(c)
	}
}

// diagnostics still answer a key that cannot be confirmed, since they are how an outage of the database is seen.
var diagnostics = []string{"getMetrics", "getStatus", "getMe"}

// keyedContext is that of a request with a key. It costs less than Echo's map of values.
type keyedContext struct {
	echo.Context
	identity *api.Identity
}

func (h *handlers) authorise(operation *operation) echo.MiddlewareFunc {
	diagnostic := slices.Contains(diagnostics, operation.ID)
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		if h.Guard == nil || operation.Role == publicRole {
			return next
		}
		return func(c echo.Context) error {
			identity, err := h.identify(c.Request())
			switch {
			case errors.Is(err, access.ErrUnknownKey):
				c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
				return newProblem(api.CodeUnauthenticated, "send a valid key in the header Authorization: Bearer KEY")
			case err != nil && (!diagnostic || !errors.Is(err, access.ErrUnconfirmed)):
				return err
			case !access.Allows(identity.Role, operation.Role):
				return newProblem(api.CodeForbidden, "this call needs a key with the role "+string(operation.Role))
			}
			return next(&keyedContext{c, identity})
		}
	}
}

func (h *handlers) identify(request *http.Request) (*api.Identity, error) {
	scheme, key, _ := strings.Cut(request.Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, access.ErrUnknownKey
	}
	return h.Guard.Identify(strings.TrimSpace(key))
}

func caller(c echo.Context) api.Identity {
	if keyed, ok := c.(*keyedContext); ok {
		return *keyed.identity
	}
	return localCaller
}

func (h *handlers) GetMe(c echo.Context) error { return respond(c, http.StatusOK, new(caller(c))) }
