package model

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/host/internal/task/transfer/calibrate"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/decode"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/sdk"
)

// Format is that of a model file. A change to the hash of a feature, or to the
// meaning of a calibrator's feature, needs a new version.
var Format = store.Format{Kind: "model", Version: 2, Oldest: 1}

// contents is the JSON section of a model file.
type contents struct {
	Text        text.Settings                 `json:"text"`
	Settings    Settings                      `json:"settings"`
	Topics      topic.Settings                `json:"topics"`
	Seed        uint64                        `json:"seed"`
	Influence   strategy.Frozen               `json:"influence"`
	Similarity  strategy.Frozen               `json:"similarity"`
	Plugins     frozenPlugins                 `json:"plugins,omitzero"`
	Strategies  map[sdk.Kind]string           `json:"strategies"`
	Types       map[string]string             `json:"types,omitempty"`
	Heads       []headContents                `json:"heads"`
	Substitutes map[string]dataset.Substitute `json:"likes,omitempty"`
	Affixes     text.Affixes                  `json:"affixes,omitzero"`
	Reviews     []dataset.StoredReview        `json:"reviews,omitempty"`
	// Reviewed is what version 1 has in place of Reviews: whole checked documents.
	Reviewed []corpus.Document `json:"reviewed,omitempty"`
}

// headContents holds the small parts of a head. Its arrays have sections of their own.
// Stored models fix the keys, which is why some differ from the fields.
type headContents struct {
	Kind          string            `json:"kind"`
	Network       *network.Residual `json:"judge,omitempty"`
	Mention       *network.Residual `json:"mention,omitempty"`
	Curve         calibrate.Curve   `json:"curve,omitzero"`
	OnlyAnswers   bool              `json:"only_answers,omitzero"`
	Threshold     float32           `json:"threshold"`
	UnseenPenalty float32           `json:"wariness"`
	MinScore      float32           `json:"floor"`
	SeveralLabels bool              `json:"several"`
	Nested        bool              `json:"nested"`
	Edges         decode.Edges      `json:"edges,omitzero"`
	Projections   int               `json:"projections"`
	Scorers       []scorerContents  `json:"scorers,omitempty"`
}

type scorerContents struct {
	Name   string  `json:"name"`
	Weight float32 `json:"weight"`
}

// Save writes the model. It holds text only if it has Examples, or if a plugin has saved some.
func (m *Model) Save(out io.Writer) error {
	c := contents{
		Text: m.Analyzer.Text.Settings(), Settings: m.Settings, Topics: m.Topics, Seed: m.Seed,
		Influence: m.Influence.Freeze(), Similarity: m.Similarity.Freeze(), Plugins: m.Plugins.freeze(), Strategies: m.Strategies, Types: m.Types,
		Substitutes: m.Analyzer.Substitutes, Affixes: m.Analyzer.Affixes, Reviews: m.Reviews.Stored,
	}
	c.Settings.Columns.Vectors = "" // The substitutes are all that is needed of that file.
	w := store.NewWriter(Format)
	for _, h := range m.Heads {
		c.Heads = append(c.Heads, h.save(w))
	}
	if m.Embedder != nil {
		m.Embedder.Save(w)
	}
	w.JSON("contents", c)
	w.Strings("labels", m.Labels)
	w.Strings("names", m.Names)
	if m.Examples != nil {
		m.Examples.save(w)
	}
	return w.Save(out)
}

func (h Head) save(w *store.Writer) headContents {
	prefix := h.Kind.Name + "/"
	if phrases, ok := h.Proposer.(propose.Phrases); ok {
		phrases.Save(w, prefix)
	}
	h.Featurizer.Vocabulary.Save(w, prefix+"columns")
	h.Scorers.Sparse.Save(w, prefix)
	h.Featurizer.Save(w, prefix)
	w.Float32s(prefix+"support", h.Calibrator.Support)
	w.Float32s(prefix+"bias", h.Calibrator.Bias)
	c := headContents{
		Kind: h.Kind.Name, Projections: len(h.Featurizer.Projections), Threshold: h.Decoder.Threshold, Nested: h.Decoder.Nested, Edges: h.Decoder.Edges,
		Network: h.Calibrator.Network, UnseenPenalty: h.Calibrator.UnseenPenalty, MinScore: h.Calibrator.MinScore, SeveralLabels: h.Calibrator.SeveralLabels,
		Mention: h.Calibrator.Mention, Curve: h.Calibrator.Curve, OnlyAnswers: h.Decoder.OnlyAnswers,
	}
	for _, member := range h.Scorers.Others {
		member.Save(w, prefix+member.Method.Name+"/")
		c.Scorers = append(c.Scorers, scorerContents{member.Method.Name, member.Method.Weight})
	}
	return c
}

// Load returns the model in a file that errors call path. The model takes the file over, and its plugins run under the guards.
func Load(ctx context.Context, path string, file *store.File, guards wasm.Guards) (*Model, error) {
	m := &Model{file: file}
	if err := m.load(ctx, path, guards); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *Model) load(ctx context.Context, path string, guards wasm.Guards) error {
	var c contents
	// An older model lacks the newer keys.
	c.Settings.Training.SetDefaults()
	c.Settings.Adaptation.SetDefaults()
	m.file.JSON("contents", &c)
	m.Provenance = Provenance{c.Settings, c.Topics, c.Seed, c.Strategies}
	m.Types = c.Types
	m.Labels, m.Names = m.file.Strings("labels"), m.file.Strings("names")
	m.Examples = loadExamples(m.file, m.Labels.Len())
	invalid := cmp.Or(c.Settings.Windows.Validate(), c.Settings.Columns.Validate(), c.Settings.Suggest.Validate())
	for i, document := range c.Reviewed {
		invalid = cmp.Or(invalid, document.Check())
		c.Reviewed[i].Checked = true
	}
	if invalid != nil {
		m.file.Damaged(invalid.Error())
	}
	if err := m.file.Err(); err != nil {
		return err
	}
	m.Reviews = dataset.RestoreReviews(append(c.Reviews, dataset.NewReviews(c.Reviewed).Stored...))
	m.Analyzer = dataset.Analyzer{Features: c.Settings.Features(), Substitutes: c.Substitutes, Affixes: c.Affixes}
	var errs [4]error
	m.Analyzer.Text, errs[0] = text.New(c.Text)
	m.Influence, errs[1] = strategy.Influence.Thaw(ctx, c.Influence, guards)
	m.Similarity, errs[2] = strategy.Similarity.Thaw(ctx, c.Similarity, guards)
	errs[3] = m.Plugins.thaw(ctx, c.Plugins, guards)
	if err := cmp.Or(errs[:]...); err != nil {
		return files.At(path, 0, err)
	}
	var err error
	m.Embedder, err = embed.Load(m.file)
	if err != nil {
		return err
	}
	space := m.NewSpace()
	for _, head := range c.Heads {
		h, err := m.loadHead(head, space)
		if err != nil {
			return files.At(path, 0, err)
		}
		m.Heads = append(m.Heads, h)
	}
	return m.file.Err()
}

// NewSpace returns a feature space for the model's heads to share.
func (m *Model) NewSpace() *feature.Space {
	return &feature.Space{Settings: m.Settings.Features(), Influence: m.Influence.With, Similarity: m.Similarity.With, Embedder: m.Embedder, Plugins: m.Plugins.Features}
}

func (m *Model) loadHead(c headContents, space *feature.Space) (Head, error) {
	kind := slices.IndexFunc(kinds, func(k *Kind) bool { return k.Name == c.Kind })
	if kind < 0 {
		m.file.Damaged("it has an unknown kind of head")
		return Head{}, nil
	}
	prefix, labels := c.Kind+"/", m.Labels.Len()
	h := kinds[kind].NewHead(m.Settings, c.SeveralLabels, c.Nested)
	var evidence *phrase.Evidence
	if h.Kind.LearnsProposer() {
		h.Proposer = propose.LoadPhrases(m.file, prefix, m.Embedder, m.Plugins.Proposing())
		evidence = &phrase.Evidence{}
		if len(m.Plugins.Proposers) > 0 {
			evidence.Proposed = new(bool)
		}
		if m.Embedder.HasWords() {
			evidence.Tagged = &phrase.Tagged{}
		}
	}
	h.Featurizer = feature.Load(m.file, prefix, space, c.Projections)
	h.Scorers.Sparse = score.LoadSparse(m.file, prefix, labels, space.Similarity)
	h.Scorers.OthersOnly = m.Plugins.Scorers.Replaces()
	methods := m.Plugins.Methods(m.AllLabels)
	for _, stored := range c.Scorers {
		i := slices.IndexFunc(methods, func(method score.Method) bool { return method.Name == stored.Name })
		if i < 0 {
			return h, fmt.Errorf("the model needs the scorer %q, which this build lacks", stored.Name)
		}
		method := methods[i]
		method.Weight = stored.Weight
		h.Scorers.Others = append(h.Scorers.Others, score.Member{Scorer: method.Load(m.file, prefix+stored.Name+"/", labels, m.Embedder), Method: method})
	}
	h.Calibrator.Network, h.Calibrator.UnseenPenalty, h.Calibrator.MinScore = c.Network, c.UnseenPenalty, c.MinScore
	h.Calibrator.Mention, h.Decoder.OnlyAnswers = c.Mention, c.OnlyAnswers
	h.Calibrator = h.Calibrator.WithCurve(c.Curve)
	h.Calibrator.Support, h.Calibrator.Bias = m.file.Float32s(prefix+"support"), m.file.Float32s(prefix+"bias")
	if !h.Calibrator.Fits(labels, len(c.Scorers), evidence) {
		m.file.Damaged("the parts of its calibrator differ in size")
	}
	h.Decoder.Threshold, h.Decoder.Edges = c.Threshold, c.Edges
	return h, nil
}
