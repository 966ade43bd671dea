package proc

import "testing"

func TestAThreadThatHardlyRunsDoesNotCountAsQueueing(t *testing.T) {
	before := Threads{"worker": {100, 10}, "monitor": {90, 50}}
	now := Threads{"worker": {1100, 210}, "monitor": {95, 900}, "new": {300, 40}}
	if got := now.QueuedSince(before); got != 240 {
		t.Errorf("got %d, want 240", got)
	}
}
