package testenv

import (
	"errors"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
)

const (
	// Ports come from below the range that the kernel gives to outgoing connections, so that none of those takes a
	// server's port while it restarts.
	firstPort, portCount = 20000, 12000
	// portAttempts is enough unless nearly the whole range is taken.
	portAttempts = 200
)

// reservations keeps the UDP sockets of FreeAddr open until this process ends.
var reservations sync.Map

// FreeAddr returns a loopback address whose TCP port is free. No other call gets the same one while this process
// lives, even in another test binary: the UDP port of the same number is held as a reservation.
func FreeAddr() (string, error) {
	for range portAttempts {
		addr := net.JoinHostPort("127.0.0.1", strconv.Itoa(firstPort+rand.IntN(portCount)))
		reservation, err := net.ListenPacket("udp", addr)
		if err != nil {
			continue
		}
		probe, err := net.Listen("tcp", addr)
		if err != nil {
			_ = reservation.Close()
			continue
		}
		reservations.Store(addr, reservation)
		return addr, probe.Close()
	}
	return "", errors.New("found no free port on 127.0.0.1")
}

func portOf(addr string) string {
	_, port, _ := net.SplitHostPort(addr)
	return port
}
