package experiment

import (
	"testing"
	"time"
)

func TestADefaultBudgetLeavesRoomForAVerdict(t *testing.T) {
	for _, fewest := range []int{9, 11, 18} {
		for length := 100 * time.Millisecond; length < time.Hour; length += length / 4 {
			rounds, spent := 1, length
			for ; timeForVerdict(rounds, fewest, spareRounds, spent) > 0; rounds++ {
				spent += length
			}
			if rounds < fewest || spent < longRun && rounds != fewest+spareRounds || rounds > fewest && spent > longRun+length {
				t.Errorf("with %d needed, rounds of %v end after %d, in %v", fewest, length, rounds, spent)
			}
		}
	}
}
