package sparse

// Pattern is the sparsity pattern of a matrix: each row's columns, without values.
// The zero value stands for any number of empty rows.
type Pattern struct {
	Offsets, Columns []uint32
}

// PatternOf returns the pattern whose rows list the hits, in their order.
func PatternOf(lists [][]Hit) Pattern {
	size := 0
	for _, hits := range lists {
		size += len(hits)
	}
	p := Pattern{make([]uint32, 1, len(lists)+1), make([]uint32, 0, size)}
	for _, hits := range lists {
		for _, hit := range hits {
			p.Columns = append(p.Columns, hit.Row)
		}
		p.Offsets = append(p.Offsets, uint32(len(p.Columns)))
	}
	return p
}

// Row returns the columns of row i.
func (p Pattern) Row(i int) []uint32 {
	if p.Offsets == nil {
		return nil
	}
	return p.Columns[p.Offsets[i]:p.Offsets[i+1]]
}
