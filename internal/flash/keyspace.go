package flash

import (
	"fmt"

	"github.com/stocklock/stocklock/inventory"
)

// keyspace names every key in Redis.
type keyspace struct {
	prefix string
	// gate has the hashes of counts, of held units and of attempts, as the gate's scripts take them.
	gate                                []string
	epoch, beats, position, reconciling string
}

func newKeyspace(prefix string) keyspace {
	// The braces put all keys into one slot, as a proxy in front of a cluster demands of a script's keys.
	prefix = "{" + prefix + "}"
	return keyspace{
		prefix: prefix, gate: []string{prefix + "gate/counts", prefix + "gate/held", prefix + "gate/attempts"},
		epoch: prefix + "epoch", beats: prefix + "beats", position: prefix + "binlog", reconciling: prefix + "reconciling",
	}
}

func (k *keyspace) counts() string                  { return k.gate[0] }
func (k *keyspace) held() string                    { return k.gate[1] }
func (k *keyspace) tally(sale int64) string         { return fmt.Sprintf("%sgate/tally/%d", k.prefix, sale) }
func (k *keyspace) queued(id string) string         { return k.prefix + "queued/" + id }
func (k *keyspace) cached(key inventory.Key) string { return k.prefix + "cache/" + string(key) }

func (k *keyspace) allCached(keys []inventory.Key) []string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = k.cached(key)
	}
	return names
}
