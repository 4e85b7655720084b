// Package version says which build of stocklock this is.
package version

import "runtime/debug"

// version is set in a release by -ldflags "-X github.com/stocklock/stocklock/internal/version.version=v1.2.3".
var version string

// String returns the release's version, or else the one that the Go toolchain recorded.
func String() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
