package proc

import (
	"testing"
	"testing/fstest"
)

func TestTheLeastLimitOfAllEnclosingGroupsCounts(t *testing.T) {
	for want, files := range map[float64]map[string]string{
		0:   {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/cpu.max": "max 100000\n"},
		0.5: {"proc/self/cgroup": "0::/pod/app\n", "sys/fs/cgroup/pod/cpu.max": "50000 100000\n", "sys/fs/cgroup/pod/app/cpu.max": "200000 100000\n"},
		1.5: {
			"proc/self/cgroup":                           "5:memory:/x\n4:cpu,cpuacct:/docker/abc\n",
			"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us": "150000\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us": "100000\n",
		},
	} {
		root := fstest.MapFS{}
		for name, content := range files {
			root[name] = &fstest.MapFile{Data: []byte(content)}
		}
		if got := cpuLimit(root); got != want {
			t.Errorf("%v: got %v, want %v", files, got, want)
		}
	}
}
