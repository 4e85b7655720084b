package bench

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The benchmark runs its own program to serve a textbook scheme, and here that program is the test binary.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "textbook" {
		Main()
		return
	}
	m.Run()
}

// This checks that the benchmark still speaks the API, and asserts nothing about speed.
func TestEverySectionRunsAgainstTheRealServer(t *testing.T) {
	o := options{
		Sections:  sectionNames(),
		Schemes:   []string{stocklock.name, baseline.name, redisLocks.name, rowLocks.name, embedded.name, twoNodes.name},
		Workloads: []string{hot, retail},
		Runs:      1,
		Duration:  150 * time.Millisecond,
		Chart:     filepath.Join(t.TempDir(), "chart.svg"),
	}
	var out bytes.Buffer
	if err := run(t.Context(), o, &out, io.Discard); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}

	for _, want := range []string{"retail workload is left out", "Every answer was right", "is clean"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("the report lacks %q:\n%s", want, &out)
		}
	}
	chart, err := os.ReadFile(o.Chart)
	if err != nil {
		t.Fatal(err)
	}
	var svg struct {
		Texts []string `xml:"g>g>text"`
	}
	if err := xml.Unmarshal(chart, &svg); err != nil || len(svg.Texts) != 4 {
		t.Errorf("got %q and %v, want a label and a figure for each of two bars", svg.Texts, err)
	}
}
