package fixture

import (
	"fmt"
	"log"
	"log/slog"
	"math"
)

func logs(logger *log.Logger) {
	for i := range 4 {
		logger.Printf("station %v has %d", stations[i], i+1000) // want logging "log.(*Logger).Printf" "caller's file" // not boxing // not unbuffered-io
	}
}

func logsWithLevels(logger *slog.Logger) {
	for i := range 8 {
		logger.Info("arrived", // want logging "slog"
			"train", fmt.Sprint("T", i)) // not formatting
	}
}

type ledger struct{ total float64 }

// Log is no logger.
func (l *ledger) Log(x float64) { l.total += math.Log(x) } // not logging

func takesLogarithms(l *ledger) {
	for i := range 500 {
		l.Log(float64(i + 1)) // not logging
	}
}

type station struct {
	name string
	slot int
}

var stations = []*station{{"A", 0}, {"B", 1}, {"C", 2}, {"D", 3}}
