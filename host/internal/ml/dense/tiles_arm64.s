#include "textflag.h"
#include "neon_arm64.h"

// A tile's six rows of 16 sums are in V0 to V23.

#define ZERO_SUMS ZERO(0); ZERO(4); ZERO(8); ZERO(12); ZERO(16); ZERO(20)

// NEXT_ROW sets to the address of row i of the left operand, given that of the row
// before, the stride in R7 and the rows in R0. Rows beyond the last repeat it, so
// that nothing is read out of bounds.
#define NEXT_ROW(i, from, to) \
	ADD  R7, from, to \
	CMP  $i, R0       \
	CSEL GT, to, from, to

#define FIND_ROWS NEXT_ROW(1, R1, R2); NEXT_ROW(2, R2, R3); NEXT_ROW(3, R3, R4); NEXT_ROW(4, R4, R5); NEXT_ROW(5, R5, R6)

// COUNT_ROW leaves the kernel when R0 rows are stored.
#define COUNT_ROW \
	SUB $1, R0 \
	CBZ R0, done

// STORE_ROWS writes the sums to R1, with the stride in R2.
#define STORE_ROWS \
	VST1.P RUN0, (R1)(R2); COUNT_ROW \
	VST1.P RUN4, (R1)(R2); COUNT_ROW \
	VST1.P RUN8, (R1)(R2); COUNT_ROW \
	VST1.P RUN12, (R1)(R2); COUNT_ROW \
	VST1.P RUN16, (R1)(R2); COUNT_ROW \
	VST1.P RUN20, (R1)(R2)

// ADD_ROW adds the next row at R3 to a run of sums. Like NEXT_ROW, it stays at the last row.
#define ADD_ROW(i, sums) \
	VLD1 (R3), RUN24             \
	PAIRS(FADD4, sums, sums, 24) \
	NEXT_ROW(i, R3, R4)          \
	MOVD R4, R3

TEXT ·floatTileNEON(SB), NOSPLIT, $0-121
	MOVD rows+104(FP), R0
	MOVD a_base+32(FP), R1
	MOVD aRow+56(FP), R7
	LSL  $2, R7
	FIND_ROWS
	MOVD aStep+64(FP), R7
	LSL  $2, R7
	MOVD b_base+72(FP), R8
	MOVD bStride+96(FP), R9
	LSL  $2, R9
	MOVD depth+112(FP), R10
	ZERO_SUMS

step:
	VLD1.P  (R8)(R9), RUN24
	VLD1R.P (R1)(R7), [V28.S4]
	WITH(FMLA4, 0, 24, 28)
	VLD1R.P (R2)(R7), [V29.S4]
	WITH(FMLA4, 4, 24, 29)
	VLD1R.P (R3)(R7), [V30.S4]
	WITH(FMLA4, 8, 24, 30)
	VLD1R.P (R4)(R7), [V31.S4]
	WITH(FMLA4, 12, 24, 31)
	VLD1R.P (R5)(R7), [V28.S4]
	WITH(FMLA4, 16, 24, 28)
	VLD1R.P (R6)(R7), [V29.S4]
	WITH(FMLA4, 20, 24, 29)
	SUBS    $1, R10
	BGT     step

	MOVD  c_base+0(FP), R1
	MOVD  cStride+24(FP), R2
	LSL   $2, R2
	MOVBU add+120(FP), R3
	CBZ   R3, store
	MOVD  R1, R3
	MOVD  R2, R7
	ADD_ROW(1, 0)
	ADD_ROW(2, 4)
	ADD_ROW(3, 8)
	ADD_ROW(4, 12)
	ADD_ROW(5, 16)
	ADD_ROW(6, 20)

store:
	STORE_ROWS

done:
	RET

// ROW_TERMS applies the next scale and offset at R3, given the sums of weights in V24 to V27.
#define ROW_TERMS(sums) \
	VLD2R.P 8(R3), [V28.S4, V29.S4] \
	EACH(SCVTF4, sums, sums)        \
	WITH(FMUL4, sums, sums, 28)     \
	WITH(FMLA4, sums, 24, 29)

// COLUMN_TERMS applies the scales in V24 to V27 and the biases in V28 to V31.
#define COLUMN_TERMS(sums) PAIRS(FMUL4, sums, sums, 24); PAIRS(FADD4, sums, sums, 28)

TEXT ·int8TileNEON(SB), NOSPLIT, $0-184
	MOVD rows+136(FP), R0
	MOVD a_base+32(FP), R1
	MOVD aStride+56(FP), R7
	FIND_ROWS
	MOVD weights_base+64(FP), R8
	MOVD depth+144(FP), R10
	MOVD ahead_base+152(FP), R11
	MOVD aheadStep+176(FP), R12
	ZERO_SUMS

step:
	VLD1.P  64(R8), RUN24
	PRFM    (R11), PLDL2KEEP
	ADD     R12, R11
	VLD1R.P 4(R1), [V28.S4]
	WITH(SDOT4, 0, 24, 28)
	VLD1R.P 4(R2), [V29.S4]
	WITH(SDOT4, 4, 24, 29)
	VLD1R.P 4(R3), [V30.S4]
	WITH(SDOT4, 8, 24, 30)
	VLD1R.P 4(R4), [V31.S4]
	WITH(SDOT4, 12, 24, 31)
	VLD1R.P 4(R5), [V28.S4]
	WITH(SDOT4, 16, 24, 28)
	VLD1R.P 4(R6), [V29.S4]
	WITH(SDOT4, 20, 24, 29)
	SUBS    $4, R10
	BGT     step

	MOVD rowTerms_base+88(FP), R3
	MOVD colTerms_base+112(FP), R4
	ADD  $64, R4, R5
	VLD1.P 64(R5), RUN24
	ROW_TERMS(0)
	ROW_TERMS(4)
	ROW_TERMS(8)
	ROW_TERMS(12)
	ROW_TERMS(16)
	ROW_TERMS(20)
	VLD1 (R4), RUN24
	VLD1 (R5), RUN28
	COLUMN_TERMS(0)
	COLUMN_TERMS(4)
	COLUMN_TERMS(8)
	COLUMN_TERMS(12)
	COLUMN_TERMS(16)
	COLUMN_TERMS(20)
	MOVD c_base+0(FP), R1
	MOVD cStride+24(FP), R2
	LSL  $2, R2
	STORE_ROWS

done:
	RET

// TRANSPOSE_SQUARE reads four values from each of the next four rows at R5, and
// writes them as four values in each of the four rows at R6.
#define TRANSPOSE_SQUARE \
	VLD1.P (R5)(R3), [V0.S4] \
	VLD1.P (R5)(R3), [V1.S4] \
	VLD1.P (R5)(R3), [V2.S4] \
	VLD1.P (R5)(R3), [V3.S4] \
	VZIP1  V2.S4, V0.S4, V4.S4 \
	VZIP2  V2.S4, V0.S4, V5.S4 \
	VZIP1  V3.S4, V1.S4, V6.S4 \
	VZIP2  V3.S4, V1.S4, V7.S4 \
	VZIP1  V6.S4, V4.S4, V0.S4 \
	VZIP2  V6.S4, V4.S4, V1.S4 \
	VZIP1  V7.S4, V5.S4, V2.S4 \
	VZIP2  V7.S4, V5.S4, V3.S4 \
	VST1.P [V0.S4], (R6)(R1) \
	VST1.P [V1.S4], (R6)(R1) \
	VST1.P [V2.S4], (R6)(R1) \
	VST1.P [V3.S4], (R6)(R1)

TEXT ·transposeNEON(SB), NOSPLIT, $0-72
	MOVD dst_base+0(FP), R0
	MOVD dstStride+24(FP), R1
	LSL  $2, R1
	MOVD src_base+32(FP), R2
	MOVD srcStride+56(FP), R3
	LSL  $2, R3
	MOVD cols+64(FP), R4

columns:
	MOVD R2, R5
	MOVD R0, R6
	TRANSPOSE_SQUARE
	ADD  $16, R0, R6
	TRANSPOSE_SQUARE
	ADD  R1<<2, R0
	ADD  $16, R2
	SUBS $4, R4
	BGT  columns
	RET
