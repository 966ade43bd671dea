// Endings does a little work, and then what its first argument says.
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"sync"
	"syscall"
	"time"
)

var sink int

//go:noinline
func work(rounds int) {
	for i := range rounds * 1_000_000 {
		sink += i * i
	}
}

//go:noinline
func hoard(megabytes int) (kept [][]byte) {
	const chunk = 5 << 20 // large enough that the sampler never misses one
	for range megabytes << 20 / chunk {
		kept = append(kept, make([]byte, chunk))
		for i := 0; i < chunk; i += 4096 {
			kept[len(kept)-1][i] = 1
		}
	}
	return kept
}

func fight() {
	var mu sync.Mutex
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 20 {
				mu.Lock()
				time.Sleep(time.Millisecond)
				mu.Unlock()
			}
		})
	}
	group.Wait()
}

func announce() { os.WriteFile(os.Args[2], fmt.Append(nil, os.Getpid()), 0o666) }

func main() {
	work(50)
	switch os.Args[1] {
	case "exit":
		os.Exit(3)
	case "fatal":
		log.Fatal("giving up")
	case "panic":
		panic("in main")
	case "panic-elsewhere":
		go panic("elsewhere")
		time.Sleep(time.Minute)
	case "killed":
		for began := time.Now(); time.Since(began) < 1500*time.Millisecond; {
			work(1)
		}
		self, _ := os.FindProcess(os.Getpid())
		self.Kill()
	case "deadlock":
		<-make(chan int)
	case "timer":
		<-time.After(1500 * time.Millisecond)
		work(50)
	case "wait":
		announce()
		time.Sleep(time.Minute)
	case "handler":
		signals := make(chan os.Signal, 10)
		signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
		announce()
		<-signals
		time.Sleep(time.Second)
		fmt.Println("signals:", 1+len(signals))
	case "echo":
		dir, _ := os.Getwd()
		input, _ := io.ReadAll(os.Stdin)
		fmt.Printf("%q %s %s %s goroutines=%d agent=%q\n", os.Args[2:], input, os.Getenv("GREETING"), dir, runtime.NumGoroutine(), os.Getenv("HONE_AGENT"))
	case "keep":
		runtime.KeepAlive(hoard(50))
	case "release":
		runtime.KeepAlive(hoard(100))
		runtime.GC()
	case "fight":
		fight()
	case "own-profile":
		file, _ := os.Create(os.Args[2])
		if err := pprof.StartCPUProfile(file); err != nil {
			log.Fatal(err)
		}
		profiledByProgram()
		pprof.StopCPUProfile()
		afterwards()
	}
}

//go:noinline
func profiledByProgram() { work(150) }

//go:noinline
func afterwards() { work(150) }
