package fixture

import "time"

// A benchmark that mostly waits is explained without its CPU profile.
func spin() { // want hot-spot "spent running"
	for began := time.Now(); time.Since(began) < 3*time.Millisecond; {
	}
}

func rest() { // not hot-spot
	time.Sleep(8 * time.Millisecond)
}
