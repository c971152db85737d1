package trials

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/transfer"
	"github.com/postil/postil/host/internal/task/transfer/adapt"
)

// saveDiagnostics keeps what fitting saw. If the guard dropped the advice of an adapter
// that the config names, it also fits and annotates again with the guard off.
func saveDiagnostics(ctx context.Context, t task.Trial, diagnostics transfer.Diagnostics) error {
	if err := t.Save(ctx, diagnosticsFile, diagnostics); err != nil {
		return err
	}
	path := audit(t, diagnostics).Unguarded
	if path == "" {
		return nil
	}
	hclog.FromContext(ctx).Info("running again without the guard, to show what the advice would have scored")
	t.Config = config.Clone(t.Config)
	config.Section[transfer.Transfer](t.Config).Guard.Enabled = false
	model, err := fit(quietly(ctx), t, false, false)
	if err != nil {
		return err
	}
	defer model.Close()
	return format.Write(ctx, path, format.Options{}, model.Annotate(ctx, corpusOf(ctx, t, "target"), optionsOf(t)))
}

// Audit says which of the pruner and the adapters that the config names did not take effect.
func (Experiment) Audit(t task.Trial) (task.Audit, error) {
	var diagnostics transfer.Diagnostics
	err := t.Load(diagnosticsFile, &diagnostics)
	return audit(t, diagnostics), err
}

func audit(t task.Trial, diagnostics transfer.Diagnostics) (a task.Audit) {
	weighted := func(v transfer.Verdict) bool { return v.Weight != 1 }
	if len(diagnostics.Documents) > 0 && !slices.ContainsFunc(diagnostics.Documents, weighted) {
		a.Notes = append(a.Notes, "the pruner kept every document")
	}
	if config.Section[strategy.Choices](t.Config).Adapters == nil {
		return a // The default's chain and its guard are one system.
	}
	var adapters []string
	outcomes := map[[2]string]bool{} // by adapter and step
	for _, step := range diagnostics.Steps {
		for _, fact := range step.Facts {
			if fact.Name != "adapter" {
				continue
			}
			outcomes[[2]string{fact.Value, step.Stage}] = true
			if !slices.Contains(adapters, fact.Value) {
				adapters = append(adapters, fact.Value)
			}
		}
	}
	for _, name := range adapters {
		taken, dropped := outcomes[[2]string{name, adapt.StepAdapted}], outcomes[[2]string{name, adapt.StepBackedOff}]
		switch {
		case dropped && taken:
			a.Notes = append(a.Notes, "the guard dropped some of the advice of "+name)
		case dropped:
			a.Notes = append(a.Notes, "the guard dropped the advice of "+name)
		case !taken:
			a.Notes = append(a.Notes, name+" gave no advice")
		}
		if dropped {
			a.Unguarded = filepath.Join(t.Dir, unguardedFile)
		}
	}
	return a
}
