package proc

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// CPULimit is how many cores' worth of time this process's control groups allow, and so its children's. It is 0 for no limit.
func CPULimit() float64 { return cpuLimit(os.DirFS("/")) }

func cpuLimit(root fs.FS) (least float64) {
	read := func(elements ...string) string {
		content, _ := fs.ReadFile(root, path.Join(elements...))
		return string(content)
	}
	for line := range strings.Lines(read("proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && !slices.Contains(strings.Split(fields[1], ","), "cpu") {
			continue
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			dir := path.Join("sys/fs/cgroup", fields[1], group)
			var quota, period float64
			_, err := fmt.Sscan(read(dir, "cpu.max")+read(dir, "cpu.cfs_quota_us")+" "+read(dir, "cpu.cfs_period_us"), &quota, &period)
			if err == nil && quota > 0 && period > 0 && (least == 0 || quota/period < least) {
				least = quota / period
			}
			if group == "/" {
				break
			}
		}
	}
	return least
}
