package localise

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/text/unicode/norm"

	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/domain"
	"github.com/postil/postil/host/internal/task/localise/ngram"
	"github.com/postil/postil/host/internal/task/localise/phrasetable"
)

// documentLength is the most sentences in one document of parallel text. Longer ones,
// and files that name no documents, are cut into runs of this length.
const documentLength = 200

// readTraining reads the job's parallel texts, lexicons, phrase tables and language model.
func (s *system) readTraining(ctx context.Context, job *Job, withLexicons bool) (err error) {
	progress := work.Start(ctx, "reading translations", 0)
	defer progress.Done()
	reader, seen := job.reader(), map[string]bool{}
	for i, path := range slices.Concat(job.Parallel, job.Lexicons) {
		kind := bitext.Sentence
		if i >= len(job.Parallel) {
			kind = bitext.Term
		}
		if source, _, plain := reader.AlignedFiles(path); plain {
			path = source
		}
		if !seen[path] && (kind == bitext.Sentence || withLexicons) {
			start := s.corpus.Len()
			if err := s.readPairs(ctx, reader, path, kind, progress); err != nil {
				return err
			}
			s.data = append(s.data, dataFile{path, start, s.corpus.Len()})
		}
		seen[path] = true
	}
	for _, path := range job.PhraseTables {
		start := s.corpus.Len()
		if err := phrasetable.ReadMoses(ctx, s.corpus, path, job.Encoding); err != nil {
			return err
		}
		s.data = append(s.data, dataFile{path, start, s.corpus.Len()})
	}
	if job.LanguageModel != "" {
		s.arpaModel, err = ngram.ReadARPA(job.LanguageModel, job.Encoding, func(word string) uint32 { return s.corpus.Target.Add(strings.ToLower(norm.NFC.String(word))) })
	}
	return err
}

func (s *system) readPairs(ctx context.Context, reader bitext.Reader, path string, kind bitext.Kind, progress *work.Progress) error {
	const sampled = 500
	var sources, targets []string // the first pairs, from which the languages are detected
	c, name, skipped := s.corpus, "", 0
	document := c.Len() // A document is numbered by its first pair.
	err := reader.Read(path, func(p bitext.Pair) error {
		if p.Document != name || c.Len()-document == documentLength {
			name, document = p.Document, c.Len()
		}
		if kind == bitext.Term {
			p.Source, p.Target = bitext.Unqualified(p.Source), bitext.Unqualified(p.Target)
		}
		if !c.Add(p.Source, p.Target, kind, uint32(document)) {
			skipped++
		}
		if len(sources) < sampled {
			sources, targets = append(sources, p.Source), append(targets, p.Target)
		}
		progress.Add(1)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if skipped > 0 {
		hclog.FromContext(ctx).Info("left out long pairs", "file", path, "pairs", skipped, "longer_than", bitext.MaxTokens)
	}
	if from, to := bitext.Primary(reader.From), bitext.Primary(reader.To); from != to && text.Detect(sources...) == to && text.Detect(targets...) == from {
		return files.Errorf(path, 0, "%s seems to come before %s: head the columns with their languages, or name the file like NAME.%[1]s-%[2]s.tsv", to, from)
	}
	return nil
}

// readDomain reads the job's categories and comparable documents, which replace those that the system has.
func (s *system) readDomain(job *Job) error {
	if job.Categories != "" {
		s.titleCategories = nil
		columns := []table.Column{{Name: "title", Aliases: []string{"article", "page"}, Required: true}, {Name: "category", Required: true}}
		for row, err := range table.Read(job.Categories, table.Options{Columns: columns, Encoding: job.Encoding, Plain: true}) {
			if err != nil {
				return err
			}
			if title, category := bitext.Unquoted(row.Get("title"), row.Get("category")); title != "" && category != "" {
				s.titleCategories = append(s.titleCategories, domain.TitleCategory{Title: norm.NFC.String(title), Category: norm.NFC.String(category)})
			}
		}
		if len(s.titleCategories) == 0 {
			return files.Errorf(job.Categories, 0, "found no row with a title and a category")
		}
	}
	if job.Comparable == "" {
		return nil
	}
	var pairs []bitext.Pair
	err := job.reader().Read(job.Comparable, func(p bitext.Pair) error {
		pairs = append(pairs, p)
		return nil
	})
	s.comparable = [2][]string{}
	for _, p := range bitext.Sample(pairs, domain.MaxConcepts) {
		s.comparable = [2][]string{append(s.comparable[0], p.Source), append(s.comparable[1], p.Target)}
	}
	return err
}

// documents returns the pairs of each document of parallel text.
func (s *system) documents() (documents [][]int) {
	c := s.corpus
	for i, p := range c.Pairs(bitext.Sentence) {
		if i == 0 || c.Documents[p] != c.Documents[p-1] {
			documents = append(documents, nil)
		}
		documents[len(documents)-1] = append(documents[len(documents)-1], p)
	}
	return documents
}

// concepts returns the comparable documents or, if there are none, those of the parallel text.
func (s *system) concepts() (texts [2][]string) {
	if len(s.comparable[0]) > 0 {
		return s.comparable
	}
	for _, pairs := range bitext.Sample(s.documents(), domain.MaxConcepts) {
		for i, side := range []*bitext.Side{&s.corpus.Source, &s.corpus.Target} {
			var words []string
			for _, p := range pairs {
				words = append(words, side.Tokens(side.Text(p))...)
			}
			texts[i] = append(texts[i], strings.Join(words, " "))
		}
	}
	return texts
}
