package dep

var Level int

type Setter struct{}

func (Setter) Set() { Level++ }
