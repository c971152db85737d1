// Vector instructions by register number, with the destination first as in Arm's
// manual. Go's assembler lacks most of them, and numbers let a macro work on a
// run of registers. All have four lanes of 32 bits, unless they say otherwise.

#define ENCODE(code, d, n, m) WORD $((code) | (m)<<16 | (n)<<5 | (d))

#define FADD4(d, n, m) ENCODE(0x4e20d400, d, n, m)
#define FSUB4(d, n, m) ENCODE(0x4ea0d400, d, n, m)
#define FMUL4(d, n, m) ENCODE(0x6e20dc00, d, n, m)
#define FDIV4(d, n, m) ENCODE(0x6e20fc00, d, n, m)
#define FMAX4(d, n, m) ENCODE(0x4e20f400, d, n, m)
#define FMIN4(d, n, m) ENCODE(0x4ea0f400, d, n, m)
#define FMLA4(d, n, m) ENCODE(0x4e20cc00, d, n, m)
#define FMLS4(d, n, m) ENCODE(0x4ea0cc00, d, n, m)
#define FADDP4(d, n, m) ENCODE(0x6e20d400, d, n, m)
#define SDOT4(d, n, m) ENCODE(0x4e809400, d, n, m)
#define ADD4(d, n, m) ENCODE(0x4ea08400, d, n, m)
#define EOR4(d, n, m) ENCODE(0x6e201c00, d, n, m)
#define MOV4(d, n) ENCODE(0x4ea01c00, d, n, n)
#define FABS4(d, n) ENCODE(0x4ea0f800, d, n, 0)
#define FSQRT4(d, n) ENCODE(0x6ea1f800, d, n, 0)
#define SCVTF4(d, n) ENCODE(0x4e21d800, d, n, 0)
#define FCVTNS4(d, n) ENCODE(0x4e21a800, d, n, 0)
#define FMAXV4(d, n) ENCODE(0x6e30f800, d, n, 0)
#define FMINV4(d, n) ENCODE(0x6eb0f800, d, n, 0)
#define SHL4(d, n, bits) ENCODE(0x4f205400, d, n, bits)

// SQXTN and SQXTN2: two registers become one with lanes of half the size.
#define NARROW32(d, low, high) ENCODE(0x0e614800, d, low, 0); ENCODE(0x4e614800, d, high, 0)
#define NARROW16(d, low, high) ENCODE(0x0e214800, d, low, 0); ENCODE(0x4e214800, d, high, 0)

// SXTL and SXTL2: one register becomes two with lanes of twice the size.
#define WIDEN8(low, high, n) ENCODE(0x0f08a400, low, n, 0); ENCODE(0x4f08a400, high, n, 0)
#define WIDEN16(low, high, n) ENCODE(0x0f10a400, low, n, 0); ENCODE(0x4f10a400, high, n, 0)

// Each of these works on runs of four registers. In WITH, m is one register.
#define EACH(op, d, n) op(d, n); op(d+1, n+1); op(d+2, n+2); op(d+3, n+3)
#define PAIRS(op, d, n, m) op(d, n, m); op(d+1, n+1, m+1); op(d+2, n+2, m+2); op(d+3, n+3, m+3)
#define WITH(op, d, n, m) op(d, n, m); op(d+1, n+1, m); op(d+2, n+2, m); op(d+3, n+3, m)
#define ZERO(d) PAIRS(EOR4, d, d, d)

// FOLD combines a run into its first register.
#define FOLD(op, d) op(d, d, d+1); op(d+2, d+2, d+3); op(d, d, d+2)

// The runs, as loads and stores name them.
#define RUN0 [V0.S4, V1.S4, V2.S4, V3.S4]
#define RUN4 [V4.S4, V5.S4, V6.S4, V7.S4]
#define RUN8 [V8.S4, V9.S4, V10.S4, V11.S4]
#define RUN12 [V12.S4, V13.S4, V14.S4, V15.S4]
#define RUN16 [V16.S4, V17.S4, V18.S4, V19.S4]
#define RUN20 [V20.S4, V21.S4, V22.S4, V23.S4]
#define RUN24 [V24.S4, V25.S4, V26.S4, V27.S4]
#define RUN28 [V28.S4, V29.S4, V30.S4, V31.S4]
