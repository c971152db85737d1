package conform

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	typical = 300 // the size of an input that must be answered in earnest
	// The speed is that of as many calls as fit into this time, and at least one.
	timeFor = 50 * time.Millisecond
)

// Report is what Run found out about a strategy that conforms.
type Report struct {
	Passed []string `json:"passed"`
	Speed  float64  `json:"speed"` // units a second
	Unit   string   `json:"unit"`
}

// Run tries s on made-up inputs, and returns the first breach of its kind's
// contract. S is the interface of a kind, and errors call s by name.
func Run[S any](s S, name string) (Report, error) {
	k, ok := kitFor(Checked(s, name))
	if !ok {
		return Report{}, fmt.Errorf("%s: Run takes a strategy as the interface of its kind", name)
	}
	report := Report{Unit: k.unit}
	input := k.input(typical)
	want, err := input.whole()
	if err != nil {
		return report, err
	}
	// same makes a call that must give the first call's answer.
	same := func(how string, call func() ([]float32, error)) error {
		got, err := call()
		if err == nil && !slices.Equal(got, want) {
			err = fmt.Errorf("%s: the same input gave another answer %s", name, how)
		}
		return err
	}
	report.Passed = []string{"gives valid results"}

	for _, size := range []int{1, 2, 7} {
		if _, err := k.input(size).whole(); err != nil && !errors.Is(err, errNothingLeft) {
			return report, fmt.Errorf("%w (on an input of size %d)", err, size)
		}
	}
	report.Passed = append(report.Passed, "takes tiny inputs and empty rows")

	if err := same("after other calls; keep no state, and leave the inputs as they are", input.whole); err != nil {
		return report, err
	}
	report.Passed = append(report.Passed, "remembers nothing between calls")

	if input.part != nil {
		if err := same("in smaller batches; treat each item on its own", input.inParts); err != nil {
			return report, err
		}
		report.Passed = append(report.Passed, "does not depend on the batches")
	}

	errs := make(chan error)
	beside := func() { errs <- same("beside other calls", input.whole) }
	go beside()
	go beside()
	go beside()
	if err := cmp.Or(<-errs, <-errs, <-errs); err != nil {
		return report, err
	}
	report.Passed = append(report.Passed, "can be called from several threads")

	report.Speed, err = k.input(10 * typical).speed()
	return report, err
}

// kit makes inputs for one strategy.
type kit struct {
	unit  string
	input func(size int) trial
}

// trial is a strategy with an input. Its calls return all their results as one list.
type trial struct {
	units int
	whole func() ([]float32, error)
	// For a kind that works in batches, part calls on some of the items.
	items int
	part  func(lo, hi int) ([]float32, error)
}

func batched(units, items int, part func(lo, hi int) ([]float32, error)) trial {
	return trial{units: units, items: items, part: part, whole: func() ([]float32, error) { return part(0, items) }}
}

// inParts calls on batches of 0, 1, 2... items.
func (t trial) inParts() (all []float32, err error) {
	for lo, size := 0, 0; lo < t.items; lo, size = lo+size, size+1 {
		results, err := t.part(lo, min(t.items, lo+size))
		if err != nil {
			return nil, err
		}
		all = append(all, results...)
	}
	return all, nil
}

func (t trial) speed() (float64, error) {
	for start, done := time.Now(), t.units; ; done += t.units {
		if _, err := t.whole(); err != nil {
			return 0, err
		}
		if spent := time.Since(start); spent >= timeFor {
			return float64(done) / spent.Seconds(), nil
		}
	}
}
