// Package access decides who is calling, and what each role may do.
package access

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/stocklock/stocklock/api"
)

// roles are in order: each may do all that the one before it may.
var roles = []api.Role{api.RoleRead, api.RoleShop, api.RoleAdmin}

// Allows reports whether a role may make a call that needs another.
func Allows(role, needed api.Role) bool {
	rank := slices.Index(roles, needed)
	return rank >= 0 && slices.Index(roles, role) >= rank
}

// IsLoopback reports whether a host, with or without a port, can only mean this machine.
func IsLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	if strings.EqualFold(host, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback()
}
