//go:build wasip1

package sdk

import (
	"math"
	"unsafe"
)

// This file is the plugin's side of the ABI.

var (
	strategy any      // made by configure
	blocks   [][]byte // given to the host for good
	answer   any      // what the host reads after a call, kept from the collector
)

//go:wasmexport manifest
func exportManifest() uint32 {
	if registered.make == nil {
		panic("the plugin must call sdk.Register from an init function")
	}
	return terminated(registered.manifest.JSON())
}

//go:wasmexport alloc
func exportAlloc(size uint32) uint32 {
	block := make([]byte, (size+15)&^15) // Go aligns a block of such a size
	blocks = append(blocks, block)
	return address(block)
}

//go:wasmexport configure
func exportConfigure(r unsafe.Pointer) uint32 {
	args, values := record{r}, Values{}
	for _, p := range registered.manifest.Params {
		number, at := math.Float64frombits(args.long()), args.word()
		values[p.Name] = Value{Number: number, Bytes: itemsAt[byte](at, args.word())}
	}
	var err error
	strategy, err = registered.make(values)
	return status(err)
}

//go:wasmexport influence
func exportInfluence(r unsafe.Pointer) uint32 {
	args := record{r}
	return status(strategy.(Influence).Influence(items[Window](&args, args.word()), args.floats()))
}

//go:wasmexport rows
func exportRows(r unsafe.Pointer) uint32 {
	args := record{r}
	notes, err := strategy.(Similarity).Rows(args.matrix())
	answer = notes
	args.putFloats(notes)
	return status(err)
}

//go:wasmexport windows
func exportWindows(r unsafe.Pointer) uint32 {
	args := record{r}
	return status(strategy.(Similarity).Windows(args.matrix(), args.floats()))
}

//go:wasmexport depth
func exportDepth() int32 {
	if rescorer, ok := strategy.(Rescorer); ok {
		return int32(min(rescorer.Depth(), math.MaxInt32))
	}
	return 0
}

//go:wasmexport rescore
func exportRescore(r unsafe.Pointer) uint32 {
	args := record{r}
	return status(strategy.(Rescorer).Rescore(args.matrix(), args.matrix(), args.matrix()))
}

//go:wasmexport weigh
func exportWeigh(r unsafe.Pointer) uint32 {
	args := record{r}
	words := args.strings()
	vocabulary := Vocabulary{Words: words, Source: args.usage(len(words)), Target: args.usage(len(words))}
	return status(strategy.(Weighting).Weigh(vocabulary, args.floats()))
}

//go:wasmexport distances
func exportDistances(r unsafe.Pointer) uint32 {
	args := record{r}
	return status(strategy.(Distance).Distances(args.dense(), args.dense(), args.dense()))
}

//go:wasmexport align
func exportAlign(r unsafe.Pointer) uint32 {
	args := record{r}
	return status(strategy.(Alignment).Align(args.dense(), args.dense(), args.dense()))
}

//go:wasmexport prune
func exportPrune(r unsafe.Pointer) uint32 {
	args := record{r}
	return status(strategy.(Pruner).Prune(args.documents(), args.documents(), args.floats()))
}

//go:wasmexport rounds
func exportRounds() int32 { return int32(min(strategy.(Adapter).Rounds(), math.MaxInt32)) }

//go:wasmexport adapt
func exportAdapt(r unsafe.Pointer) uint32 {
	args := record{r}
	advice, err := strategy.(Adapter).Adapt(Situation{
		Seed: args.long(), Round: int(args.word()), Columns: args.strings(), Labels: args.strings(),
		Source: args.examples(), Target: args.examples(),
	})
	if err != nil {
		return status(err)
	}
	if !advice.TargetLabels.whole() || !advice.NewColumns.whole() {
		return terminated("wrong length: a matrix's last offset must be the number of its columns and of its values")
	}
	answer = advice
	args.putFloats(advice.SourceWeights)
	args.putMatrix(advice.TargetLabels)
	args.putMatrix(advice.NewColumns)
	args.putFloats(advice.Bias)
	return 0
}

// whole reports whether the host, which goes by the last offset, will read the
// matrix's own arrays and all of them.
func (m Matrix) whole() bool {
	return m.Len() == 0 || int(m.Offsets[m.Len()]) == len(m.Columns) && len(m.Columns) == len(m.Values)
}

func status(err error) uint32 {
	if err == nil {
		return 0
	}
	return terminated(err.Error())
}

func terminated(text string) uint32 {
	bytes := append([]byte(text), 0)
	answer = bytes
	return address(bytes)
}
