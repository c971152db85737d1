package wasm

import (
	"cmp"
	"encoding/binary"
	"strings"
)

// guest is a similarity plugin whose code is given as bytes, so that a test can do
// what no compiler would. A part left empty behaves well.
type guest struct {
	manifest             string
	rows, alloc, start   string // bodies, without locals and the last end
	helper               string // the body of callHelper's (i32) → i32
	depth                string // also the body of rounds
	pages                int
	importFrom, imported string // a further import, (i32, i32) → i32, for callImport
	table                string
}

// Instructions, and the addresses of what the data holds.
const (
	loop, ifThen, end, again  = "\x03\x40", "\x04\x40", "\x0b", "\x0c\x00"
	argument, drop, trap      = "\x20\x00", "\x1a", "\x00"
	subtract, grow, fill      = "\x6b", "\x40\x00", "\xfc\x0b\x00"
	callPostilLog, callImport = "\x10\x00", "\x10\x01"
	callHelper                = "\x10\x05"

	atMessage, atManifest, atHeap = 16, 64, 1 << 17
)

func constant(n int32) string {
	return string([]byte{0x41, byte(n) | 0x80, byte(n>>7) | 0x80, byte(n>>14) | 0x80, byte(n>>21) | 0x80, byte(n>>28) & 0x7f})
}

// setWord writes a word of the call's record.
func setWord(index int, value int32) string {
	return argument + constant(value) + "\x36\x02" + number(4*index)
}

func forever(body string) string { return loop + body + again + end }

func number(n int) string { return string(binary.AppendUvarint(nil, uint64(n))) }

func sized(s string) string { return number(len(s)) + s }

func list(items ...string) string { return number(len(items)) + strings.Join(items, "") }

func section(id byte, items ...string) string { return string(id) + sized(list(items...)) }

func (g guest) binary() []byte {
	body := func(code string) string { return sized("\x00" + code + end) }
	export := func(name string, function int) string { return sized(name) + "\x00" + number(function) }
	data := func(at int32, text string) string { return "\x00" + constant(at) + end + sized(text+"\x00") }
	ok := constant(0)
	return []byte("\x00asm\x01\x00\x00\x00" +
		section(1, "\x60\x00\x01\x7f", "\x60\x01\x7f\x01\x7f", "\x60\x00\x00", "\x60\x02\x7f\x7f\x00", "\x60\x02\x7f\x7f\x01\x7f") +
		section(2, sized("postil")+sized("log")+"\x00\x03",
			sized(cmp.Or(g.importFrom, "wasi_snapshot_preview1"))+sized(cmp.Or(g.imported, "random_get"))+"\x00\x04") +
		section(3, "\x00", "\x01", "\x01", "\x01", "\x02", "\x00") +
		section(4, cmp.Or(g.table, "\x70\x00\x01")) +
		section(5, "\x00"+number(cmp.Or(g.pages, 300))) +
		section(7, sized("memory")+"\x02\x00",
			export("manifest", 2), export("alloc", 3), export("rows", 4), export("windows", 5), export("depth", 7),
			export("adapt", 4), export("rounds", 7)) +
		"\x08\x01\x06" +
		section(10, body(constant(atManifest)), body(cmp.Or(g.alloc, constant(atHeap))), body(cmp.Or(g.rows, ok)),
			body(g.helper+ok), body(g.start), body(cmp.Or(g.depth, ok))) +
		section(11, data(atMessage, "bad \x1b[2Jnews"),
			data(atManifest, cmp.Or(g.manifest, `{"abi": 1, "kind": "similarity", "name": "guest"}`))))
}
