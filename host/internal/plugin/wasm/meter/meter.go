// Package meter adds fuel metering to a WebAssembly module: it rewrites the module
// so that it cannot run for long without calling the host.
//
// Go cannot interrupt compiled WebAssembly: an endless loop would hang even the
// garbage collector. The rewritten module counts down a new global at each
// function entry, loop header and bulk operation. When the count is spent, it
// calls the import Module.Function, which returns a new count or ends the call.
//
// The package also walks every list in the module before the runtime does, so that
// a few bytes cannot claim gigabytes of the host's memory.
package meter

import (
	"bytes"
	"errors"
	"slices"
)

// The import that a rewritten module calls. Its type is () → i32.
const (
	Module   = "postil"
	Function = "tick"
)

// Limits on a module. Each is far above what compilers write.
const (
	MaxTables       = 16
	MaxTableEntries = 1 << 20
	MaxArity        = 1000    // parameters, or results, of a function
	MaxLocals       = 50_000  // of a function
	MaxAllLocals    = 1 << 24 // of a module
)

const header = "\x00asm\x01\x00\x00\x00"

const (
	sectionCustom byte = iota
	sectionType
	sectionImport
	sectionFunction
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
)

// module is what the later sections need to know of the earlier ones. Each count
// is also the index of what the rewriting adds.
type module struct {
	reader
	types, imports, globals uint32
	locals                  uint64
}

// Instrument returns the rewritten module, without custom sections. It accepts
// WebAssembly 2.0 that imports only functions. It does not validate types: the
// runtime does.
func Instrument(binary []byte) (out []byte, err error) {
	if !bytes.HasPrefix(binary, []byte(header)) {
		return nil, errors.New("it is not a WebAssembly module")
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case fault:
			out, err = nil, r.error
		default:
			panic(r)
		}
	}()
	order := []byte{
		sectionType, sectionImport, sectionFunction, sectionTable, sectionMemory, sectionGlobal,
		sectionExport, sectionStart, sectionElement, sectionDataCount, sectionCode, sectionData,
	}
	sections := map[byte][]byte{sectionType: {0}, sectionImport: {0}, sectionGlobal: {0}}
	for file, allowed := (reader{in: binary[len(header):]}), order; len(file.in) > 0; {
		id := file.take(1)[0]
		content := file.take(file.takeNumber())
		if id == sectionCustom {
			continue
		}
		at := slices.Index(allowed, id)
		if at < 0 {
			refuse("section %d is out of order, or is not in WebAssembly 2.0", id)
		}
		sections[id], allowed = content, allowed[at+1:]
	}
	room := len(binary) + len(binary)/4
	m := module{reader: reader{out: make([]byte, 0, room)}}
	out = append(make([]byte, 0, room), header...)
	for _, id := range order {
		if content, ok := sections[id]; ok {
			m.in, m.out = content, m.out[:0]
			m.section(id)
			if len(m.in) > 0 {
				refuse("a section is longer than its content")
			}
			out = appendSized(append(out, id), m.out)
		}
	}
	return out, nil
}

func (m *module) section(id byte) {
	switch id {
	case sectionType:
		m.types = m.extend(m.functionType, []byte{0x60, 0, 1, typeI32})
	case sectionImport:
		tick := appendSized(appendSized(nil, []byte(Module)), []byte(Function))
		m.imports = m.extend(m.imported, appendNumber(append(tick, 0), m.types))
	case sectionFunction:
		m.each(func() { m.number() })
	case sectionTable:
		within("tables", uint64(m.each(m.table)), MaxTables)
	case sectionMemory:
		m.each(func() { m.limits() })
	case sectionGlobal:
		zero := []byte{typeI32, 1, opI32Const, 0, opEnd}
		m.globals = m.extend(m.global, zero, zero) // the count, and a place to keep an operand
	case sectionExport:
		m.each(m.exported)
	case sectionStart:
		m.function()
	case sectionElement:
		m.each(m.element)
	case sectionDataCount:
		m.number()
	case sectionCode:
		m.each(m.body)
	case sectionData:
		m.each(m.data)
	}
}

// extend copies a list, adds to its end, and returns its old length.
func (m *module) extend(item func(), added ...[]byte) uint32 {
	count := m.takeNumber()
	m.out = appendNumber(m.out, count+uint32(len(added)))
	for range count {
		item()
	}
	m.out = append(m.out, bytes.Join(added, nil)...)
	return count
}

// function copies a function's index. The new import moves those after it up.
func (m *module) function() {
	index := m.takeNumber()
	if index >= m.imports && index+1 != 0 {
		index++
	}
	m.out = appendNumber(m.out, index)
}

func (m *module) functionType() {
	if form := m.byte(); form != 0x60 {
		refuse("it uses type 0x%02x, which is not in WebAssembly 2.0", form)
	}
	within("parameters in a function", uint64(m.each(m.valueType)), MaxArity)
	within("results in a function", uint64(m.each(m.valueType)), MaxArity)
}

func (m *module) imported() {
	from, name := m.name(), m.name()
	if m.byte() != 0 {
		refuse("it imports %q from %q, which is not a function", name, from)
	}
	m.number()
}

func (m *module) exported() {
	m.name()
	if m.byte() == 0 {
		m.function()
	} else {
		m.number()
	}
}

func (m *module) limits() (least, most uint32) {
	switch m.byte() {
	case 0:
		return m.number(), 1<<32 - 1
	case 1:
		return m.number(), m.number()
	}
	refuse("it has a shared or 64-bit memory or table")
	return 0, 0
}

// table copies a table, and caps its growth.
func (m *module) table() {
	m.valueType()
	mark := len(m.out)
	least, most := m.limits()
	within("entries in a table", uint64(least), MaxTableEntries)
	m.out = appendNumber(appendNumber(append(m.out[:mark], 1), least), min(most, MaxTableEntries))
}

func (m *module) global() {
	m.valueType()
	m.byte()
	m.constant()
}

// constant copies a constant expression: one instruction and its end.
func (m *module) constant() {
	if op := m.instruction(); op == opEnd || m.byte() != opEnd {
		refuse("it has a constant expression that is not in WebAssembly 2.0")
	}
}

func (m *module) element() {
	const passive, explicit, expressions = 1, 2, 4
	form := m.number()
	if form > passive|explicit|expressions {
		refuse("it has an element segment of unknown form %d", form)
	}
	if form&passive == 0 {
		if form&explicit != 0 {
			m.number()
		}
		m.constant()
	}
	typed := form&(passive|explicit) != 0
	if form&expressions != 0 {
		if typed {
			m.valueType()
		}
		m.each(m.constant)
		return
	}
	if typed {
		m.zero()
	}
	m.each(m.function)
}

func (m *module) data() {
	switch form := m.number(); form {
	case 0:
		m.constant()
	case 1:
	case 2:
		m.number()
		m.constant()
	default:
		refuse("it has a data segment of unknown form %d", form)
	}
	m.bytes(m.number())
}
