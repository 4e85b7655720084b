package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/procfs"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/stocklock/stocklock/internal/testenv"
	"github.com/stocklock/stocklock/internal/wake"
)

const (
	megabyte = 1e6
	// flatGrowth is the most that a figure may rise, from the middle third of a soak to the last, and count as flat.
	flatGrowth = 1.1
	// The goals of an idle node.
	idleMegabytes, idlePercent = 100, 1
)

var vitalNames = [...]string{"RSS MB", "heap MB", "goroutines", "leases", "etcd MB"}

// vitals is one sample, in the order of vitalNames.
type vitals [len(vitalNames)]float64

func (v vitals) String() (row string) {
	for _, figure := range v {
		row += fmt.Sprintf("%12s", threeFigures(figure))
	}
	return row
}

// watch prints samples for the length of the soak, and then says whether each figure was flat.
func (s *subject) watch(ctx context.Context, out io.Writer, profiles string) error {
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{s.etcd}, Logger: zap.NewNop()})
	if err != nil {
		return err
	}
	defer etcd.Close()
	fmt.Fprintf(out, "%-14s", "after")
	for _, name := range vitalNames {
		fmt.Fprintf(out, "%12s", name)
	}
	var samples []vitals
	for began := time.Now(); len(samples) < soakSamples; {
		at := s.Soak * time.Duration(len(samples)+1) / soakSamples
		if !wake.Sleep(ctx, time.Until(began.Add(at))) {
			return ctx.Err()
		}
		sample, err := s.sample(ctx, etcd, profiles)
		if err != nil {
			return err
		}
		samples = append(samples, sample)
		fmt.Fprintf(out, "\n%-14s%s", at.Round(time.Second), sample)
	}
	const third = soakSamples / 3
	middle, last := medians(samples[third:2*third]), medians(samples[2*third:])
	fmt.Fprintf(out, "\n\n%-14s%s\n%-14s%s\n%-14s", "middle third", middle, "last third", last, "flat")
	for i := range last {
		fmt.Fprintf(out, "%12s", metOrMissed(last[i] <= middle[i]*flatGrowth))
	}
	fmt.Fprintln(out)
	return nil
}

func medians(samples []vitals) (middle vitals) {
	for i := range middle {
		sorted := slices.SortedFunc(slices.Values(samples), func(a, b vitals) int { return cmp.Compare(a[i], b[i]) })
		middle[i] = sorted[len(sorted)/2][i]
	}
	return middle
}

var (
	liveHeap   = regexp.MustCompile(`# HeapAlloc = (\d+)`)
	goroutines = regexp.MustCompile(`goroutine profile: total (\d+)`)
)

func (s *subject) sample(ctx context.Context, etcd *clientv3.Client, profiles string) (vitals, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	process, processErr := processStat(s.node.PID())
	heap, heapErr := profileFigure(ctx, "http://"+profiles+"/debug/pprof/heap?debug=1&gc=1", liveHeap)
	running, runningErr := profileFigure(ctx, "http://"+profiles+"/debug/pprof/goroutine?debug=1", goroutines)
	leases, leasesErr := etcd.Leases(ctx)
	status, statusErr := etcd.Status(ctx, s.etcd)
	if err := cmp.Or(processErr, heapErr, runningErr, leasesErr, statusErr); err != nil {
		return vitals{}, err
	}
	return vitals{float64(process.ResidentMemory()) / megabyte, heap / megabyte, running, float64(len(leases.Leases)), float64(status.DbSize) / megabyte}, nil
}

// processStat needs Linux's /proc.
func processStat(pid int) (procfs.ProcStat, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return procfs.ProcStat{}, err
	}
	return process.Stat()
}

func profileFigure(ctx context.Context, url string, figure *regexp.Regexp) (float64, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	profile, err := io.ReadAll(response.Body)
	match := figure.FindSubmatch(profile)
	if err != nil || match == nil {
		return 0, cmp.Or(err, fmt.Errorf("%s has no %s", url, figure))
	}
	return strconv.ParseFloat(string(match[1]), 64)
}

// idle measures the soaked node once its last holds have ended, and a new embedded one beside it.
func (s *subject) idle(ctx context.Context, out io.Writer, window time.Duration) error {
	fresh, err := s.startNode(nil)
	if err != nil {
		return err
	}
	if !wake.Sleep(ctx, 2*window) {
		return ctx.Err()
	}
	nodes := []*testenv.NodeProcess{s.node, fresh}
	var before [2]procfs.ProcStat
	for i, node := range nodes {
		if before[i], err = processStat(node.PID()); err != nil {
			return err
		}
	}
	if !wake.Sleep(ctx, window) {
		return ctx.Err()
	}
	fmt.Fprintf(out, "\nIdle for %s, against goals of %d MB and %d%% of a core\n\n", window, idleMegabytes, idlePercent)
	for i, label := range []string{"the soaked node", "a new embedded node"} {
		after, err := processStat(nodes[i].PID())
		if err != nil {
			return err
		}
		memory, percent := float64(after.ResidentMemory())/megabyte, 100*(after.CPUTime()-before[i].CPUTime())/window.Seconds()
		fmt.Fprintf(out, "%-20s %5.1f MB %-7s %5.2f%% %s\n", label, memory, metOrMissed(memory < idleMegabytes), percent, metOrMissed(percent < idlePercent))
	}
	return nil
}
