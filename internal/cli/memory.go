package cli

import "runtime"

// ballastBytes makes the collector wait for that much more garbage. A node's live
// heap is only a few megabytes, so under load it would otherwise run dozens of
// times a second. The ballast is never touched, so it takes no real memory, and
// unlike a higher GOGC it adds no more to a large heap than to a small one.
const ballastBytes = 32 << 20

// holdBallast keeps the ballast until the function that it returns is called.
func holdBallast() func() {
	ballast := make([]byte, ballastBytes)
	return func() { runtime.KeepAlive(ballast) }
}
