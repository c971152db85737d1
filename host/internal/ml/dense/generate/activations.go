package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is meant to read as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // avo is meant to read as assembly.
	"github.com/mmcloughlin/avo/reg"
)

// Minimax polynomials, with the lowest power first.
var (
	// exp2Fraction is 2^x for x within ±1/2, to a relative error of 2.6e-6.
	exp2Fraction = []float32{0.999999261, 0.693121806, 0.240247452, 0.0559179362, 0.00957011663}
	// log2Tail is log₂ Φ(-a) for a from 0 to tailEnd, such that a·Φ(-a) is within 1.7e-6.
	log2Tail = []float32{-1.00013088, -1.15005069, -0.461764049, -0.0500763821, 0.00634023373, -0.000361281897}
)

const (
	tailEnd = 6
	// lowestExponent keeps the weights of softmax from being denormal, which is slow.
	lowestExponent = -60
	// rounder, when added, leaves a number's nearest integer in the low bits of the sum.
	rounder = 1.5 * (1 << 23)
)

// polynomial returns a function that emits Horner's rule for some registers.
func (t *target) polynomial(coefficients []float32) func(xs []reg.VecVirtual) []reg.VecVirtual {
	terms := make([]Op, len(coefficients))
	for i, c := range coefficients {
		terms[i] = t.constant(c)
	}
	return func(xs []reg.VecVirtual) []reg.VecVirtual {
		ys := t.vectors(len(xs))
		for _, y := range ys {
			VMOVUPS(terms[len(terms)-1], y)
		}
		for power := len(terms) - 2; power >= 0; power-- {
			for i, y := range ys {
				VFMADD213PS(terms[power], xs[i], y)
			}
		}
		return ys
	}
}

// exp2 returns a function that emits 2^x for some registers, and overwrites them.
// The integer part of x is added to the exponent of 2^fraction.
func (t *target) exp2() func(xs []reg.VecVirtual) []reg.VecVirtual {
	fraction, magic := t.polynomial(exp2Fraction), t.constant(rounder)
	return func(xs []reg.VecVirtual) []reg.VecVirtual {
		wholes := t.vectors(len(xs))
		for i, x := range xs {
			rounded := t.vector()
			VADDPS(magic, x, wholes[i])
			VSUBPS(magic, wholes[i], rounded)
			VSUBPS(rounded, x, x)
			VPSLLD(U8(23), wholes[i], wholes[i])
		}
		ys := fraction(xs)
		for i, y := range ys {
			VPADDD(wholes[i], y, y)
		}
		return ys
	}
}

// gelu uses x·Φ(x) = max(x, 0) - |x|·Φ(-|x|).
func (t *target) gelu() {
	t.begin("gelu", "func(x []float32)")
	x := base("x")
	tail, exp2 := t.polynomial(log2Tail), t.exp2()
	magnitude, limit, zero := t.bits(math.MaxInt32), t.constant(tailEnd), t.constant(0)
	// AVX2 has the registers for half as many values at once.
	group := unroll / 2
	if t.wide() {
		group = unroll
	}
	t.pass("values", length("x"), func(at func(reg.Register) Mem) {
		for first := 0; first < unroll; first += group {
			place := at(x).Offset(first * t.size())
			sizes := t.load(place, group)
			for _, a := range sizes {
				VANDPS(magnitude, a, a)
				VMINPS(limit, a, a)
			}
			for i, p := range exp2(tail(sizes)) {
				y := t.load(place.Offset(i*t.size()), 1)[0]
				VMAXPS(zero, y, y)
				VFNMADD231PS(sizes[i], p, y)
				VMOVUPS(y, place.Offset(i*t.size()))
			}
		}
	})
	end()
}

func (t *target) softmax(panels int) {
	t.begin(fmt.Sprint("softmax", panels*panelWidth), "func(x []float32, stride, rows int, scale float32)")
	width := panels * panelWidth / t.lanes
	step := stride("stride")
	eachRow := func(label string, body func(row Mem)) {
		x := base("x")
		repeat(label, integer("rows"), 1, func() {
			body(Mem{Base: x})
			ADDQ(step, x)
		})
	}
	highest := t.load(Mem{Base: base("x")}, width)
	eachRow("highest", func(row Mem) {
		for i, v := range highest {
			VMAXPS(row.Offset(i*t.size()), v, v)
		}
	})
	scale := t.broadcast("scale")
	VMULPS(t.constant(math.Log2E), scale, scale)
	for _, v := range highest {
		VMULPS(scale, v, v)
	}
	exp2, floor, sums := t.exp2(), t.constant(lowestExponent), t.zeros(width)
	eachRow("exponentials", func(row Mem) {
		xs := t.load(row, width)
		for i, x := range xs {
			VFMSUB213PS(highest[i], scale, x)
			VMAXPS(floor, x, x)
		}
		ys := exp2(xs)
		for i, y := range ys {
			VADDPS(y, sums[i], sums[i])
		}
		t.store(ys, row)
	})
	one := t.vector()
	VMOVUPS(t.constant(1), one)
	for _, sum := range sums {
		VDIVPS(sum, one, sum)
	}
	eachRow("shares", func(row Mem) {
		xs := t.load(row, width)
		for i, x := range xs {
			VMULPS(sums[i], x, x)
		}
		t.store(xs, row)
	})
	end()
}

func (t *target) addNorm() {
	t.begin("addNorm", "func(x, y, gain, bias []float32, epsilon float32)")
	x, y, n := base("x"), base("y"), length("x")
	count := t.zeros(1)[0]
	VCVTSI2SSQ(n, count.AsX(), count.AsX())
	VBROADCASTSS(count.AsX(), count)
	sums := t.zeros(unroll)
	t.pass("sum", n, func(at func(reg.Register) Mem) {
		xs := t.load(at(x), unroll)
		for i, v := range xs {
			VADDPS(at(y).Offset(i*t.size()), v, v)
			VADDPS(v, sums[i], sums[i])
		}
		t.store(xs, at(x))
	})
	mean := t.fold(sums, VADDPS)
	VDIVPS(count, mean, mean)
	squares := t.zeros(unroll)
	t.pass("squares", n, func(at func(reg.Register) Mem) {
		for i, v := range t.load(at(x), unroll) {
			VSUBPS(mean, v, v)
			VFMADD231PS(v, v, squares[i])
		}
	})
	scale, one := t.fold(squares, VADDPS), t.vector()
	VDIVPS(count, scale, scale)
	VADDPS(t.broadcast("epsilon"), scale, scale)
	VSQRTPS(scale, scale)
	VMOVUPS(t.constant(1), one)
	VDIVPS(scale, one, scale)
	gain, bias := base("gain"), base("bias")
	t.pass("standardise", n, func(at func(reg.Register) Mem) {
		ys := t.load(at(bias), unroll)
		for i, v := range t.load(at(x), unroll) {
			VSUBPS(mean, v, v)
			VMULPS(scale, v, v)
			VFMADD231PS(at(gain).Offset(i*t.size()), v, ys[i])
		}
		t.store(ys, at(x))
	})
	end()
}
