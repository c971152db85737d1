package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/version"
	"github.com/postil/postil/host/internal/task"
)

// plan is an experiment expanded into its trials. It is kept as run.json.
type plan struct {
	resolved *cache.Cache // It lets trials share the work of resolving their settings.

	Format int `json:"format"`
	// ID is the hash of all that decides the results.
	ID       string `json:"id"`
	Finished bool   `json:"finished"`
	Version  string `json:"postil"`
	Build    string `json:"build_sha256"`
	// Files holds the SHA-256 of every input and plugin, by path.
	Files  hashes   `json:"files"`
	Trials []*trial `json:"trials"`
	// Command repeats the run from the folder Base, to which the report's paths are relative.
	Command string `json:"command,omitempty"`
	Base    string `json:"base,omitempty"`

	config config.Config
	// defaults is what a cluster job layers the run folder's config files on.
	defaults config.Config
	task     task.Task
	dir      string
}

// trial is the plan's record of a Trial.
type trial struct {
	Data    string  `json:"data"`
	System  string  `json:"system"`
	Variant Variant `json:"variant,omitempty"`
	Seed    uint64  `json:"seed"`
	// Key is the hash of the build, the settings, and the content of inputs and plugins.
	Key string `json:"key"`
	// Folder is relative to the run folder.
	Folder   string      `json:"folder"`
	Inputs   task.Inputs `json:"inputs"`
	External string      `json:"external_predictions,omitempty"`
	// Guarded asks for the guard's score too.
	Guarded bool     `json:"guarded,omitempty"`
	Plugins []Plugin `json:"plugins,omitempty"`

	config config.Config
	scores *metric.Scores // nil until it is scored
}

func (t *trial) String() string {
	return fmt.Sprintf("%s on %s", strings.TrimSpace(t.System+" "+t.Variant.String()), t.Data)
}

// Variant is one point of a sweep. It is empty for a system without one.
type Variant []Choice

// Choice is the value that a variant gives one key.
type Choice struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// String returns a name such as "wf=0.5 tau=0.6".
func (v Variant) String() string {
	parts := make([]string, len(v))
	for i, choice := range v {
		parts[i] = v.shortKey(i) + "=" + choice.Value
	}
	return strings.Join(parts, " ")
}

// shortKey returns a parameter's own name if that is clear, and otherwise the whole key.
func (v Variant) shortKey(i int) string {
	_, param, ok := strings.Cut(v[i].Key, ".params.")
	if !ok || slices.ContainsFunc(v, func(c Choice) bool { return c != v[i] && strings.HasSuffix(c.Key, "."+param) }) {
		return strings.TrimSuffix(v[i].Key, ".use")
	}
	return param
}

// newPlan expands an experiment, and checks all that can be checked before it runs in dir, which may be empty.
func (tasks Tasks) newPlan(ctx context.Context, cfg config.Config, dir string) (*plan, error) {
	cfg = config.Clone(cfg)
	e := config.Section[Settings](cfg)
	if len(e.Systems) == 0 {
		e.Systems = []System{{Name: "default"}}
	}
	p := &plan{Format: layoutVersion, Version: version.Release, Files: hashes{}, config: cfg}
	err := p.findTask(tasks)
	if err != nil {
		return nil, err
	}
	p.Build, err = buildHash()
	if err != nil {
		return nil, err
	}
	if err := p.findCorpora(); err != nil {
		return nil, err
	}
	total := 0
	for _, system := range e.Systems {
		n := len(e.Data) * max(1, len(e.Seeds))
		for _, axis := range system.Sweep {
			n = min(n*len(config.List(axis.Value)), MaxTrials+1)
		}
		total += n
		if total > MaxTrials {
			return nil, cfg.Errorf("experiment.system", "variants × data sets × seeds may be at most %d", MaxTrials)
		}
	}
	inputs := make([]task.Inputs, len(e.Data))
	for d := range e.Data {
		inputs[d], err = p.inputs(d)
		if err != nil {
			return nil, err
		}
	}
	if err := p.refuseEarly(ctx, dir); err != nil {
		return nil, err
	}
	for d := range e.Data {
		for s := range e.Systems {
			if err := p.addTrials(ctx, d, s, inputs[d]); err != nil {
				return nil, err
			}
		}
	}
	if err := p.checkStrategies(ctx); err != nil {
		return nil, err
	}
	id := cache.NewKey("run", config.Section[config.Common](cfg).Seed, e.Title, e.Baseline, e.Show, e.Measures, e.Resamples, e.Confidence)
	for _, system := range e.Systems {
		id = id.With(system.EveryVariant)
	}
	for _, t := range p.Trials {
		id = id.With(t.Data, t.System, t.Variant, t.Key)
	}
	p.ID = id.String()
	return p, nil
}

func (p *plan) settings() *Settings { return config.Section[Settings](p.config) }

func (p *plan) findTask(tasks Tasks) error {
	e := p.settings()
	p.task = tasks[e.Task]
	if p.task == nil {
		return p.config.Errorf("experiment.task", "%q is none of %s", e.Task, strings.Join(slices.Sorted(maps.Keys(tasks)), ", "))
	}
	if len(e.Data) == 0 {
		return errors.New("the config has no [[experiment.data]], so there is nothing to run on: quickstart.toml, from 'postil init', shows the form")
	}
	known := p.task.Spec().Measures
	for _, name := range e.Measures {
		if !slices.Contains(known, name) {
			return p.config.Errorf("experiment.measures", "%s has no measure %q, only %s", e.Task, name, strings.Join(known, ", "))
		}
	}
	return nil
}

// findCorpora turns the files that the data sets name within the folder of corpora into inputs.
func (p *plan) findCorpora() error {
	e := p.settings()
	for d := range e.Data {
		data := &e.Data[d]
		if len(data.FromCorpora) == 0 {
			continue
		}
		if e.Corpora == "" || !exists(string(e.Corpora)) {
			return p.config.Errorf("experiment.corpora", "the data set %q needs a folder of corpora, and there is none at %q: "+
				"name yours with --set experiment.corpora=DIR (docs/reference/corpora.md says what the bundled studies need there)", data.Name, e.Corpora)
		}
		inputs := map[string][]config.Path{}
		for role, names := range data.FromCorpora {
			for _, name := range names {
				inputs[role] = append(inputs[role], config.Path(filepath.Join(string(e.Corpora), name)))
			}
		}
		maps.Copy(inputs, data.Inputs)
		data.Inputs, data.FromCorpora = inputs, nil
	}
	e.Corpora = ""
	return nil
}

// inputs checks the files of data set d against the task's roles.
func (p *plan) inputs(d int) (task.Inputs, error) {
	spec, given := p.task.Spec(), p.settings().Data[d].Inputs
	table, roles := fmt.Sprintf("experiment.data.%d.inputs", d), slices.Concat(spec.Required, spec.Optional)
	inputs := task.Inputs{}
	for _, role := range slices.Sorted(maps.Keys(given)) {
		key := table + "." + role
		if !slices.Contains(roles, role) {
			return nil, p.config.Errorf(key, "%s has no such input; the nearest known one is %q", p.settings().Task, config.Nearest(role, roles))
		}
		if len(given[role]) > 1 && !slices.Contains(spec.Several, role) {
			return nil, p.config.Errorf(key, "takes one file")
		}
		for _, file := range given[role] {
			if file == "" {
				continue
			}
			if _, err := p.Files.of(file); err != nil {
				return nil, p.config.Errorf(key, "%w", err)
			}
			inputs[role] = append(inputs[role], string(file.Abs()))
		}
	}
	for _, role := range spec.Required {
		if inputs[role] == nil {
			return nil, p.config.Errorf(table, "needs %q", role)
		}
	}
	return inputs, nil
}

// addTrials adds those of system s on data set d. Settings layer as the
// experiment's file, the system's file, the command line, and then the data set's
// set, the system's set and its sweep.
func (p *plan) addTrials(ctx context.Context, d, s int, inputs task.Inputs) (err error) {
	e := p.settings()
	data, system := e.Data[d], e.Systems[s]
	proto := trial{Data: data.Name, System: system.Name, Inputs: inputs}
	base, err := p.systemConfig(s)
	if err != nil {
		return err
	}
	for _, setting := range slices.Concat(data.Set, system.Resolved, system.Set, system.Sweep) {
		if strings.HasPrefix(setting.Key+".", "experiment.") {
			return fmt.Errorf("%s: %s: holds for the whole experiment, and cannot be set here", setting.Origin, setting.Key)
		}
	}
	base = config.Clone(base)
	own := config.Section[Settings](base)
	own.SetDefaults()
	own.Task, own.Places, own.Format = e.Task, cmp.Or(data.Places, e.Places), e.Format
	seeds := e.Seeds
	if file := system.Predictions[data.Name]; file != "" {
		if _, err := p.Files.of(file); err != nil {
			return p.config.Errorf(fmt.Sprintf("experiment.system.%d.predictions.%s", s, data.Name), "%w", err)
		}
		proto.External, seeds = string(file.Abs()), nil
	}
	_, canGuard := p.task.(task.Guarded)
	proto.Guarded = canGuard && len(system.Sweep) > 0 && !system.EveryVariant
	for _, point := range grid(system.Sweep) {
		for i := range max(1, len(seeds)) {
			t := proto
			t.config, err = config.With(base, data.Set, system.Set, point)
			if err != nil {
				return err
			}
			if len(seeds) > 0 {
				config.Section[config.Common](t.config).Seed = seeds[i]
			}
			t.Seed, t.Variant = config.Section[config.Common](t.config).Seed, variantOf(point)
			if err := p.pinPlugins(&t); err != nil {
				return err
			}
			if err := p.resolveSettings(ctx, &t); err != nil {
				return err
			}
			t.Key, err = p.keyOf(&t)
			if err != nil {
				return err
			}
			t.Folder = path.Join(trialsFolder, slug(t.Data), slug(t.System+" "+t.Variant.String())+"-"+t.Key[:12])
			p.Trials = append(p.Trials, &t)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// systemConfig returns the settings of system s up to the command line.
func (p *plan) systemConfig(s int) (config.Config, error) {
	switch system := p.settings().Systems[s]; {
	case len(system.Resolved) > 0:
		return config.WithOnly(p.config, system.Resolved, section)
	case system.Config != "":
		if _, err := p.Files.of(system.Config); err != nil {
			return nil, p.config.Errorf(fmt.Sprintf("experiment.system.%d.config", s), "%w", err)
		}
		return config.WithFile(p.config, string(system.Config))
	}
	return p.config, nil
}

// resolve returns the config as the run folder keeps it: each system that has
// settings from a file of its own holds them, with the command line applied.
func (p *plan) resolve() (config.Config, error) {
	saved := config.Clone(p.config)
	systems := config.Section[Settings](saved).Systems
	for s, system := range systems {
		if system.Config == "" && len(system.Resolved) == 0 {
			continue
		}
		own, err := p.systemConfig(s)
		if err != nil {
			return nil, err
		}
		systems[s].Config, systems[s].Resolved = "", config.Resolved(absolute(own), section)
	}
	return saved, nil
}

// grid returns every combination of a sweep's values, with the last key changing fastest.
func grid(sweep config.Overrides) []config.Overrides {
	points := []config.Overrides{nil}
	for _, axis := range sweep {
		var longer []config.Overrides
		values := config.List(axis.Value)
		for _, point := range points {
			for _, value := range values {
				axis.Value = value
				longer = append(longer, append(slices.Clip(point), axis))
			}
		}
		points = longer
	}
	return points
}

func variantOf(point config.Overrides) (v Variant) {
	for _, setting := range point {
		value := fmt.Sprint(setting.Value)
		if data, err := json.Marshal(setting.Value); err == nil && (data[0] == '{' || data[0] == '[') {
			value = strings.ReplaceAll(string(data), `"`, "")
		}
		dir := string(config.Path(setting.Dir).Abs())
		value = mapPathsIn(value, func(file string) string {
			if relative, err := filepath.Rel(dir, file); err == nil && filepath.IsAbs(file) {
				return filepath.ToSlash(relative)
			}
			return file
		})
		v = append(v, Choice{setting.Key, value})
	}
	return v
}

// slug turns a name into a short part of a file name that any system takes.
func slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return cmp.Or(fmt.Sprintf("%.40s", strings.Join(words, "-")), "x")
}
