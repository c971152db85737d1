package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is meant to read as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // avo is meant to read as assembly.
	"github.com/mmcloughlin/avo/reg"
)

// rowAddresses returns the address of each row of a tile's left operand. Rows
// beyond the parameter rows repeat the first, so that nothing is read out of bounds.
func rowAddresses(a, step reg.Register, count int) []Mem {
	rows := integer("rows")
	addresses := []Mem{{Base: a}}
	for i := 1; i < count; i++ {
		offset := GP64()
		IMUL3Q(U8(i), step, offset)
		label := fmt.Sprintf("row%d", i)
		CMPQ(rows, U8(i))
		JG(LabelRef(label))
		XORQ(offset, offset)
		Label(label)
		addresses = append(addresses, Mem{Base: a, Index: offset, Scale: 1})
	}
	return addresses
}

func (t *target) sums(rows, width int) [][]reg.VecVirtual {
	sums := make([][]reg.VecVirtual, rows)
	for i := range sums {
		sums[i] = t.zeros(width)
	}
	return sums
}

// storeRows finishes each row of sums and writes it to c, until the parameter
// rows is reached, and returns from the kernel.
func (t *target) storeRows(sums [][]reg.VecVirtual, finish func(row int, c Mem)) {
	c, step, rows := base("c"), stride("cStride"), integer("rows")
	for i, row := range sums {
		if i > 0 {
			DECQ(rows)
			JZ(LabelRef("done"))
			ADDQ(step, c)
		}
		finish(i, Mem{Base: c})
		t.store(row, Mem{Base: c})
	}
	Label("done")
	end()
}

func (t *target) floatTile(panels int) {
	t.begin(fmt.Sprint("floatTile", panels*panelWidth),
		"func(c []float32, cStride int, a []float32, aRow, aStep int, b []float32, bStride, rows, depth int, add bool)")
	width := panels * panelWidth / t.lanes
	a := base("a")
	left := rowAddresses(a, stride("aRow"), tileRows)
	aStep, b, bStep := stride("aStep"), base("b"), stride("bStride")
	sums := t.sums(tileRows, width)
	repeat("step", integer("depth"), 1, func() {
		right := t.load(Mem{Base: b}, width)
		for i, row := range sums {
			x := t.vector()
			VBROADCASTSS(left[i], x)
			for j, sum := range row {
				VFMADD231PS(right[j], x, sum)
			}
		}
		ADDQ(aStep, a)
		ADDQ(bStep, b)
	})
	add := Load(Param("add"), GP8())
	t.storeRows(sums, func(row int, c Mem) {
		label := fmt.Sprintf("store%d", row)
		TESTB(add, add)
		JZ(LabelRef(label))
		for j, sum := range sums[row] {
			VADDPS(c.Offset(j*t.size()), sum, sum)
		}
		Label(label)
	})
}

func (t *target) int8Tile() {
	t.begin("int8Tile",
		"func(c []float32, cStride int, a []byte, aStride int, weights []int8, rowTerms, colTerms []float32, rows, depth int, ahead []int8, aheadStep int)")
	width := t.panels * panelWidth / t.lanes
	a := base("a")
	left := rowAddresses(a, integer("aStride"), t.int8Rows)
	weights, depth := base("weights"), integer("depth")
	right := []Mem{{Base: weights}, {Base: weights, Disp: t.size()}}
	if t.wide() {
		// Each register comes from a panel of its own.
		one, three := GP64(), GP64()
		IMUL3Q(U8(panelWidth), depth, one)
		IMUL3Q(U8(3*panelWidth), depth, three)
		right = []Mem{{Base: weights}, {Base: weights, Index: one, Scale: 1}, {Base: weights, Index: one, Scale: 2}, {Base: weights, Index: three, Scale: 1}}
	}
	ahead, aheadStep := base("ahead"), integer("aheadStep")
	sums, dot := t.sums(t.int8Rows, width), t.dot()
	repeat("step", depth, t.dots*dotLength, func() {
		columns := make([][]reg.VecVirtual, width)
		for j := range columns {
			columns[j] = t.vectors(t.dots)
			for d, w := range columns[j] {
				VMOVUPS(right[j].Offset(d*dotLength*panelWidth), w)
			}
		}
		PREFETCHT1(Mem{Base: ahead})
		for i, row := range sums {
			levels := t.vectors(t.dots)
			for d, x := range levels {
				VPBROADCASTD(left[i].Offset(d*dotLength), x)
			}
			for j, sum := range row {
				dot(columns[j], levels, sum)
			}
		}
		LEAQ(Mem{Base: ahead, Index: aheadStep, Scale: uint8(t.dots)}, ahead)
		ADDQ(U8(t.dots*dotLength), a)
		ADDQ(U32(t.dots*dotLength*panelWidth), weights)
	})
	rowTerms, colTerms := base("rowTerms"), base("colTerms")
	t.storeRows(sums, func(row int, _ Mem) {
		scale, offset, bias := t.vector(), t.vector(), t.vector()
		VBROADCASTSS(Mem{Base: rowTerms, Disp: 2 * row * floatSize}, scale)
		VBROADCASTSS(Mem{Base: rowTerms, Disp: (2*row + 1) * floatSize}, offset)
		for j, sum := range sums[row] {
			col := j * t.lanes
			terms := Mem{Base: colTerms, Disp: (col/panelWidth*3*panelWidth + col%panelWidth) * floatSize}
			VCVTDQ2PS(sum, sum)
			VMULPS(scale, sum, sum)
			VFMADD231PS(terms.Offset(panelWidth*floatSize), offset, sum)
			VMOVUPS(terms.Offset(2*panelWidth*floatSize), bias)
			VFMADD132PS(terms, bias, sum)
		}
	})
}

// dot returns a function that emits the adding, to each lane of sum, of the
// products of signed weights and unsigned levels. Each has t.dots registers.
func (t *target) dot() func(weights, levels []reg.VecVirtual, sum reg.VecVirtual) {
	if t.wide() {
		return func(weights, levels []reg.VecVirtual, sum reg.VecVirtual) { VPDPBUSD(weights[0], levels[0], sum) }
	}
	ones := t.vector()
	VMOVUPS(t.bits(0x00010001), ones)
	return func(weights, levels []reg.VecVirtual, sum reg.VecVirtual) {
		first, second := t.vector(), t.vector()
		VPMADDUBSW(weights[0], levels[0], first)
		VPMADDUBSW(weights[1], levels[1], second)
		VPADDW(second, first, first)
		VPMADDWD(ones, first, first)
		VPADDD(first, sum, sum)
	}
}

// peak does an int8 tile's arithmetic with no loads, which is the most that a core can do.
func (t *target) peak() {
	t.begin("peak", "func(steps int)")
	weights, levels, dot := t.zeros(t.dots), t.zeros(t.dots), t.dot()
	sums := t.zeros(t.int8Rows * t.panels * panelWidth / t.lanes)
	repeat("step", integer("steps"), 1, func() {
		for _, sum := range sums {
			dot(weights, levels, sum)
		}
	})
	end()
}

// transpose works on squares of 8 × 8. Loading halves of rows into halves of
// registers leaves two rounds of shuffles to do.
func (t *target) transpose() {
	t.begin("transpose", "func(dst []float32, dstStride int, src []float32, srcStride, cols int)")
	dst, dstStep, src, srcStep := base("dst"), stride("dstStride"), base("src"), stride("srcStride")
	lower, three := GP64(), GP64()
	LEAQ(Mem{Base: src, Index: srcStep, Scale: 4}, lower)
	IMUL3Q(U8(3), srcStep, three)
	row := func(first reg.Register, i int) Mem {
		return []Mem{{Base: first}, {Base: first, Index: srcStep, Scale: 1}, {Base: first, Index: srcStep, Scale: 2}, {Base: first, Index: three, Scale: 1}}[i]
	}
	repeat("columns", integer("cols"), 4, func() {
		rows, pairs := t.vectors(4), t.vectors(4)
		for i, v := range rows {
			VMOVUPS(row(src, i), v.AsX())
			VINSERTF128(U8(1), row(lower, i), v, v)
		}
		VUNPCKLPS(rows[1], rows[0], pairs[0])
		VUNPCKLPS(rows[3], rows[2], pairs[1])
		VUNPCKHPS(rows[1], rows[0], pairs[2])
		VUNPCKHPS(rows[3], rows[2], pairs[3])
		VUNPCKLPD(pairs[1], pairs[0], rows[0])
		VUNPCKHPD(pairs[1], pairs[0], rows[1])
		VUNPCKLPD(pairs[3], pairs[2], rows[2])
		VUNPCKHPD(pairs[3], pairs[2], rows[3])
		for _, v := range rows {
			VMOVUPS(v, Mem{Base: dst})
			ADDQ(dstStep, dst)
		}
		ADDQ(U8(4*floatSize), src)
		ADDQ(U8(4*floatSize), lower)
	})
	end()
}
