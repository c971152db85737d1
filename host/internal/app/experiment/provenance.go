package experiment

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/platform/config"
)

// provenance returns the chapter that says how to repeat the run. It has nothing on where
// the run was made, so a cluster's report equals a local one.
func (p *plan) provenance(results *Results) (report.Section, error) {
	chapter := report.Section{Title: "This run"}
	add := func(blocks ...report.Block) { chapter.Blocks = append(chapter.Blocks, blocks...) }
	add(report.Text(fmt.Sprintf("Run %.12s, by Postil %s, build %.12s. Paths are relative to the folder of the experiment's config.", p.ID, p.Version, p.Build)))
	if p.Command != "" {
		add(report.Listing{Name: "run.sh", Content: p.Command + "\n"})
	}
	for _, table := range results.plugins() {
		add(table)
	}
	inputs := report.Table{Header: []string{"file", "SHA-256"}}
	for _, path := range slices.Sorted(maps.Keys(p.Files)) {
		inputs.Rows = append(inputs.Rows, report.Cells(p.relative(path), p.Files[path]))
	}
	add(report.Section{Title: "Input files", Folded: true, Blocks: []report.Block{inputs}})
	cfg, err := p.resolve()
	if err != nil {
		return chapter, err
	}
	cfg = config.MapPaths(cfg, func(_ string, file config.Path) config.Path { return config.Path(p.relative(string(file))) })
	config.Section[Settings](cfg).Slurm = config.Default[Settings]().Slurm
	var settings strings.Builder
	err = config.Write(&settings, cfg)
	add(report.Section{Title: "The resolved settings", Folded: true, Blocks: []report.Block{report.Listing{Name: configFile, Content: settings.String()}}})
	return chapter, err
}

// relative returns a path as the report shows it. One that shares only the root with
// the base would spell out the user's folders, so it keeps only its last two parts.
func (p *plan) relative(path string) string {
	path = string(config.Path(path).Abs())
	relative, err := filepath.Rel(p.Base, path)
	if err != nil || strings.HasSuffix(string(filepath.Separator)+relative, path[len(filepath.VolumeName(path)):]) {
		relative = filepath.Join("…", filepath.Base(filepath.Dir(path)), filepath.Base(path))
	}
	return filepath.ToSlash(relative)
}

// recordCommand notes the command that gives the same results, from the folder of the config.
func (p *plan) recordCommand(options Options) {
	p.Base = string(config.Path(filepath.Dir(options.Config)).Abs())
	if options.Config == "" {
		return
	}
	words := []string{"postil", "run", shellWord(filepath.Base(options.Config))}
	for _, set := range options.Sets {
		key, value, _ := strings.Cut(set, "=")
		if strings.HasPrefix(strings.TrimSpace(key), "experiment.slurm") {
			continue
		}
		value = mapPathsIn(value, func(file string) string {
			if exists(file) && (strings.ContainsAny(file, `./\`) || key == "experiment.corpora") {
				return p.relative(file)
			}
			return file
		})
		words = append(words, "--set", shellWord(key+"="+value))
	}
	p.Command = strings.Join(words, " ")
}

// tomlString matches the strings of a TOML value, whether they are quoted or bare.
var tomlString = regexp.MustCompile(`(?:[A-Za-z]:\\)?[^\s"',:=\[\]{}][^"',:=\[\]{}]*`)

// mapPathsIn passes each string in a TOML value, which may be a path, through change.
func mapPathsIn(value string, change func(string) string) string {
	return tomlString.ReplaceAllStringFunc(value, change)
}

var plainWord = regexp.MustCompile(`^[\w./=,:@+-]+$`)

// shellWord quotes a word for a POSIX shell, if it needs that.
func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return shellQuote(word)
}
