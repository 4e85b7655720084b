package torture

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"

	"github.com/stocklock/stocklock/internal/testenv"
)

// link is one node's way to one store, through toxiproxy.
type link struct {
	rig   *rig
	proxy *toxiproxy.Proxy
	addr  string
	// skew is added to every reading of MySQL's clock.
	skew time.Duration
	// deaf loses all that the store answers.
	deaf atomic.Bool
	trap atomic.Pointer[trap]
}

// links finds a link by its address, since toxiproxy builds each toxic from JSON.
var links sync.Map

func (r *rig) newLink(store string, skew, latency time.Duration) *link {
	addr, err := testenv.FreeAddr()
	r.check(err)
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	l := &link{rig: r, proxy: toxiproxy.NewProxy(server, addr, addr, store), addr: addr, skew: skew}
	links.Store(addr, l)
	l.addToxic(`{"type": "tap", "stream": "upstream", "attributes": {"link": %q}}`, addr)
	l.addToxic(`{"type": "tap", "stream": "downstream", "attributes": {"link": %q, "answers": true}}`, addr)
	if latency > 0 {
		l.addToxic(`{"type": "latency", "attributes": {"latency": %d}}`, latency.Milliseconds())
	}
	l.mend()
	r.Cleanup(l.cut)
	return l
}

func (l *link) addToxic(format string, args ...any) {
	_, err := l.proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(format, args...)))
	l.rig.check(err)
}

// cut closes every connection, and refuses new ones until mend.
func (l *link) cut() { l.proxy.Stop() }

func (l *link) mend() {
	l.deaf.Store(false)
	l.rig.check(l.proxy.Start())
}

// move closes every connection, and leads new ones to another store.
func (l *link) move(store string) {
	l.rig.check(l.proxy.Update(&toxiproxy.Proxy{Listen: l.addr, Upstream: store, Enabled: true}))
}

// trap holds back the COMMIT of the transaction that writes one order.
type trap struct {
	order  []byte
	sprung chan struct{}
	// deliver says whether the COMMIT goes on or is lost.
	deliver chan bool
}

// tap is the toxic that does what a link is set to do.
type tap struct {
	Link    string `json:"link"`
	Answers bool   `json:"answers"`
}

func init() { toxics.Register("tap", new(tap)) }

func (t *tap) Pipe(stub *toxics.ToxicStub) {
	found, _ := links.Load(t.Link)
	l := found.(*link)
	// armed is the trap whose order this connection has written. No toxic changes later, so none is interrupted.
	var armed *trap
	for chunk := range stub.Input {
		if t.Answers {
			if !l.deaf.Load() {
				stub.Output <- chunk
			}
			continue
		}
		if set := l.trap.Load(); set != nil && bytes.Contains(chunk.Data, set.order) && bytes.Contains(chunk.Data, []byte("INTO orders")) {
			armed = set
		}
		if armed != nil && bytes.Contains(chunk.Data, []byte("COMMIT")) && l.trap.CompareAndSwap(armed, nil) {
			close(armed.sprung)
			if !<-armed.deliver {
				continue
			}
		}
		if l.skew != 0 {
			chunk.Data = shiftClock(chunk.Data, l.skew)
		}
		stub.Output <- chunk
	}
	stub.Close()
}

// shiftClock rewrites a MySQL query that reads the clock. Go reads its own clock
// past libfaketime, so the nodes' clocks are moved by moving the database's the other way.
func shiftClock(packet []byte, by time.Duration) []byte {
	const header, clock = 4, "NOW(6)"
	if !bytes.Contains(packet, []byte(clock)) {
		return packet
	}
	packet = bytes.ReplaceAll(packet, []byte(clock), fmt.Appendf(nil, "(%s + INTERVAL %d SECOND)", clock, by/time.Second))
	size := len(packet) - header
	packet[0], packet[1], packet[2] = byte(size), byte(size>>8), byte(size>>16)
	return packet
}
