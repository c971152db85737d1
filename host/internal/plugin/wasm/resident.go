package wasm

import (
	"context"
	"slices"
	"strconv"
)

// residentSlots is how many values of one argument an instance keeps. A model has a
// matrix for each kind of candidate, and calls on them in turn.
const residentSlots = 4

// residentArgument is an argument that is the same in many calls, and so is sent to
// each instance once.
type residentArgument struct {
	part  record
	word  int    // its first in the call's record
	data  []byte // its last array, by whose address the value is recognised
	block        // where an instance has it
}

// resident adds what put writes as a resident argument. An empty one has no address
// to be recognised by, and is sent every time.
func (r *record) resident(put func(*record)) {
	a := residentArgument{word: len(r.words)}
	put(&a.part)
	a.data = a.part.arrays[len(a.part.arrays)-1].data
	if len(a.data) == 0 {
		put(r)
		return
	}
	r.residents = append(r.residents, a)
	r.words = append(r.words, a.part.words...)
}

// sendResidents sends those of r's resident arguments that the instance lacks, and
// points r's words at them all. Values are evicted first in, first out.
func (in *instance) sendResidents(ctx context.Context, r *record) error {
	for _, a := range r.residents {
		key := r.export + strconv.Itoa(a.word)
		cached := in.residents[key]
		at := slices.IndexFunc(cached, func(c residentArgument) bool { return len(c.data) == len(a.data) && &c.data[0] == &a.data[0] })
		if at < 0 {
			if len(cached) == residentSlots {
				a.block = cached[0].block
				cached = slices.Delete(cached, 0, 1)
			}
			at = len(cached)
			// It is listed before it is sent, so that its block counts towards the memory cap.
			in.residents[key] = append(cached, a)
			if err := in.send(ctx, &in.residents[key][at].part, &in.residents[key][at].block); err != nil {
				return err
			}
		}
		copy(r.words[a.word:], in.residents[key][at].part.words)
	}
	return nil
}
