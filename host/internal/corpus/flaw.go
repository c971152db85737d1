package corpus

// Flaw is something wrong in a file whose meaning was plain enough to read on.
type Flaw struct {
	Position
	// Message says what is wrong and what was done. It holds no detail, so that
	// flaws of one kind are counted together.
	Message string
}

// Warn notes a flaw at a line of the document's file, for the log.
func (d *Document) Warn(line int, message string) {
	d.Origin.Flaws = append(d.Origin.Flaws, Flaw{Position{d.Origin.Position.Path, line}, message})
}
