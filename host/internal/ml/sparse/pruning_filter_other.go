//go:build !amd64

package sparse

func newFilter() filter { return newTableFilter() }
