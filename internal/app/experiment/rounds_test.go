package experiment

import (
	"testing"
	"time"
)

func TestADefaultBudgetLastsForEnoughRoundsOfAnyLength(t *testing.T) {
	for length := 100 * time.Millisecond; length < time.Hour; length += length / 4 {
		rounds, spent := 1, length
		for ; timeForEnough(rounds, spent) > 0; rounds++ {
			spent += length
		}
		if rounds != enoughRounds && spent < 10*time.Minute || spent > 10*time.Minute+length {
			t.Errorf("rounds of %v end after %d, in %v", length, rounds, spent)
		}
	}
}
