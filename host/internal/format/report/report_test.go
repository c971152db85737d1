package report

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestTableFormats(t *testing.T) {
	table := Table{Header: []string{"data", "system", "f1"}, Grouped: true, Caption: "95% sure", Rows: [][]Cell{
		Cells("a", "x|y_\x1b<b>", 0.5),
		Cells("a", Cell{Text: `\input{z}`, Note: "wf=1", Strong: true}, 12.345),
		Cells("[b]", "&", 3),
	}}
	for _, format := range []struct{ got, want string }{{table.String(), `
╭──────┬───────────┬───────╮
│ data │ system    │    f1 │
├──────┼───────────┼───────┤
│ a    │ x|y_ <b>  │ 0.500 │
│      │ \input{z} │ 12.35 │
│      │ wf=1      │       │
├──────┼───────────┼───────┤
│ [b]  │ &         │     3 │
╰──────┴───────────┴───────╯
95% sure
`}, {table.Markdown(), `
| data | system | f1 |
|---|---|--:|
| a | x\|y\_ \<b> | 0.500 |
|  | **\\input{z}** (wf=1) | 12.35 |
| [b] | \& | 3 |

95% sure
`}, {table.LaTeX(), `
\begin{table*}
\centering
\begin{tabular}{llr}
\toprule
data & system & f1 \\
\midrule
a & x\textbar{}y\_ \textless{}b\textgreater{} & 0.500 \\
 & \textbf{\textbackslash{}input\{z\}} {\scriptsize wf=1} & 12.35 \\
\midrule
{[}b] & \& & 3 \\
\bottomrule
\end{tabular}
\caption{95\% sure}
\end{table*}
`}} {
		if "\n"+format.got != format.want {
			t.Errorf("got\n%swant%s", format.got, format.want)
		}
	}
}

func TestTicks(t *testing.T) {
	for _, test := range []struct {
		axis   Axis
		values []float64
		want   string
	}{
		{Axis{}, []float64{0.12, 0.57}, "0.1 0.2 0.3 0.4 0.5 0.6"},
		{Axis{}, []float64{-0.9, 0.5, math.NaN()}, "-1 -0.5 0 0.5"},
		{Axis{Max: 1}, []float64{0.5}, "0 0.2 0.4 0.6 0.8 1"},
		{Axis{Log: true}, []float64{0, 3, 1000}, "1 10 100 1000"},
		{Axis{}, []float64{0, 0}, "-0.01 -0.005 0 0.005 0.01"},
	} {
		_, ticks := test.axis.scale(test.values, 0, 100)
		var got []string
		for _, tick := range ticks {
			got = append(got, tick.Text)
		}
		if !reflect.DeepEqual(got, strings.Fields(test.want)) {
			t.Errorf("%v: got %v, want %s", test.values, got, test.want)
		}
	}
}

func TestDocumentsPastTheLimitAreLeftOut(t *testing.T) {
	third := Document{Text: strings.Repeat("x", MaxDocumentBytes/3)}
	html, err := render(templates(), Documents{Documents: []Document{third, third, third, {Text: "short"}}, Total: 9})
	if err != nil || len(html) > MaxDocumentBytes || !strings.Contains(string(html), "holds 3 of the 9 documents") {
		t.Errorf("got %d bytes that begin %.900s, and %v", len(html), html, err)
	}
}
