#include "go_asm.h"
#include "textflag.h"

// This shuffle turns a sketch into the low bytes of its six tags, two zeros, their high bytes and two zeros.
DATA tagBytes<>+0(SB)/8, $0x80800e0c0a080200
DATA tagBytes<>+8(SB)/8, $0x80800f0d0b090301
GLOBL tagBytes<>(SB), RODATA|NOPTR, $16

// These turn the weights into the weight of each set of the classes 0 to 3, and of 4 to 6.
// The third marks the sets that have class 7.
DATA heaviest<>+0(SB)/8, $0x0202020201010080
DATA heaviest<>+8(SB)/8, $0x0303030303030303
DATA heaviest<>+16(SB)/8, $0x0606060605050480
DATA heaviest<>+24(SB)/8, $0x0606060605050480
DATA heaviest<>+32(SB)/8, $0
DATA heaviest<>+40(SB)/8, $-1
GLOBL heaviest<>(SB), RODATA|NOPTR, $48

// The sums come with the even sketches first. This permutation puts them in order.
DATA inOrder<>+0(SB)/8, $0x0703060205010400
GLOBL inOrder<>(SB), RODATA|NOPTR, $8

#define VECTOR(name, value) \
	DATA  name+0(SB)/8, value;  \
	DATA  name+8(SB)/8, value;  \
	DATA  name+16(SB)/8, value; \
	DATA  name+24(SB)/8, value; \
	GLOBL name(SB), RODATA|NOPTR, $32

VECTOR(nibbleMask<>, $0x0f0f0f0f0f0f0f0f)
VECTOR(levelMask<>, $0x1f1f1f1f1f1f1f1f)
VECTOR(tagOnes<>, $0x0000010101010101)
VECTOR(wordOnes<>, $0x0001000100010001)
VECTOR(rowMask<>, $0x003fffff003fffff)
VECTOR(maxBound<>, $0x000000ff000000ff)
VECTOR(rounding<>, $0x0000001f0000001f)

// TAGS sums weight × (level + 1) over the tags of the four sketches at an offset. Each gets two lanes of sums.
#define TAGS(offset, sums) \
	VMOVDQU     offset(SI), Y0;      \
	VMOVDQU     offset+32(SI), Y1;   \
	VPSHUFB     Y15, Y0, Y0;         \
	VPSHUFB     Y15, Y1, Y1;         \
	VPUNPCKLQDQ Y1, Y0, Y2;          \ // low bytes
	VPUNPCKHQDQ Y1, Y0, Y0;          \ // high bytes
	VPSRLW      $4, Y0, Y1;          \
	VPSRLW      $4, Y2, Y3;          \
	VPAND       Y14, Y1, Y1;         \
	VPAND       Y14, Y3, Y3;         \
	VPSHUFB     Y0, Y13, Y0;         \
	VPSHUFB     Y1, Y12, Y1;         \
	VPSHUFB     Y3, Y11, Y3;         \
	VPAND       Y1, Y0, Y0;          \
	VPAND       Y3, Y0, Y0;          \ // classes
	VPSRLW      $4, Y0, Y1;          \
	VPAND       Y14, Y0, Y0;         \
	VPAND       Y14, Y1, Y1;         \
	VPSHUFB     Y0, Y10, Y0;         \
	VPSHUFB     Y1, Y9, Y1;          \
	VPMAXUB     Y1, Y0, Y0;          \ // weights
	VPAND       levelMask<>(SB), Y2, Y2; \
	VPADDB      tagOnes<>(SB), Y2, Y2; \ // levels + 1
	VPMADDUBSW  Y2, Y0, Y0;          \
	VPMADDWD    wordOnes<>(SB), Y0, sums

// func filterAVX2(f *shuffleFilter, list []sketch, own, later, cutoff uint32) uint64
TEXT ·filterAVX2(SB), NOSPLIT, $0-56
	MOVQ           f+0(FP), DX
	VBROADCASTI128 tagBytes<>(SB), Y15
	VMOVDQU        nibbleMask<>(SB), Y14
	VBROADCASTI128 shuffleFilter_classes+0(DX), Y13
	VBROADCASTI128 shuffleFilter_classes+16(DX), Y12
	VBROADCASTI128 shuffleFilter_classes+32(DX), Y11

	// Y10 and Y9 give the weight of the lower and the upper four bits of a set of classes.
	VMOVDQU      shuffleFilter_weights(DX), X0
	VPSHUFB      heaviest<>+0(SB), X0, X10
	VPSHUFB      heaviest<>+16(SB), X0, X9
	MOVL         later+36(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, X0
	VPAND        heaviest<>+32(SB), X0, X0
	VPMAXUB      X0, X9, X9
	VINSERTI128  $1, X10, Y10, Y10
	VINSERTI128  $1, X9, Y9, Y9

	VBROADCASTSS own+32(FP), Y8
	VBROADCASTSS cutoff+40(FP), Y7
	VPMOVZXBD    inOrder<>(SB), Y6
	MOVQ         list_base+8(FP), SI
	XORL         CX, CX                // the position in the list
	XORL         BX, BX                // the mask of those below the cutoff

eight:
	PREFETCHT0 768(SI)
	PREFETCHT0 832(SI)
	TAGS(0, Y4)
	TAGS(64, Y5)
	VSHUFPS    $0x88, Y5, Y4, Y0
	VSHUFPS    $0xdd, Y5, Y4, Y4
	VPADDD     Y0, Y4, Y4

	// Y5 gets the upper half of each head: the row, the norm and the level.
	VMOVDQU 0(SI), Y0
	VMOVDQU 64(SI), Y1
	VSHUFPS $0x55, 32(SI), Y0, Y0
	VSHUFPS $0x55, 96(SI), Y1, Y1
	VSHUFPS $0x88, Y1, Y0, Y5

	// The bound is (tags + own × (level + 1)) / levels, rounded up.
	VPSRLD   $(const_valueShift-32), Y5, Y0
	VPMADDWD Y8, Y0, Y0
	VPADDD   Y8, Y0, Y0
	VPADDD   rounding<>(SB), Y0, Y0
	VPADDD   Y0, Y4, Y4
	VPSRLD   $const_levelBits, Y4, Y4
	VPMINUD  maxBound<>(SB), Y4, Y4

	VPSLLD    $const_boundShift, Y4, Y4
	VPAND     rowMask<>(SB), Y5, Y5
	VPOR      Y5, Y4, Y4
	VPERMD    Y4, Y6, Y4
	VMOVDQU   Y4, shuffleFilter_candidates(DX)(CX*4)
	VPSRLD    $const_boundShift, Y4, Y4
	VPCMPGTD  Y4, Y7, Y0
	VMOVMSKPS Y0, AX
	SHLQ      CX, AX
	ORQ       AX, BX

	ADDQ $128, SI
	ADDQ $const_filterWidth, CX
	CMPQ CX, list_len+16(FP)
	JLT  eight

	NOTQ BX
	MOVQ BX, ret+48(FP)
	VZEROUPPER
	RET
