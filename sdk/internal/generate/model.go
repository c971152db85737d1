package main

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/kind"
)

// kindModel joins a kind's descriptor with its declarations in package sdk.
type kindModel struct {
	*kind.Descriptor
	Doc     string
	Methods []method
	Structs []*field // those that no earlier kind uses, each after its members
}

// method joins a call's descriptor with its signature.
type method struct {
	kind.Call
	Doc, Interface string
	Args           []*field
	Result         *field // nil if it returns only an error, or is a setting
}

// reader holds the type declarations of package sdk.
type reader struct {
	decls   map[string]*ast.TypeSpec
	latest  map[string]*field // by name
	structs []*field          // those met so far, each after its members
}

// readKinds returns the kinds in the order in which their interfaces are declared.
func readKinds() (kinds []kindModel) {
	r := reader{decls: map[string]*ast.TypeSpec{}, latest: map[string]*field{}}
	for _, path := range must(filepath.Glob("*.go")) {
		for _, decl := range must(parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)).Decls {
			if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.TYPE {
				spec := d.Specs[0].(*ast.TypeSpec)
				spec.Doc = d.Doc
				r.decls[spec.Name.Name] = spec
				if descriptor := kind.Of(sdk.Kind(strings.ToLower(spec.Name.Name))); descriptor != nil && spec.Name.IsExported() {
					kinds = append(kinds, kindModel{Descriptor: descriptor, Doc: text(d.Doc)})
				}
			}
		}
	}
	for i, k := range kinds {
		known := len(r.structs)
		for _, call := range k.Calls {
			kinds[i].Methods = append(kinds[i].Methods, r.method(call))
		}
		kinds[i].Structs = r.structs[known:]
	}
	return kinds
}

func text(comment *ast.CommentGroup) string { return strings.TrimSpace(comment.Text()) }

// method finds a call's signature. All kinds share one namespace of exports, so
// the name alone identifies it.
func (r *reader) method(call kind.Call) method {
	for name, spec := range r.decls {
		declared, ok := spec.Type.(*ast.InterfaceType)
		if !ok {
			continue
		}
		for _, member := range declared.Methods.List {
			if signature, ok := member.Type.(*ast.FuncType); ok && member.Names[0].Name == call.Method {
				m := method{Call: call, Doc: text(member.Doc), Interface: name, Args: r.fields("", signature.Params, false)}
				if results := signature.Results.List; len(results) > 1 {
					m.Result = r.fields("", &ast.FieldList{List: results[:1]}, true)[0]
				}
				return m
			}
		}
	}
	panic("no interface in package sdk has the method " + call.Method)
}

// fields returns the arguments of a method or the members of a struct, in the ABI's
// order. That is the declared order, except that a member tagged abi:"first" leads.
func (r *reader) fields(parent string, list *ast.FieldList, returned bool) (all []*field) {
	for _, declared := range list.List {
		goType := types.ExprString(declared.Type)
		names := declared.Names
		if names == nil {
			names = []*ast.Ident{{Name: strings.ToLower(strings.TrimPrefix(goType, "[]"))}}
		}
		for _, name := range names {
			f := &field{Name: name.Name, Path: parent + name.Name, Doc: cmp.Or(text(declared.Doc), text(declared.Comment)), LengthOf: r.latest[tag(declared, "len")]}
			r.latest[f.Name] = f
			r.resolve(f, goType, returned)
			if tag(declared, "abi") == "first" {
				all = slices.Insert(all, 0, f)
			} else {
				all = append(all, f)
			}
		}
	}
	return all
}
