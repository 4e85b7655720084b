package webhooks

import (
	"errors"
	"net/netip"
	"net/url"
	"syscall"

	"github.com/stocklock/stocklock/inventory"
)

// maxURLLength is what browsers and proxies can be relied on to take.
const maxURLLength = 2000

var (
	errRefusedAddress = errors.New("the receiver's address is link-local or a cloud's metadata service, and is refused")

	// nat64 carries an IPv4 address in its last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
	// These metadata services, unlike the usual one, are not link-local: Amazon's and Google's for IPv6, and Alibaba's.
	metadataServices = map[netip.Addr]bool{
		netip.MustParseAddr("fd00:ec2::254"): true, netip.MustParseAddr("fd20:ce::254"): true, netip.MustParseAddr("100.100.100.200"): true,
	}
)

// isRefused keeps a webhook from reaching the service that hands out a cloud machine's
// credentials. Private and loopback addresses are allowed, since a shop's own systems are there.
func isRefused(address netip.Addr) bool {
	address = address.WithZone("").Unmap()
	if nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(address.AsSlice()[12:]))
	}
	return address.IsLinkLocalUnicast() || address.IsLinkLocalMulticast() || metadataServices[address]
}

// checkDial sees each address just before it is connected to, so a name cannot pass a check and then point elsewhere.
func checkDial(_, address string, _ syscall.RawConn) error {
	parsed, err := netip.ParseAddrPort(address)
	if err == nil && isRefused(parsed.Addr()) {
		return errRefusedAddress
	}
	return err
}

// checkURL never repeats the URL, which may hold a password. It looks no name up.
func checkURL(text string) error {
	if err := inventory.CheckText("url", text, maxURLLength); err != nil {
		return err
	}
	parsed, err := url.Parse(text)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return inventory.Invalid("url", "must be an http or https URL, such as https://shop.example/hooks")
	}
	if address, err := netip.ParseAddr(parsed.Hostname()); err == nil && isRefused(address) {
		return inventory.Invalid("url", "must not name a link-local address or a cloud's metadata service")
	}
	return nil
}
