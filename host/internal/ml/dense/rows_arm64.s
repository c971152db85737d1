#include "textflag.h"
#include "neon_arm64.h"

// CONSTANT puts a number into every lane of a register, by way of its name as a scalar.
#define CONSTANT(value, scalar, lane, vector) FMOVS $value, scalar; VDUP lane, vector

// The polynomials are those of generate/activations.go, with the lowest power first.
DATA exp2Fraction<>+0(SB)/4, $(0.999999261)
DATA exp2Fraction<>+4(SB)/4, $(0.693121806)
DATA exp2Fraction<>+8(SB)/4, $(0.240247452)
DATA exp2Fraction<>+12(SB)/4, $(0.0559179362)
DATA exp2Fraction<>+16(SB)/4, $(0.00957011663)
GLOBL exp2Fraction<>(SB), RODATA|NOPTR, $20

DATA log2Tail<>+0(SB)/4, $(-1.00013088)
DATA log2Tail<>+4(SB)/4, $(-1.15005069)
DATA log2Tail<>+8(SB)/4, $(-0.461764049)
DATA log2Tail<>+12(SB)/4, $(-0.0500763821)
DATA log2Tail<>+16(SB)/4, $(0.00634023373)
DATA log2Tail<>+20(SB)/4, $(-0.000361281897)
GLOBL log2Tail<>(SB), RODATA|NOPTR, $24

// HORNER sets d to term + sum·x.
#define HORNER(d, term, sum, x) MOV4(d, term); FMLA4(d, sum, x)

#define LOAD_EXP2 \
	MOVD    $exp2Fraction<>(SB), R9 \
	VLD4R.P 16(R9), RUN24           \
	VLD1R   (R9), [V28.S4]

// EXP2 sets d to 2^x, and overwrites x and V29 to V31. The integer part of x is
// added to the exponent of 2^fraction.
#define EXP2(d, x) \
	FCVTNS4(29, x)        \
	SCVTF4(30, 29)        \
	FSUB4(x, x, 30)       \
	SHL4(29, 29, 23)      \
	HORNER(30, 27, 28, x) \
	HORNER(31, 26, 30, x) \
	HORNER(30, 25, 31, x) \
	HORNER(31, 24, 30, x) \
	ADD4(d, 31, 29)

TEXT ·softmaxNEON(SB), NOSPLIT, $0-44
	MOVD x_base+0(FP), R0
	MOVD stride+24(FP), R1
	LSL  $2, R1
	MOVD rows+32(FP), R2
	VLD1 (R0), RUN4
	MOVD R0, R3
	MOVD R2, R4

highest:
	VLD1.P (R3)(R1), RUN0
	PAIRS(FMAX4, 4, 4, 0)
	SUBS   $1, R4
	BGT    highest

	FMOVS scale+40(FP), F12
	FMOVS $(1.44269504), F13
	FMULS F13, F12
	VDUP  V12.S[0], V12.S4
	CONSTANT((-60.0), F13, V13.S[0], V13.S4)
	LOAD_EXP2
	ZERO(8)
	MOVD  R0, R3
	MOVD  R2, R4

exponentials:
	VLD1   (R3), RUN0
	PAIRS(FSUB4, 0, 0, 4)
	WITH(FMUL4, 0, 0, 12)
	WITH(FMAX4, 0, 0, 13)
	EACH(EXP2, 0, 0)
	PAIRS(FADD4, 8, 8, 0)
	VST1.P RUN0, (R3)(R1)
	SUBS   $1, R4
	BGT    exponentials

	CONSTANT((1.0), F12, V12.S[0], V12.S4)
	FDIV4(8, 12, 8)
	FDIV4(9, 12, 9)
	FDIV4(10, 12, 10)
	FDIV4(11, 12, 11)

shares:
	VLD1   (R0), RUN0
	PAIRS(FMUL4, 0, 0, 8)
	VST1.P RUN0, (R0)(R1)
	SUBS   $1, R2
	BGT    shares
	RET

// LOG2_TAIL sets d to log₂ Φ(-a), and overwrites V31.
#define LOG2_TAIL(d, a) \
	HORNER(d, 20, 21, a) \
	HORNER(31, 19, d, a) \
	HORNER(d, 18, 31, a) \
	HORNER(31, 17, d, a) \
	HORNER(d, 16, 31, a)

// x·Φ(x) is max(x, 0) - |x|·Φ(-|x|).
TEXT ·geluNEON(SB), NOSPLIT, $0-24
	MOVD    x_base+0(FP), R0
	MOVD    x_len+8(FP), R1
	LOAD_EXP2
	MOVD    $log2Tail<>(SB), R9
	VLD4R.P 16(R9), RUN16
	VLD2R   (R9), [V20.S4, V21.S4]
	CONSTANT((6.0), F22, V22.S[0], V22.S4)
	EOR4(23, 23, 23)

values:
	VLD1   (R0), RUN0
	EACH(FABS4, 4, 0)
	WITH(FMIN4, 4, 4, 22)
	EACH(LOG2_TAIL, 8, 4)
	EACH(EXP2, 8, 8)
	WITH(FMAX4, 0, 0, 23)
	PAIRS(FMLS4, 0, 4, 8)
	VST1.P RUN0, 64(R0)
	SUBS   $16, R1
	BGT    values
	RET

// MEAN leaves the sum of a run, divided by V20, in every lane of its first register.
#define MEAN(d) FOLD(FADD4, d); FADDP4(d, d, d); FADDP4(d, d, d); FDIV4(d, d, 20)

TEXT ·addNormNEON(SB), NOSPLIT, $0-100
	MOVD x_base+0(FP), R0
	MOVD x_len+8(FP), R1
	MOVD y_base+24(FP), R2
	VDUP R1, V20.S4
	SCVTF4(20, 20)
	ZERO(8)
	MOVD R0, R3
	MOVD R1, R4

sum:
	VLD1   (R3), RUN0
	VLD1.P 64(R2), RUN4
	PAIRS(FADD4, 0, 0, 4)
	PAIRS(FADD4, 8, 8, 0)
	VST1.P RUN0, 64(R3)
	SUBS   $16, R4
	BGT    sum

	MEAN(8)
	ZERO(12)
	MOVD R0, R3
	MOVD R1, R4

squares:
	VLD1.P 64(R3), RUN0
	WITH(FSUB4, 0, 0, 8)
	PAIRS(FMLA4, 12, 0, 0)
	SUBS   $16, R4
	BGT    squares

	MEAN(12)
	FMOVS epsilon+96(FP), F13
	VDUP  V13.S[0], V13.S4
	FADD4(12, 12, 13)
	FSQRT4(12, 12)
	CONSTANT((1.0), F13, V13.S[0], V13.S4)
	FDIV4(12, 13, 12)
	MOVD  gain_base+48(FP), R2
	MOVD  bias_base+72(FP), R3

standardise:
	VLD1   (R0), RUN0
	VLD1.P 64(R2), RUN4
	VLD1.P 64(R3), RUN16
	WITH(FSUB4, 0, 0, 8)
	WITH(FMUL4, 0, 0, 12)
	PAIRS(FMLA4, 16, 0, 4)
	VST1.P RUN16, 64(R0)
	SUBS   $16, R1
	BGT    standardise
	RET

TEXT ·smoothNEON(SB), NOSPLIT, $0-104
	MOVD dst_base+0(FP), R0
	MOVD x_base+24(FP), R1
	MOVD x_len+32(FP), R2
	MOVD scale_base+48(FP), R3
	MOVD shift_base+72(FP), R4
	ZERO(12)
	ZERO(16)

values:
	VLD1.P 64(R1), RUN0
	VLD1.P 64(R3), RUN4
	VLD1.P 64(R4), RUN8
	PAIRS(FMLA4, 8, 0, 4)
	PAIRS(FMIN4, 12, 12, 8)
	PAIRS(FMAX4, 16, 16, 8)
	VST1.P RUN8, 64(R0)
	SUBS   $16, R2
	BGT    values

	FOLD(FMIN4, 12)
	FMINV4(12, 12)
	FOLD(FMAX4, 16)
	FMAXV4(16, 16)
	FMOVS F12, lowest+96(FP)
	FMOVS F16, highest+100(FP)
	RET

// TO_BYTES rounds a run to signed bytes in its first register.
#define TO_BYTES(d) EACH(FCVTNS4, d, d); NARROW32(d, d, d+1); NARROW32(d+2, d+2, d+3); NARROW16(d, d, d+2)

TEXT ·roundNEON(SB), NOSPLIT, $0-56
	MOVD  dst_base+0(FP), R0
	MOVD  x_base+24(FP), R1
	MOVD  x_len+32(FP), R2
	FMOVS scale+48(FP), F4
	VDUP  V4.S[0], V4.S4
	FMOVS shift+52(FP), F5
	VDUP  V5.S[0], V5.S4

values:
	VLD1.P 64(R1), RUN0
	WITH(FMUL4, 0, 0, 4)
	WITH(FADD4, 0, 0, 5)
	TO_BYTES(0)
	VST1.P [V0.B16], 16(R0)
	SUBS   $16, R2
	BGT    values
	RET

TEXT ·compressNEON(SB), NOSPLIT, $0-48
	MOVD  dst_base+0(FP), R0
	MOVD  x_base+24(FP), R1
	MOVD  x_len+32(FP), R2
	FMOVS $(1e-20), F16
	FMOVS $(0.007874015748), F17 // 1/127
	FMOVS $(1.0), F18
	MOVD  $0xffff, R4

blocks:
	VLD1.P 64(R1), RUN0
	VLD1.P 64(R1), RUN4
	EACH(FABS4, 8, 0)
	EACH(FABS4, 12, 4)
	PAIRS(FMAX4, 8, 8, 12)
	FOLD(FMAX4, 8)
	FMAXV4(8, 8)
	FMAXS  F16, F8
	FMULS  F17, F8
	FMOVS  F8, R3
	ADDW   R4, R3
	LSRW   $16, R3, R5
	LSLW   $16, R5, R3
	FMOVS  R3, F8
	FDIVS  F8, F18, F8
	VDUP   V8.S[0], V8.S4
	WITH(FMUL4, 0, 0, 8)
	WITH(FMUL4, 4, 4, 8)
	TO_BYTES(0)
	TO_BYTES(4)
	VST1.P [V0.B16], 16(R0)
	VST1.P [V4.B16], 16(R0)
	MOVH.P R5, 2(R0)
	SUBS   $32, R2
	BGT    blocks
	RET

// FROM_BYTES sets a run to the signed bytes of n, times V10.
#define FROM_BYTES(d, n) WIDEN8(12, 13, n); WIDEN16(d, d+1, 12); WIDEN16(d+2, d+3, 13); EACH(SCVTF4, d, d); WITH(FMUL4, d, d, 10)

TEXT ·expandNEON(SB), NOSPLIT, $0-48
	MOVD dst_base+0(FP), R0
	MOVD dst_len+8(FP), R1
	MOVD blocks_base+24(FP), R2

blocks:
	VLD1.P  32(R2), [V8.B16, V9.B16]
	MOVHU.P 2(R2), R3
	LSLW    $16, R3
	VDUP    R3, V10.S4
	FROM_BYTES(0, 8)
	FROM_BYTES(4, 9)
	VST1.P  RUN0, 64(R0)
	VST1.P  RUN4, 64(R0)
	SUBS    $32, R1
	BGT     blocks
	RET
