//go:build never

package cases

func (e *elsewhere) peek() int { return e.hits }
