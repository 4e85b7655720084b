package bench

import "github.com/stocklock/stocklock/internal/bench/textbook"

const mainSection = "main"

var (
	baseline    = &side{name: textbook.ConditionalUpdate, label: "conditional UPDATE (baseline)", start: startTextbook}
	forUpdate   = &side{name: textbook.ForUpdate, label: "SELECT FOR UPDATE", start: startTextbook}
	optimistic  = &side{name: textbook.Optimistic, label: "optimistic version", start: startTextbook, slow: true}
	redisLua    = &side{name: textbook.RedisLua, label: "Redis Lua, then MySQL", start: startTextbook}
	etcdMutexes = &side{name: textbook.EtcdMutex, label: "etcd mutexes for each order", start: startTextbook, slow: true}
	redsync     = &side{name: textbook.Redsync, label: "Redsync mutexes for each order", start: startTextbook, slow: true}
	ceiling     = &side{name: textbook.Ceiling, label: "Echo, storing nothing", start: startTextbook}

	stocklock = &side{name: "stocklock", label: "stocklock", start: startStocklock(1, withMySQL, withEtcd)}
)

func init() {
	goals := map[string]float64{hot: 20, zipf: 10, uniform: 5, retail: 8}
	s := section{name: mainSection, rank: 10, title: "Orders a second, as a ratio to the baseline", ratio: byRate}
	for _, w := range workloadNames {
		against := ordering(baseline, w)
		s.lines = append(s.lines, line{cell: ordering(stocklock, w), against: against, goal: goals[w]})
		for _, other := range []*side{baseline, forUpdate, optimistic, redisLua, etcdMutexes, redsync, ceiling} {
			s.lines = append(s.lines, line{cell: ordering(other, w), against: against})
		}
	}
	register(s)
}
