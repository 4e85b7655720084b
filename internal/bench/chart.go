package bench

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"slices"
)

// The chart's layout, in pixels: a panel for each workload, two abreast.
const (
	chartColumns  = 2
	chartMargin   = 24
	headingHeight = 76
	panelWidth    = 490
	panelPadding  = 48
	rowHeight     = 22
	longestBar    = 165
)

//go:embed chart.svg.tmpl
var chartSource string

var chartTemplate = template.Must(template.New("chart").Parse(chartSource))

var workloadCaptions = map[string]string{
	hot:     "one unit of one product",
	zipf:    "three lines, a few best sellers",
	uniform: "three lines, evenly drawn",
	retail:  "real shopping carts",
}

type chartData struct {
	Width, Height int
	Clients       int
	Conditions    string
	Panels        []panel
}

type panel struct {
	X, Y          int
	Name, Caption string
	Bars          []bar
}

type bar struct {
	Y, Length    int
	Label, Value string
	Own          bool
}

// chart draws the main section as SVG, without the ceiling, which holds no stock.
func (r report) chart() []byte {
	data := chartData{Clients: crowd, Conditions: r.conditions}
	for _, name := range workloadNames {
		bars := r.bars(name)
		if len(bars) == 0 {
			continue
		}
		height, place := panelPadding+len(bars)*rowHeight, len(data.Panels)
		p := panel{
			X: chartMargin + place%chartColumns*panelWidth, Y: headingHeight + place/chartColumns*height,
			Name: name, Caption: workloadCaptions[name], Bars: bars,
		}
		data.Panels = append(data.Panels, p)
		data.Width, data.Height = chartMargin+chartColumns*panelWidth, p.Y+height
	}
	var svg bytes.Buffer
	if err := chartTemplate.Execute(&svg, data); err != nil {
		panic(err) // the template and its data are both fixed here
	}
	return svg.Bytes()
}

// bars returns one workload's bars, longest first.
func (r report) bars(workload string) []bar {
	main := r.sections[slices.IndexFunc(r.sections, func(s section) bool { return s.name == mainSection })]
	lines := slices.DeleteFunc(slices.Clone(main.lines), func(l line) bool {
		return l.workload != workload || l.side == ceiling || len(r.figures[l.cell]) == 0
	})
	rate := func(l line) float64 { return r.figures[l.cell].rate() }
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Compare(rate(b), rate(a)) })

	bars := make([]bar, len(lines))
	for i, l := range lines {
		length := int(longestBar * rate(l) / max(rate(lines[0]), 1))
		bars[i] = bar{Y: (i + 1) * rowHeight, Length: max(length, 1), Label: l.side.label, Value: formatRate(rate(l)), Own: l.side == stocklock}
		if _, ratio, _ := r.judge(main.ratio, l); bars[i].Own && ratio != "-" {
			bars[i].Value += " · " + ratio
		}
	}
	return bars
}
