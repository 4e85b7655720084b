package bench

// These sections put the same orders through other set-ups of stocklock.

var (
	redisLocks = &side{name: "lock-redis", label: "stocklock --lock=redis", start: startStocklock(1, withMySQL, withRedis, withArgs("--lock=redis"))}
	rowLocks   = &side{name: "lock-none", label: "stocklock --lock=none", start: startStocklock(1, withMySQL, withArgs("--lock=none"))}
	embedded   = &side{name: "embedded", label: "stocklock, embedded", start: startStocklock(1)}
	twoNodes   = &side{name: "two-nodes", label: "stocklock, two nodes", start: startStocklock(2, withMySQL, withEtcd)}
)

func init() {
	register(section{
		name: "locks", rank: 20, title: "Redis locks, against Redsync mutexes for each order", ratio: byRate,
		lines: compare(redisLocks, redsync, map[string]float64{hot: 10, zipf: 2, uniform: 2, retail: 2}),
	})
	register(section{
		name: "locks", rank: 21, title: "Row locks alone, against etcd locks", ratio: byRate,
		lines: compare(rowLocks, stocklock, map[string]float64{hot: 0, zipf: 0, uniform: 0, retail: 0}),
	})
	register(section{
		name: "embedded", rank: 30, title: "The embedded default, against MySQL and etcd", ratio: byRate,
		lines: compare(embedded, stocklock, map[string]float64{hot: 1, zipf: 1, uniform: 1, retail: 1}),
	})
	register(section{
		name: "nodes", rank: 40, title: "Two nodes on one hot product, against one node", ratio: byRate,
		lines: compare(twoNodes, stocklock, map[string]float64{hot: 0.75}),
	})
}

// compare sets two sides against each other on each workload that goals names.
func compare(own, other *side, goals map[string]float64) (lines []line) {
	for _, w := range workloadNames {
		if goal, ok := goals[w]; ok {
			lines = append(lines, line{cell: ordering(own, w), against: ordering(other, w), goal: goal})
		}
	}
	return lines
}
