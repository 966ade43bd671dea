package fixture

import "time"

type pipeline struct {
	jobs    chan int
	answers chan string
}

func (p *pipeline) work() {
	for range p.jobs { // not channel-wait
		time.Sleep(200 * time.Microsecond)
		if p.answers != nil {
			p.answers <- "done"
		}
	}
}

func (p *pipeline) submit() {
	p.jobs <- 1 // want channel-wait "send waits" "the receiver is in work"
}

func (p *pipeline) ask() string {
	p.jobs <- 1
	return <-p.answers // want channel-wait "receive waits" "the sender is in work"
}

func idle(jobs <-chan int, stop <-chan struct{}) {
	for {
		select { // not channel-wait
		case <-jobs:
		case <-stop:
			return
		}
	}
}

func join() {
	done := make(chan struct{})
	go func() {
		time.Sleep(100 * time.Microsecond)
		close(done)
	}()
	<-done // not channel-wait
}
