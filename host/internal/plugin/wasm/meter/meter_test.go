package meter

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

func part(id byte, content string) string { return string(appendSized([]byte{id}, []byte(content))) }

func leb(n uint32) string { return string(appendNumber(nil, n)) }

// starting returns a module with a memory and a table, that runs one function at
// its start. The code begins with its locals.
func starting(code string) string {
	return header + part(sectionType, "\x01\x60\x00\x00") + part(sectionFunction, "\x01\x00") +
		part(sectionTable, "\x01\x70\x00\x01") + part(sectionMemory, "\x01\x00\x01") + part(sectionStart, "\x00") +
		part(sectionElement, "\x01\x00\x41\x00\x0b\x01\x00") + part(sectionCode, "\x01"+leb(uint32(len(code)))+code)
}

var endless = map[string]string{
	"loop":               starting("\x00\x03\x40\x0c\x00\x0b\x0b"),
	"loop by table":      starting("\x00\x03\x40\x41\x00\x0e\x01\x00\x00\x0b\x0b"),
	"recursion":          starting("\x00\x10\x00\x0b"),
	"indirect recursion": starting("\x00\x41\x00\x11\x00\x00\x0b"),
	"loop after vectors": starting("\x00\xfd\x0c" + strings.Repeat("\x03", 16) + "\xfd\xa0\x01\x1a\x03\x40\x0c\x00\x0b\x0b"),
	"loop of copies":     starting("\x00\x03\x40\x41\x00\x41\x01\x41\x20\xfc\x0a\x00\x00\x0c\x00\x0b\x0b"),
	"long loop":          starting("\x00\x03\x40" + strings.Repeat("\x01", 70<<codeShift) + "\x0c\x00\x0b\x0b"),
}

// start runs a module's start function, and stops it at its third call of the host.
func start(binary []byte) error {
	ctx, polls := context.Background(), 0
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithMemoryLimitPages(16))
	defer runtime.Close(ctx)
	tick := api.GoFunc(func(_ context.Context, stack []uint64) {
		polls++
		if polls == 3 {
			panic("stopped by the host")
		}
		stack[0] = 100
	})
	_, err := runtime.NewHostModuleBuilder(Module).NewFunctionBuilder().
		WithGoFunction(tick, nil, []api.ValueType{api.ValueTypeI32}).Export(Function).Instantiate(ctx)
	if err == nil {
		_, err = runtime.Instantiate(ctx, binary)
	}
	return err
}

func TestEndlessCodeKeepsCallingTheHost(t *testing.T) {
	for name, binary := range endless {
		metered, err := Instrument([]byte(binary))
		if err == nil {
			err = start(metered)
		}
		if !strings.Contains(fmt.Sprint(err), "stopped by the host") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSmallFilesCannotClaimMuch(t *testing.T) {
	const many = "\xff\xff\xff\xff\x0f"
	locals := "\x01" + leb(MaxLocals) + "\x7f\x0b"
	const functions = MaxAllLocals/MaxLocals + 1
	for _, c := range [][2]string{
		{header + part(sectionType, many), "cut short"},
		{header + part(sectionFunction, many), "cut short"},
		{header + part(sectionData, "\x01\x01"+many), "cut short"},
		{header + part(sectionElement, "\x01\x01\x00"+many), "cut short"},
		{starting("\x00\x0e" + many + "\x0b"), "cut short"},
		{starting("\x01" + leb(MaxLocals+1) + "\x7f\x0b"), "locals in a function, and the limit is 50000"},
		{header + part(sectionCode, leb(functions)+strings.Repeat(leb(uint32(len(locals)))+locals, functions)), "locals, and the limit"},
		{header + part(sectionType, "\x01\x60"+leb(MaxArity+1)+strings.Repeat("\x7f", MaxArity+1)+"\x00"), "parameters in a function"},
		{header + part(sectionTable, leb(MaxTables+1)+strings.Repeat("\x70\x00\x00", MaxTables+1)), "17 tables"},
		{header + part(sectionMemory, "\x01\x03\x01\x01"), "shared"},
		{starting("\x00\x12\x00\x0b"), "instruction 0x12"},
		{header + part(sectionCode, "\x00") + part(sectionType, "\x00"), "out of order"},
	} {
		if _, err := Instrument([]byte(c[0])); !strings.Contains(fmt.Sprint(err), c[1]) {
			t.Errorf("%.40q: got %v, want %q", c[0], err, c[1])
		}
	}
}

// FuzzInstrument holds that no input makes the rewriting panic, that a valid module
// stays valid, and that whatever comes out stops when the host says so.
func FuzzInstrument(f *testing.F) {
	fixture, err := os.ReadFile("../testdata/abi1.wasm")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(fixture)
	for _, binary := range endless {
		if len(binary) < 1<<10 {
			f.Add([]byte(binary))
		}
	}
	valid := func(binary []byte) (err error) {
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("%v", r)
			}
		}()
		ctx := context.Background()
		runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter().WithDebugInfoEnabled(false))
		defer runtime.Close(ctx)
		_, err = runtime.CompileModule(ctx, binary)
		return err
	}
	f.Fuzz(func(t *testing.T, binary []byte) {
		metered, err := Instrument(binary)
		if err != nil {
			return
		}
		if err := valid(metered); err == nil {
			_ = start(metered) // any end will do
		} else if !strings.Contains(string(binary), "\x04name") && valid(binary) == nil {
			t.Fatalf("a valid module became invalid: %v", err)
		}
	})
}
