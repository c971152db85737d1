// Package conform holds a strategy to the contract of its kind. Postil puts every
// strategy behind Checked, and `postil plugin check` is Run. A Go test can call
// Run on a strategy that is not compiled to WebAssembly.
package conform

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/kind"
)

// MaxNewColumns is the most columns that one adapter may add.
const MaxNewColumns = kind.MaxNewColumns

// timeFor is how long a strategy's speed is measured. At least one call is made.
const timeFor = 50 * time.Millisecond

// Checked returns s with each of its results checked, and with name in front of
// each error. S is the interface of a kind. A checked Similarity is a Rescorer
// only if s is one whose depth is above 0, and a checked Adapter is a Mapper likewise.
func Checked[S any](s S, name string) S {
	if contract, ok := kind.ContractOf[S](); ok {
		return contract.Check(s, name)
	}
	return s
}

// Report is what Run found out about a strategy that conforms.
type Report struct {
	Passed []string `json:"passed"`
	Speed  float64  `json:"speed"` // units a second
	Unit   string   `json:"unit"`
}

// Run tries s on synthetic inputs, and returns the first breach of its kind's
// contract. S is the interface of a kind, and errors call s by name.
func Run[S any](s S, name string) (Report, error) {
	contract, ok := kind.ContractOf[S]()
	if !ok {
		return Report{}, fmt.Errorf("%s: Run takes a strategy as the interface of its kind", name)
	}
	s = contract.Check(s, name)
	report := Report{Unit: kind.Of(sdk.KindOf[S]()).Unit}
	input := contract.Trial(s, kind.TypicalSize)
	want, err := input.Whole()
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
		if _, err := contract.Trial(s, size).Whole(); err != nil && !errors.Is(err, kind.ErrNothingLeft) {
			return report, fmt.Errorf("%w (on an input of size %d)", err, size)
		}
	}
	report.Passed = append(report.Passed, "takes tiny inputs and empty rows")

	if err := same("after other calls; keep no state, leave the inputs as they are, and do not depend on the order of a map", input.Whole); err != nil {
		return report, err
	}
	report.Passed = append(report.Passed, "remembers nothing between calls")

	if input.Part != nil {
		if err := same("in smaller batches; treat each item on its own", func() ([]float32, error) { return inParts(input) }); err != nil {
			return report, err
		}
		report.Passed = append(report.Passed, "does not depend on the batches")
	}

	errs := make(chan error)
	beside := func() { errs <- same("beside other calls", input.Whole) }
	go beside()
	go beside()
	go beside()
	if err := cmp.Or(<-errs, <-errs, <-errs); err != nil {
		return report, err
	}
	report.Passed = append(report.Passed, "can be called from several threads")

	report.Speed, err = speed(contract.Trial(s, 10*kind.TypicalSize))
	return report, err
}

// inParts calls on batches of 0, 1, 2... items.
func inParts(t kind.Trial) (all []float32, err error) {
	for lo, size := 0, 0; lo < t.Items; lo, size = lo+size, size+1 {
		results, err := t.Part(lo, min(t.Items, lo+size))
		if err != nil {
			return nil, err
		}
		all = append(all, results...)
	}
	return all, nil
}

// speed returns how many units the strategy handles in a second.
func speed(t kind.Trial) (float64, error) {
	for start, done := time.Now(), t.Units; ; done += t.Units {
		if _, err := t.Whole(); err != nil {
			return 0, err
		}
		if spent := time.Since(start); spent >= timeFor {
			return float64(done) / spent.Seconds(), nil
		}
	}
}
