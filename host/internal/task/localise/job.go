package localise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/rdf"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/ontology"
)

// Job names the files of one localisation. Only Ontology is always needed.
type Job struct {
	Ontology string
	// From and To are language tags, by default those of the config.
	From, To string

	// Parallel and Lexicons are tables, TMX, TBX, or one of two plain files named like NAME.en and NAME.es.
	Parallel, Lexicons []string
	PhraseTables       []string // in Moses's format
	LanguageModel      string   // in the ARPA format
	// System is a saved system, which stands in for all of the above.
	System string

	Categories string // a table of titles and their categories
	Comparable string // a table of documents beside their counterparts in the target language

	Output string // the ontology with its translations
	Review string // a table of the new translations, with alternatives
	Save   string // the trained system

	// InputFormat and OutputFormat override the extensions of Ontology and Output.
	InputFormat, OutputFormat string
	// Encoding is that of the text files that are read, or empty for UTF-8.
	Encoding string
}

func (j *Job) reader() bitext.Reader {
	return bitext.Reader{From: j.From, To: j.To, Encoding: j.Encoding}
}

// validate fills in the languages, and refuses a job that is incomplete or contradicts itself.
func (j *Job) validate(cfg *Config) error {
	j.From, j.To = cmp.Or(j.From, cfg.Localise.From), cmp.Or(j.To, cfg.Localise.To)
	for _, tag := range []*string{&j.From, &j.To} {
		if *tag == "" {
			return errors.New("name both languages, with --from and --to or as localise.from and localise.to")
		}
		*tag = strings.ReplaceAll(*tag, "_", "-")
		if !rdf.IsLanguageTag(*tag) || len(bitext.Primary(*tag)) > 3 {
			return fmt.Errorf("%q is not a language tag, such as es or pt-BR", *tag)
		}
		*tag = bitext.Primary(*tag) + (*tag)[len(bitext.Primary(*tag)):]
	}
	if bitext.MatchesLanguage(j.From, j.To) {
		return fmt.Errorf("%s is the same language as %s", j.From, j.To)
	}
	training := slices.Concat(j.Parallel, j.Lexicons, j.PhraseTables)
	if j.System != "" && (len(training) > 0 || j.LanguageModel != "") {
		return errors.New("a saved system is trained already: give either it, or the files to train on")
	}
	if j.Save != files.Uncompressed(j.Save) {
		return files.Errorf(j.Save, 0, "a system is read in place, so it cannot be saved compressed")
	}
	if j.Output != "" {
		if _, err := ontology.OutputFormat(j.Output, j.OutputFormat); err != nil {
			return err
		}
	}
	if files.Foreign(j.Review) {
		return files.Errorf(j.Review, 0, "%s files are not written: end the name in .csv, .tsv or .xlsx", files.Ext(j.Review))
	}
	return nil
}

// claim starts the job under the rule on outputs. The translations that the ontology
// has already are people's decisions, and pass into the output.
func (j *Job) claim(ctx context.Context, cfg *Config, o *ontology.Ontology) (context.Context, error) {
	inputs := append(config.Files(cfg), j.Ontology, j.LanguageModel, j.System, j.Categories, j.Comparable)
	for _, path := range slices.Concat(j.Parallel, j.Lexicons, j.PhraseTables) {
		inputs = append(inputs, path)
		if source, target, plain := j.reader().AlignedFiles(path); plain {
			inputs = append(inputs, source, target)
		}
	}
	output := files.Output{Path: j.Output, Holds: []files.Decisions{o.Decisions}}
	return files.Claim(ctx, files.Job{Command: "localise", Inputs: inputs, Outputs: append(files.Outputs(j.Review, j.Save), output)})
}
