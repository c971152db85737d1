package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is meant to read as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // avo is meant to read as assembly.
	"github.com/mmcloughlin/avo/reg"
)

// target is an instruction set.
type target struct {
	name   string
	lanes  int // float32 values in a register
	panels int // in the widest tile
	// An int8 tile has int8Rows rows, and each of its steps covers dots × dotLength inputs.
	int8Rows, dots int
}

// unroll is how many registers a pass over a row works on at once, to hide the
// latency of each.
const unroll = 4

func (t *target) wide() bool { return t.lanes == 16 }

// size returns the bytes in a register.
func (t *target) size() int { return t.lanes * floatSize }

func (t *target) begin(name, signature string) {
	TEXT(name+t.name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func (t *target) vector() reg.VecVirtual {
	if t.wide() {
		return ZMM()
	}
	return YMM()
}

func (t *target) vectors(n int) []reg.VecVirtual {
	list := make([]reg.VecVirtual, n)
	for i := range list {
		list[i] = t.vector()
	}
	return list
}

func (t *target) zeros(n int) []reg.VecVirtual {
	list := t.vectors(n)
	for _, v := range list {
		VXORPS(v, v, v)
	}
	return list
}

// load returns n registers from consecutive memory.
func (t *target) load(from Mem, n int) []reg.VecVirtual {
	list := t.vectors(n)
	for i, v := range list {
		VMOVUPS(from.Offset(i*t.size()), v)
	}
	return list
}

func (t *target) store(list []reg.VecVirtual, to Mem) {
	for i, v := range list {
		VMOVUPS(v, to.Offset(i*t.size()))
	}
}

// broadcast returns a register with a float32 parameter in every lane.
func (t *target) broadcast(name string) reg.VecVirtual {
	v := t.vector()
	VBROADCASTSS(Load(Param(name), XMM()), v)
	return v
}

var symbols = map[uint32]Mem{}

// bits returns an operand with the given bits in every lane: a register where
// there are many, and otherwise memory.
func (t *target) bits(value uint32) Op {
	symbol, ok := symbols[value]
	if !ok {
		symbol = GLOBL(fmt.Sprintf("lanes%08x", value), RODATA|NOPTR)
		for i := range 4 {
			DATA(8*i, U64(uint64(value)<<32|uint64(value)))
		}
		symbols[value] = symbol
	}
	if !t.wide() {
		return symbol
	}
	v := t.vector()
	VBROADCASTSS(symbol, v)
	return v
}

func (t *target) constant(value float32) Op { return t.bits(math.Float32bits(value)) }

// fold combines all lanes of the registers, and returns the result in every lane
// of the first.
func (t *target) fold(list []reg.VecVirtual, combine func(...Op)) reg.VecVirtual {
	for n := len(list) / 2; n > 0; n /= 2 {
		for i := range n {
			combine(list[i+n], list[i], list[i])
		}
	}
	v, other := list[0], t.vector()
	if t.wide() {
		for _, order := range []U8{0x4e, 0xb1} {
			VSHUFF32X4(order, v, v, other)
			combine(other, v, v)
		}
	} else {
		VPERM2F128(U8(1), v, v, other)
		combine(other, v, v)
	}
	for _, order := range []U8{0x4e, 0xb1} {
		VPERMILPS(order, v, other)
		combine(other, v, v)
	}
	return v
}

func integer(name string) reg.Register { return Load(Param(name), GP64()) }

func base(name string) reg.Register { return Load(Param(name).Base(), GP64()) }

func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// stride returns a parameter that counts float32 values, in bytes.
func stride(name string) reg.Register {
	r := integer(name)
	SHLQ(U8(2), r)
	return r
}

// repeat emits body once, in a loop that takes step from count until none is left.
func repeat(label string, count reg.Register, step int, body func()) {
	Label(label)
	body()
	SUBQ(U32(step), count)
	JG(LabelRef(label))
}

// pass emits a loop over a row of n values. at gives body the address in a row
// at which its unroll registers begin.
func (t *target) pass(label string, n reg.Register, body func(at func(row reg.Register) Mem)) {
	index := GP64()
	XORQ(index, index)
	Label(label)
	body(func(row reg.Register) Mem { return Mem{Base: row, Index: index, Scale: floatSize} })
	ADDQ(U32(unroll*t.lanes), index)
	CMPQ(index, n)
	JL(LabelRef(label))
}
