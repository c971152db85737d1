package main

import (
	"cmp"
	"go/ast"
	"reflect"
	"slices"
	"strings"
)

// wireType says how a Go type crosses the ABI.
type wireType struct {
	// Codec names the functions that read and write it, such as getMatrix and
	// putMatrix, in the host and in each guest. A struct has none: it is flattened.
	Codec string
	Words int // its size in a record
	// These are its names in C, and in Rust as an argument and as a result.
	C, Rust, Owned string
	// Plain types have the same layout in the host and the guests, so a slice of
	// them is copied as bytes.
	Plain bool
}

// basicTypes are those that are not built from others. Slices and structs are.
var basicTypes = map[string]wireType{
	"byte":     {"", 0, "uint8_t", "u8", "u8", true},
	"float32":  {"Float", 1, "float", "f32", "f32", true},
	"uint32":   {"Word", 1, "uint32_t", "u32", "u32", true},
	"int":      {"Word", 1, "uint32_t", "u32", "u32", false},
	"uint64":   {"Long", 2, "uint64_t", "u64", "u64", false},
	"string":   {"Text", 2, "postil_text", "String", "String", false},
	"[]string": {"Strings", 3, "postil_strings", "Vec<&'a str>", "", false},
	"Dense":    {"Dense", 3, "postil_dense", "Dense<'a>", "", false},
	"Matrix":   {"Matrix", 5, "postil_matrix", "Matrix<'a>", "Rows", false},
}

// field is an argument, a result, or a member of a struct.
type field struct {
	wireType
	Name, Doc string
	Path      string // the Go expression for it, such as source.Terms
	Go        string // its type
	TypeDoc   string // of a struct
	Members   []*field
	Element   *field   // of a slice
	Leaves    []*field // the field with its structs flattened, in the order of the record
	// LengthOf is the latest earlier field of the name in the tag len. It has as many
	// items as this slice, so the record holds only the slice's address.
	LengthOf *field
}

// tag returns one value of a struct member's tag, or "".
func tag(f *ast.Field, key string) string {
	return reflect.StructTag(strings.Trim(cmp.Or(f.Tag, &ast.BasicLit{}).Value, "`")).Get(key)
}

// resolve works out how f crosses the ABI, and panics if it cannot.
func (r *reader) resolve(f *field, goType string, returned bool) {
	f.Go, f.Leaves = goType, []*field{f}
	element, isSlice := strings.CutPrefix(goType, "[]")
	switch {
	case basicTypes[goType].C != "":
		f.wireType = basicTypes[goType]
	case isSlice:
		f.Element = &field{Path: "item"}
		r.resolve(f.Element, element, returned)
		f.wireType = wireType{Codec: "List", Words: 2, Rust: "&'a [" + f.Element.Rust + "]", Owned: "Vec<" + f.Element.Rust + ">"}
		if !f.Element.Plain {
			f.Codec = "Records" // Each item is encoded by its leaves, since it holds an address.
		}
	case r.decls[goType] != nil:
		r.resolveStruct(f, r.decls[goType], returned)
	default:
		panic(f.Path + ": the type " + goType + " cannot cross the ABI")
	}
	if returned {
		f.Rust = f.Owned
	}
}

func (r *reader) resolveStruct(f *field, spec *ast.TypeSpec, returned bool) {
	f.wireType = wireType{C: "postil_" + snake(f.Go), Rust: f.Go, Owned: f.Go, Plain: true}
	f.TypeDoc, f.Leaves = text(spec.Doc), nil
	f.Members = r.fields(f.Path+".", spec.Type.(*ast.StructType).Fields, returned)
	for _, member := range f.Members {
		f.Leaves = append(f.Leaves, member.Leaves...)
		f.Words += member.Words
		f.Plain = f.Plain && member.Plain
		if strings.Contains(member.Rust, "'a") {
			f.Rust = f.Go + "<'a>"
		}
	}
	if !slices.ContainsFunc(r.structs, func(s *field) bool { return s.Rust == f.Rust }) {
		r.structs = append(r.structs, f)
	}
}

// Borrowed returns the Rust type of an argument without its reference and its lifetimes.
func (f *field) Borrowed() string {
	return strings.NewReplacer("&'a [", "[", "<'a>", "", "'a ", "").Replace(f.Rust)
}

// Derives returns the traits that a struct derives in Rust. One that borrows cannot be cloned.
func (f *field) Derives() string {
	switch {
	case f.Plain:
		return "Clone, Copy, Debug, Default, PartialEq"
	case strings.Contains(f.Rust, "'a"):
		return "Default"
	}
	return "Clone, Debug, Default, PartialEq"
}

// Reference returns how Rust takes an argument: a number by value, and all else by
// a reference, which is mutable for the argument that the plugin writes.
func (m method) Reference(arg *field) string {
	switch {
	case arg.Name == m.Out:
		return "&mut "
	case arg.Codec == "Word" || arg.Codec == "Long":
		return ""
	}
	return "&"
}
