package transfer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/host/internal/task/transfer/phrase"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/conform"
)

// fileFormat is that of a model file. Whatever changes the hash of a column or the
// meaning of a signal needs a new version.
var fileFormat = store.Format{Kind: "model", Version: 1}

// contents is the first section of a model file.
type contents struct {
	Text       text.Settings     `json:"text"`
	Settings   Settings          `json:"settings"`
	Topics     topic.Settings    `json:"topics"`
	Seed       uint64            `json:"seed"`
	Influence  strategy.Frozen   `json:"influence"`
	Similarity strategy.Frozen   `json:"similarity"`
	Strategies strategyKeys      `json:"strategies"`
	Heads      []headContents    `json:"heads"`
	Likes      map[string]like   `json:"likes,omitempty"`
	Reviewed   []corpus.Document `json:"reviewed,omitempty"`
}

type headContents struct {
	traits
	Projections int `json:"projections"`
}

// Save writes the model, which must have been fitted with Inputs.Explain.
func (m *Model) Save(out io.Writer) error {
	if m.examples == nil {
		return errors.New("the model was not fitted to be saved")
	}
	c := contents{m.analyzer.Settings(), m.settings, m.topics, m.seed, m.influence.Freeze(), m.similarity.Freeze(), m.keys, nil, m.likes, m.reviewed.documents}
	c.Settings.Columns.Vectors = "" // the likes are all that is needed of it
	w := store.NewWriter(fileFormat)
	for _, h := range m.heads {
		c.Heads = append(c.Heads, headContents{h.traits, len(h.projections)})
		h.save(w, string(h.Kind)+"/")
	}
	w.JSON("contents", c)
	w.Strings("labels", m.labels)
	w.Strings("names", m.names)
	w.Uint32s("examples/first", m.examples.first)
	w.Uint32s("examples/bounds", m.examples.bounds)
	w.Strings("examples/excerpts", m.examples.excerpts)
	w.Strings("examples/documents", m.examples.documents)
	return w.Save(out)
}

func (h *head) save(w *store.Writer, name string) {
	if h.Kind == phrases {
		h.finder.Save(w, name+"finder")
	}
	h.columns.Save(w, name+"columns")
	h.index.Save(w, name+"index")
	w.Matrix(name+"rows", h.rows)
	w.Matrix(name+"plain", h.plain)
	for i, projection := range h.projections {
		w.Matrix(fmt.Sprint(name, "projection", i), projection)
	}
	w.Float32s(name+"scale", h.scale)
	w.Float32s(name+"notes", h.notes)
	w.Float32s(name+"support", h.support)
	w.Float32s(name+"bias", h.bias)
}

// Load returns the model in a file, which must not be overwritten in place while
// the model is open. Of cfg it takes the guards on plugins, suggest.threshold and
// suggest.top; it refuses other settings that differ from the model's.
func Load(ctx context.Context, path string, cfg *Config) (*Model, error) {
	file, err := store.Open(path, fileFormat)
	if err != nil {
		return nil, err
	}
	return fromFile(ctx, path, file, cfg)
}

// Read is Load for a model that stays open long: it copies in, which errors call path.
func Read(ctx context.Context, path string, in io.Reader, cfg *Config) (*Model, error) {
	file, err := store.Read(path, in, fileFormat)
	if err != nil {
		return nil, err
	}
	return fromFile(ctx, path, file, cfg)
}

func fromFile(ctx context.Context, path string, file *store.File, cfg *Config) (*Model, error) {
	m := &Model{file: file}
	c, err := m.load(file)
	if err == nil {
		err = files.At(path, 0, m.thaw(ctx, c, cfg.Plugins))
	}
	if err == nil {
		err = m.obey(ctx, cfg)
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *Model) load(f *store.File) (c contents, err error) {
	f.JSON("contents", &c)
	m.settings, m.keys, m.likes, m.reviewed = c.Settings, c.Strategies, c.Likes, newReviews(c.Reviewed)
	m.topics, m.seed = c.Topics, c.Seed
	m.labels, m.names = f.Strings("labels"), f.Strings("names")
	e := &examples{
		first: f.Uint32s("examples/first"), bounds: f.Uint32s("examples/bounds"),
		excerpts: f.Strings("examples/excerpts"), documents: f.Strings("examples/documents"),
	}
	m.examples = e
	if len(e.first) != m.labels.Len()+1 || !slices.IsSorted(e.first) || int(e.first[m.labels.Len()])*exampleBounds != len(e.bounds) {
		f.Damaged("the examples do not fit the labels")
	}
	if err := cmp.Or(c.Settings.Windows.Validate(), c.Settings.Columns.Validate(), c.Settings.Suggest.Validate()); err != nil {
		f.Damaged(err.Error())
	}
	for _, document := range c.Reviewed {
		if err := document.Check(); err != nil {
			f.Damaged(err.Error())
		}
	}
	for _, h := range c.Heads {
		m.heads = append(m.heads, loadHead(f, h, m.labels.Len()))
	}
	return c, f.Err()
}

func loadHead(f *store.File, c headContents, labels int) *head {
	name := string(c.Kind) + "/"
	h := &head{
		traits:  c.traits,
		columns: window.LoadVocabulary(f, name+"columns"), index: sparse.LoadIndex(f, name+"index"),
		rows: f.Matrix(name + "rows"), plain: f.Matrix(name + "plain"),
		scale: f.Float32s(name + "scale"), notes: f.Float32s(name + "notes"),
		support: f.Float32s(name + "support"), bias: f.Float32s(name + "bias"),
	}
	if h.Kind == phrases {
		h.finder = phrase.LoadFinder(f, name+"finder")
	}
	noneOr := func(length, want int) bool { return length == 0 || length == want }
	fits := h.index.Len() == labels && h.rows.Len() == labels && len(h.support) == labels &&
		noneOr(h.plain.Len(), labels) && noneOr(len(h.bias), labels) && noneOr(len(h.scale), h.columns.Len()) &&
		(h.Judge == nil || h.Judge.Fits(h.Kind.signals()))
	for width := h.columns.Len(); len(h.projections) < c.Projections && fits; {
		projection := f.Matrix(fmt.Sprint(name, "projection", len(h.projections)))
		fits = projection.Len() == width && projection.Width <= conform.MaxNewColumns
		h.projections, width = append(h.projections, projection), width+projection.Width
	}
	if !fits {
		f.Damaged("the parts of its matrix differ in size")
	}
	return h
}

func (m *Model) thaw(ctx context.Context, c contents, guards wasm.Guards) (err error) {
	if m.analyzer, err = text.New(c.Text); err != nil {
		return err
	}
	if m.influence, err = strategy.Influence.Thaw(ctx, c.Influence, guards); err != nil {
		return err
	}
	if m.similarity, err = strategy.Similarity.Thaw(ctx, c.Similarity, guards); err != nil {
		return err
	}
	_, rescores := m.similarity.With(ctx).(sdk.Rescorer)
	if rescores && slices.ContainsFunc(m.heads, func(h *head) bool { return h.plain.Len() == 0 }) {
		return errors.New("the model lacks the rows that its similarity needs")
	}
	return nil
}
