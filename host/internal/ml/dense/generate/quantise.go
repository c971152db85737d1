package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"   //nolint:revive // avo is meant to read as assembly.
	. "github.com/mmcloughlin/avo/operand" //nolint:revive // avo is meant to read as assembly.
	"github.com/mmcloughlin/avo/reg"
)

func (t *target) smooth() {
	t.begin("smooth", "func(dst, x, scale, shift []float32) (lowest, highest float32)")
	dst, x, scale, shift := base("dst"), base("x"), base("scale"), base("shift")
	lowest, highest := t.zeros(unroll), t.zeros(unroll)
	t.pass("values", length("x"), func(at func(reg.Register) Mem) {
		ys := t.load(at(shift), unroll)
		for i, v := range t.load(at(x), unroll) {
			VFMADD231PS(at(scale).Offset(i*t.size()), v, ys[i])
			VMINPS(ys[i], lowest[i], lowest[i])
			VMAXPS(ys[i], highest[i], highest[i])
		}
		t.store(ys, at(dst))
	})
	VMOVSS(t.fold(lowest, VMINPS).AsX(), result("lowest"))
	VMOVSS(t.fold(highest, VMAXPS).AsX(), result("highest"))
	end()
}

func result(name string) Mem {
	place, err := Return(name).Resolve()
	if err != nil {
		panic(err)
	}
	return place.Addr
}

// packer returns a function that emits the rounding of four registers to one of
// bytes. Packing works within each 128 bits, so a permutation restores the order.
func (t *target) packer(name string, toBytes func(...Op)) func(xs []reg.VecVirtual) reg.VecVirtual {
	table := GLOBL(name+"Order"+t.name, RODATA|NOPTR)
	quarter := t.lanes / 4
	for i := range t.lanes {
		DATA(i*floatSize, U32(i%quarter*4+i/quarter))
	}
	order := t.load(table, 1)[0]
	return func(xs []reg.VecVirtual) reg.VecVirtual {
		for _, x := range xs {
			VCVTPS2DQ(x, x)
		}
		VPACKSSDW(xs[1], xs[0], xs[0])
		VPACKSSDW(xs[3], xs[2], xs[2])
		toBytes(xs[2], xs[0], xs[0])
		VPERMD(xs[0], order, xs[0])
		return xs[0]
	}
}

func (t *target) round() {
	t.begin("round", "func(dst []byte, x []float32, scale, shift float32)")
	dst, x := base("dst"), base("x")
	scale, shift, pack := t.broadcast("scale"), t.broadcast("shift"), t.packer("round", VPACKUSWB)
	t.pass("values", length("x"), func(at func(reg.Register) Mem) {
		xs := t.load(at(x), unroll)
		for _, v := range xs {
			VFMADD213PS(shift, scale, v)
		}
		VMOVUPS(pack(xs), Mem{Base: dst})
		ADDQ(U8(t.size()), dst)
	})
	end()
}

// compress takes one block in each turn, which is four registers of AVX2.
func (t *target) compress() {
	const smallestRange = 1e-20
	t.begin("compress", "func(dst []byte, x []float32)")
	dst, x := base("dst"), base("x")
	pack, one := t.packer("compress", VPACKSSWB), t.vector()
	VMOVUPS(t.constant(1), one)
	t.pass("blocks", length("x"), func(at func(reg.Register) Mem) {
		xs, sizes := t.load(at(x), unroll), t.vectors(unroll)
		for i, v := range xs {
			VANDPS(t.bits(math.MaxInt32), v, sizes[i])
		}
		scale := t.fold(sizes, VMAXPS)
		VMAXPS(t.constant(smallestRange), scale, scale)
		VMULPS(t.constant(1.0/127), scale, scale)
		VPADDD(t.bits(0xffff), scale, scale)
		VANDPS(t.bits(0xffff0000), scale, scale)
		VPEXTRW(U8(1), scale.AsX(), Mem{Base: dst, Disp: blockLength})
		VDIVPS(scale, one, scale)
		for _, v := range xs {
			VMULPS(scale, v, v)
		}
		VMOVUPS(pack(xs), Mem{Base: dst})
		ADDQ(U8(blockBytes), dst)
	})
	end()
}

func (t *target) expand() {
	t.begin("expand", "func(dst []float32, blocks []byte)")
	dst, blocks := base("dst"), base("blocks")
	t.pass("blocks", length("dst"), func(at func(reg.Register) Mem) {
		scale, xs := t.vector(), t.vectors(unroll)
		VPBROADCASTW(Mem{Base: blocks, Disp: blockLength}, scale)
		VPSLLD(U8(16), scale, scale)
		for i, v := range xs {
			VPMOVSXBD(Mem{Base: blocks, Disp: i * t.lanes}, v)
			VCVTDQ2PS(v, v)
			VMULPS(scale, v, v)
		}
		t.store(xs, at(dst))
		ADDQ(U8(blockBytes), blocks)
	})
	end()
}
