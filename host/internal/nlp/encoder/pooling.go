package encoder

import (
	"fmt"
	"math"
	"strings"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/platform/files"
)

// pooling says how the last layer's states become one vector for a text, as in
// sentence-transformers. A model without its files takes the mean.
type pooling struct {
	Mode      string
	Normalise bool
	// Unsupported names what stands in the way of pooling. Word vectors can still be had.
	Unsupported string
}

const (
	meanPooling  = "mean"
	firstPooling = "cls"
	maxPooling   = "max"
)

func (s *source) readPooling() (pooling, error) {
	if s.pinned != nil {
		return pooling{Mode: meanPooling, Normalise: s.pinned.normalises}, nil
	}
	var modules []struct{ Type string }
	if err := s.parse(modulesFile, into(&modules)); err != nil {
		return pooling{}, err
	}
	p := pooling{Mode: meanPooling}
	for _, module := range modules {
		kind := module.Type[strings.LastIndex(module.Type, ".")+1:]
		switch {
		case kind == "Normalize":
			p.Normalise = true
		case kind == "Pooling" && !s.has(poolingFile):
			return p, files.Errorf(s.path(modulesFile), 0, "it names a pooling, and there is no %s", poolingFile)
		case kind != "Pooling" && kind != "Transformer":
			p.Unsupported = fmt.Sprintf("its module %q", kind)
		}
	}
	var modes struct {
		Named    string `json:"pooling_mode"`
		First    bool   `json:"pooling_mode_cls_token"`
		Mean     bool   `json:"pooling_mode_mean_tokens"`
		Max      bool   `json:"pooling_mode_max_tokens"`
		Root     bool   `json:"pooling_mode_mean_sqrt_len_tokens"`
		Weighted bool   `json:"pooling_mode_weightedmean_tokens"`
		Last     bool   `json:"pooling_mode_lasttoken"`
	}
	if err := s.parse(poolingFile, into(&modes)); err != nil {
		return p, err
	}
	var chosen []string
	for _, mode := range []struct {
		name string
		on   bool
	}{
		{modes.Named, modes.Named != ""}, {firstPooling, modes.First}, {meanPooling, modes.Mean}, {maxPooling, modes.Max},
		{"mean_sqrt_len_tokens", modes.Root}, {"weightedmean", modes.Weighted}, {"lasttoken", modes.Last},
	} {
		if mode.on && mode.name != strings.Join(chosen, "") {
			chosen = append(chosen, mode.name)
		}
	}
	if len(chosen) > 0 {
		p.Mode = strings.Join(chosen, " and ")
	}
	if p.Mode != meanPooling && p.Mode != firstPooling && p.Mode != maxPooling {
		p.Unsupported = fmt.Sprintf("its pooling %q", p.Mode)
	}
	return p, nil
}

// reduce returns one window's part of a pooled vector. states is the whole window,
// and the rows from lo up to hi are those that it answers for.
func (p pooling) reduce(states dense.Matrix, lo, hi int) []float32 {
	part := make([]float32, states.Cols)
	if p.Mode == firstPooling {
		f32.Scale(part, states.Row(0), float32(hi-lo))
		return part
	}
	copy(part, states.Row(lo))
	for i := lo + 1; i < hi; i++ {
		p.combine(part, states.Row(i))
	}
	return part
}

func (p pooling) combine(total, x []float32) {
	if p.Mode != maxPooling {
		f32.Add(total, total, x)
		return
	}
	for i, v := range x {
		total[i] = max(total[i], v)
	}
}

// finish joins the parts of a text of the given number of tokens.
func (p pooling) finish(parts [][]float32, tokens int) []float32 {
	pooled := parts[0]
	for _, part := range parts[1:] {
		p.combine(pooled, part)
	}
	if p.Mode != maxPooling {
		f32.Scale(pooled, pooled, 1/float32(tokens))
	}
	if p.Normalise {
		const least = 1e-12
		var squares float64
		for _, v := range pooled {
			squares += float64(v) * float64(v)
		}
		f32.Scale(pooled, pooled, float32(1/max(math.Sqrt(squares), least)))
	}
	return pooled
}
