package config

// Transfer holds the settings under [transfer].
type Transfer struct{}

func defaultTransfer() Transfer { return Transfer{} }
