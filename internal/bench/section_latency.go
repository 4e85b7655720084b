package bench

func init() {
	median := section{name: "latency", rank: 79, title: "p50 with few clients, as a ratio to the baseline's", ratio: byP50}
	tail := section{name: "tail", rank: 80, title: "p99 in a crowd, as a ratio to its own p50", ratio: byTail}
	for _, w := range workloadNames {
		median.lines = append(median.lines, fewClients(w, 1, 1.5))
		tail.lines = append(tail.lines, line{cell: ordering(stocklock, w), against: ordering(stocklock, w), goal: 3})
	}
	median.lines = append(median.lines, fewClients(hot, 32, 1.0/7))
	register(median)
	register(tail)
}

func fewClients(workload string, clients int, goal float64) line {
	return line{
		cell:    cell{side: stocklock, action: placeOrder, workload: workload, connections: clients},
		against: cell{side: baseline, action: placeOrder, workload: workload, connections: clients},
		goal:    goal,
	}
}
