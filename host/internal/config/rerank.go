package config

// Rerank holds the settings under [rerank].
type Rerank struct{}

func defaultRerank() Rerank { return Rerank{} }
