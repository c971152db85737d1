package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task"
)

// Limits on an experiment.
const (
	MaxTrials    = 10_000    // variants × data sets × seeds
	MaxResamples = 1_000_000 // of the bootstrap
	MaxShards    = 1_000     // of one target
)

// section is the key of Settings.
const section = "experiment"

// Settings holds the settings under [experiment], which only `postil run` reads.
type Settings struct {
	Task  string `toml:"task"`
	Title string `toml:"title"`
	// Places says where transfer's labels are to go; see task.Places.
	Places task.Places `toml:"places"`
	Format task.Format `toml:"format"`
	// Corpora is the folder in which the data sets' FromCorpora lie.
	Corpora config.Path `toml:"corpora"`
	Data    []Data      `toml:"data"`
	Systems []System    `toml:"system"`
	// Seeds repeats every trial. Without it, the top-level seed is the only one.
	Seeds []uint64 `toml:"seeds"`
	// Baseline names the system that the others are compared with, by default the first.
	Baseline string `toml:"baseline"`
	// Show names the system that the report shows in detail, by default the last.
	Show string `toml:"show"`
	// Measures picks the table's columns. The oracle chooses by the first.
	Measures   []string `toml:"measures"`
	Resamples  int      `toml:"resamples"`
	Confidence float64  `toml:"confidence"`
	// CacheMiB bounds the memory of the stages that variants share.
	CacheMiB int   `toml:"cache_mib"`
	Slurm    Slurm `toml:"slurm"`
}

// Data is one data set.
type Data struct {
	Name string `toml:"name"`
	// Inputs holds a file, or a list of files, for each role that the task has.
	Inputs map[string][]config.Path `toml:"inputs"`
	// FromCorpora is as Inputs, with paths from the experiment's folder of corpora. Inputs overrides it.
	FromCorpora map[string][]string `toml:"from_corpora"`
	// Places overrides the experiment's.
	Places task.Places `toml:"places"`
	// Set holds settings for every system on this data set.
	Set config.Overrides `toml:"set"`
}

// System is one named way to make predictions.
type System struct {
	Name string `toml:"name"`
	// Config is a file of settings, layered above the experiment's own.
	Config config.Path `toml:"config"`
	// Resolved stands for Config in a run folder. It holds every setting, and takes
	// the place of the experiment's own, so that the folder needs no other config file.
	Resolved config.Overrides `toml:"resolved"`
	Set      config.Overrides `toml:"set"`
	// Sweep holds a list of values for each key. Every combination is a variant.
	Sweep config.Overrides `toml:"sweep"`
	// EveryVariant gives each variant a row in the table, in place of the chosen ones.
	EveryVariant bool `toml:"every_variant"`
	// Predictions holds a file made elsewhere for each data set, by its name.
	Predictions map[string]config.Path `toml:"predictions"`
}

// Slurm holds what `postil run --slurm` asks of the cluster for each job. Slurm's
// own defaults apply to what is left empty.
type Slurm struct {
	Partition string `toml:"partition"`
	Account   string `toml:"account"`
	Time      string `toml:"time"`
	Memory    string `toml:"memory"`
	CPUs      int    `toml:"cpus"`
	// Shards is the number of jobs that share the annotating of each target.
	Shards int `toml:"shards"`
	// MaxArray is the most jobs in one array; Slurm's MaxArraySize must allow it.
	MaxArray int `toml:"max_array"`
}

// SetDefaults gives every setting its default.
func (s *Settings) SetDefaults() {
	*s = Settings{
		Task: "transfer", Places: task.PlacesFound, Resamples: 2000, Confidence: 0.95, CacheMiB: 1024,
		Slurm: Slurm{CPUs: 1, Shards: 1, MaxArray: 1000},
	}
}

// Validate checks what needs no knowledge of the task.
func (s *Settings) Validate() error {
	switch {
	case s.Confidence <= 0 || s.Confidence >= 1:
		return config.Invalid("confidence", "must lie between 0 and 1, such as 0.95")
	case len(slices.Compact(slices.Sorted(slices.Values(s.Seeds)))) < len(s.Seeds):
		return config.Invalid("seeds", "has a seed twice")
	}
	data, dataErr := distinctNames("data", s.Data, func(d Data) string { return d.Name })
	systems, systemsErr := distinctNames("system", s.Systems, func(system System) string { return system.Name })
	err := cmp.Or(config.Within("resamples", s.Resamples, 1, MaxResamples), config.AtLeast("cache_mib", s.CacheMiB, 0), dataErr, systemsErr)
	if err != nil {
		return err
	}
	for _, choice := range [][2]string{{"baseline", s.Baseline}, {"show", s.Show}} {
		if key, name := choice[0], choice[1]; name != "" && !slices.Contains(systems, name) {
			return config.Invalid(key, "there is no system %q; the nearest is %q", name, config.Nearest(name, systems))
		}
	}
	for i, system := range s.Systems {
		for _, name := range data {
			if system.Predictions != nil && system.Predictions[name] == "" {
				return config.Invalid(fmt.Sprintf("system.%d.predictions", i), "has no file for the data set %q", name)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(system.Predictions)) {
			if len(data) > 0 && !slices.Contains(data, name) {
				return config.Invalid(fmt.Sprintf("system.%d.predictions.%s", i, name), "there is no such data set; the nearest is %q", config.Nearest(name, data))
			}
		}
	}
	return nil
}

func distinctNames[T any](list string, elements []T, nameOf func(T) string) ([]string, error) {
	var names []string
	for i, element := range elements {
		key, name := fmt.Sprintf("%s.%d.name", list, i), nameOf(element)
		if name == "" {
			return nil, config.Invalid(key, "is missing")
		}
		if slices.Contains(names, name) {
			return nil, config.Invalid(key, "%q is taken", name)
		}
		names = append(names, name)
	}
	return names, nil
}

// Validate refuses settings that could have no effect.
func (s System) Validate() error {
	if s.Predictions != nil && (s.Config != "" || len(s.Resolved)+len(s.Set)+len(s.Sweep) > 0) {
		return config.Invalid("predictions", "were made elsewhere, so this system can have no config, set or sweep")
	}
	if s.Config != "" && len(s.Resolved) > 0 {
		return config.Invalid("config", "cannot be given beside resolved, which holds every setting already")
	}
	for _, axis := range s.Sweep {
		if len(config.List(axis.Value)) == 0 {
			return config.Invalid("sweep."+axis.Key, "has no values")
		}
	}
	return nil
}

// Validate checks the counts.
func (s Slurm) Validate() error {
	return cmp.Or(config.AtLeast("cpus", s.CPUs, 1), config.AtLeast("max_array", s.MaxArray, 1), config.Within("shards", s.Shards, 1, MaxShards))
}
