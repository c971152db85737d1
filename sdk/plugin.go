package sdk

// ABI is the version of the interface between Postil and a compiled plugin.
const ABI = 1

// Kind names the stage that a strategy serves, and so its interface.
type Kind string

// Plugin describes a strategy and makes it. S is the interface of its kind, such
// as Influence; for a Rescorer it is Similarity.
type Plugin[S any] struct {
	Name    string // letters, digits, '-' and '_'
	Summary string // one line

	Version, Author, Licence, Citation string // optional

	Params []Param
	// New returns the strategy for values that have been checked against Params.
	New func(Values) (S, error)
}

// Manifest is what Postil learns of a strategy before it runs it.
type Manifest struct {
	ABI      int     `json:"abi"`
	Kind     Kind    `json:"kind"`
	Name     string  `json:"name"`
	Summary  string  `json:"summary,omitempty"`
	Version  string  `json:"version,omitempty"`
	Author   string  `json:"author,omitempty"`
	Licence  string  `json:"licence,omitempty"`
	Citation string  `json:"citation,omitempty"`
	Params   []Param `json:"params,omitempty"`
}

// Manifest returns the plugin's manifest.
func (p Plugin[S]) Manifest() Manifest {
	return Manifest{
		ABI: ABI, Kind: KindOf[S](), Name: p.Name, Summary: p.Summary,
		Version: p.Version, Author: p.Author, Licence: p.Licence, Citation: p.Citation,
		Params: p.Params,
	}
}

// With returns the strategy for the given settings, and the defaults for the
// rest. It is how a test gets a strategy; see Resolve for the settings.
func (p Plugin[S]) With(settings map[string]any) (S, error) {
	values, err := Resolve(p.Params, settings)
	if err != nil {
		var none S
		return none, err
	}
	return p.New(values)
}
