package profile

import (
	"runtime"
	"sync"
)

// InParts calls work for ranges of samples that together cover the profile, on several cores if it is large.
func (p *Profile) InParts(work func(from, to int)) {
	const framesWorthACore = 1 << 20
	parts := min(runtime.GOMAXPROCS(0), 1+len(p.Stacks.Items)/framesWorthACore)
	var running sync.WaitGroup
	for part := 1; part < parts; part++ {
		running.Go(func() { work(p.Len()*part/parts, p.Len()*(part+1)/parts) })
	}
	work(0, p.Len()/parts)
	running.Wait()
}
