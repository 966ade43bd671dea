package wall

import "testing"

func TestOnlyCountsTheRequestsOfItsHandlers(t *testing.T) {
	all := &Summary{Unit: Request, Count: 100, SlowCount: 1, Handlers: map[string]float64{"a": 10, "b": 90}, Typical: &Timeline{Handler: "b"}}
	if only := all.Only(map[string]bool{"a": true}); only.Count != 10 || only.SlowCount != 0 || only.Typical != nil || all.Count != 100 {
		t.Errorf("got %+v of %+v", only, all)
	}
}
