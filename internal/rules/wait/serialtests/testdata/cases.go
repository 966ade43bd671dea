// fixture: test
package fixture

import "time"

var limit int

type registry struct{ names map[string]bool }

var names = &registry{map[string]bool{}}

func (r *registry) add(name string) { r.names[name] = true }

func expire(d time.Duration) { <-time.After(d) }
