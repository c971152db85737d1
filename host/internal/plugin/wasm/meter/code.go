package meter

import "encoding/binary"

const (
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opEnd          = 0x0b
	opCall         = 0x10
	opCallIndirect = 0x11
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opI32Const     = 0x41
	opI32LessThan  = 0x48
	opI32Sub       = 0x6b
	opI32Shift     = 0x76 // unsigned, to the right
	opBulk         = 0xfc
	opVector       = 0xfd

	typeI32   = 0x7f
	typeEmpty = 0x40
)

const (
	// A tick stands for up to 2^codeShift bytes of code, or 2^bulkShift items of
	// a bulk operation.
	codeShift = 10
	bulkShift = 6
	// A function above this size also counts after each call. Otherwise it could
	// run for minutes while a deep recursion unwinds.
	longBody = 16 << 10
)

// body copies a function, and makes it count.
func (m *module) body() {
	code := m.take(m.takeNumber())
	rest, start := m.in, len(m.out)
	m.in = code
	m.out = append(m.out, make([]byte, binary.MaxVarintLen32)...) // for the new size

	var locals uint64
	m.each(func() {
		locals += uint64(m.number())
		m.valueType()
	})
	m.locals += locals
	within("locals in a function", locals, MaxLocals)
	within("locals", m.locals, MaxAllLocals)

	cost := 1 + uint32(len(code))>>codeShift
	m.tick(cost)
	for len(m.in) > 0 {
		if m.atBulk() {
			m.chargeLength()
			m.tick(1)
		}
		op := m.instruction()
		if op == opLoop || len(code) > longBody && (op == opCall || op == opCallIndirect) {
			m.tick(cost)
		}
	}

	m.in = rest
	size := len(m.out) - start - binary.MaxVarintLen32
	for i := range binary.MaxVarintLen32 {
		m.out[start+i] = byte(size>>(7*i)) | 0x80
	}
	m.out[start+binary.MaxVarintLen32-1] &^= 0x80
}

// tick writes: count -= cost; if count < 0 { count = host() }.
func (m *module) tick(cost uint32) {
	m.emit(opGlobalGet, m.globals)
	m.emit(opI32Const, cost)
	if last := len(m.out) - 1; m.out[last]&0x40 != 0 { // the bit that a signed number reads as its sign
		m.out = append(m.out[:last], m.out[last]|0x80, 0)
	}
	m.out = append(m.out, opI32Sub)
	m.emit(opGlobalSet, m.globals)
	m.emit(opGlobalGet, m.globals)
	m.out = append(m.out, opI32Const, 0, opI32LessThan, opIf, typeEmpty)
	m.emit(opCall, m.imports)
	m.emit(opGlobalSet, m.globals)
	m.out = append(m.out, opEnd)
}

// chargeLength writes: count -= n >> bulkShift, where n tops the stack and stays.
func (m *module) chargeLength() {
	count, kept := m.globals, m.globals+1
	m.emit(opGlobalSet, kept)
	m.emit(opGlobalGet, count)
	m.emit(opGlobalGet, kept)
	m.out = append(m.out, opI32Const, bulkShift, opI32Shift, opI32Sub)
	m.emit(opGlobalSet, count)
	m.emit(opGlobalGet, kept)
}

func (m *module) emit(op byte, operand uint32) { m.out = appendNumber(append(m.out, op), operand) }

// atBulk reports whether the next instruction initialises, copies or fills a
// stretch of a memory or a table.
func (m *module) atBulk() bool {
	if m.in[0] != opBulk {
		return false
	}
	op, _ := binary.Uvarint(m.in[1:])
	return op == 8 || op == 10 || op == 11 || op == 12 || op == 14 || op == 17
}

// instruction copies one instruction and returns its first byte. It refuses all
// that the runtime might cut into instructions differently, since a loop could
// hide there.
func (m *module) instruction() byte {
	op := m.byte()
	switch {
	case op >= 0x45 && op <= 0xc4, op <= 0x01, op == 0x05, op == opEnd, op == 0x0f, op == 0x1a, op == 0x1b, op == 0xd1:
	case op >= 0x20 && op <= 0x22, op == 0x0c, op == 0x0d, op == 0x25, op == 0x26: // locals, branches, tables
		m.number()
	case op == opI32Const:
		m.signed(binary.MaxVarintLen32)
	case op == 0x42: // i64.const
		m.signed(binary.MaxVarintLen64)
	case op >= 0x28 && op <= 0x3e: // loads and stores
		m.address()
	case op == opGlobalGet, op == opGlobalSet:
		if index := m.number(); index >= m.globals {
			refuse("it uses global %d, which it does not have", index)
		}
	case op == opBlock, op == opLoop, op == opIf:
		m.blockType()
	case op == opCall, op == 0xd2: // ref.func
		m.function()
	case op == opCallIndirect:
		m.number()
		m.number()
	case op == 0x0e: // br_table
		m.each(func() { m.number() })
		m.number()
	case op == 0x1c: // typed select
		if m.each(m.valueType) != 1 {
			refuse("it has a select of several types")
		}
	case op == 0x3f, op == 0x40: // memory.size, memory.grow
		m.zero()
	case op == 0x43: // f32.const
		m.bytes(4)
	case op == 0x44: // f64.const
		m.bytes(8)
	case op == 0xd0: // ref.null
		m.valueType()
	case op == opBulk:
		m.bulk()
	case op == opVector:
		m.vector()
	default:
		refuse("it uses instruction 0x%02x, which is not in WebAssembly 2.0", op)
	}
	return op
}

// blockType copies a block's type: none, a value type, or a type's index, which
// is a signed number that must not be negative.
func (m *module) blockType() {
	if len(m.in) > 0 && (m.in[0] == typeEmpty || isValueType(m.in[0])) {
		m.byte()
		return
	}
	m.signed(binary.MaxVarintLen32)
	if m.out[len(m.out)-1]&0x40 != 0 {
		refuse("it has a block whose type is not in WebAssembly 2.0")
	}
}

func (m *module) address() {
	if alignment := m.number(); alignment > 4 {
		refuse("it has a load or store with alignment 2^%d", alignment)
	}
	m.number()
}

// zero copies an index that WebAssembly 2.0 fixes at 0.
func (m *module) zero() {
	if m.number() != 0 {
		refuse("it uses a second memory, or is damaged")
	}
}

func (m *module) bulk() {
	switch op := m.number(); op {
	case 0, 1, 2, 3, 4, 5, 6, 7: // saturating conversions
	case 8: // memory.init
		m.number()
		m.zero()
	case 10: // memory.copy
		m.zero()
		m.zero()
	case 11: // memory.fill
		m.zero()
	case 12, 14: // table.init, table.copy
		m.number()
		m.number()
	case 9, 13, 15, 16, 17: // drops; table.grow, size and fill
		m.number()
	default:
		refuse("it uses instruction 0xfc %d, which is not in WebAssembly 2.0", op)
	}
}

func (m *module) vector() {
	switch op := m.number(); {
	case op <= 11, op == 92, op == 93: // loads and stores
		m.address()
	case op <= 13: // const, shuffle
		m.bytes(16)
	case op >= 21 && op <= 34: // a lane
		m.byte()
	case op >= 84 && op <= 91: // loads and stores of a lane
		m.address()
		m.byte()
	case op > 0xff:
		refuse("it uses instruction 0xfd %d, which is not in WebAssembly 2.0", op)
	}
}
