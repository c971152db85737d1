package encoder

import (
	_ "embed" // for the calibration text
	"strings"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder/bert"
)

// calibration shows the usual mean and range of each channel. It mixes lengths,
// styles and scripts, and no text of a user's has any part in it.
//
//go:embed calibration.txt
var calibration string

// sample returns each line of the calibration text, cut to the given length.
func (e *Encoder) sample(maxLength int) (sample []bert.Sequence) {
	for line := range strings.Lines(calibration) {
		tokens := e.tokenizer.Append(nil, strings.TrimSpace(line))
		sample = append(sample, e.sequence(tokens[:min(len(tokens), maxLength-e.specials())]))
	}
	return sample
}

// findCentres averages the sample's states at each layer. It leaves out the special
// tokens, which are unlike all others.
func (e *Encoder) findCentres() {
	sample, frame := e.sample(e.model.Config.MaxLength()), e.tokenizer.Frame()
	e.centres = make([]float32, (e.Layers()+1)*e.Width())
	e.forward(sample, e.Layers(), func(layer int, states dense.Matrix) {
		centre, first, count := e.Centre(layer), 0, 0
		for _, s := range sample {
			for row := first + len(frame.Before); row < first+len(s.IDs)-len(frame.After); row++ {
				f32.Add(centre, centre, states.Row(row))
				count++
			}
			first += len(s.IDs)
		}
		f32.Scale(centre, centre, 1/float32(max(count, 1)))
	})
}
