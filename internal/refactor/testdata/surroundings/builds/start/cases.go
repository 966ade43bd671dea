package start

type mode int

func (m mode) String() string {
	return map[mode]string{0: "off", 1: "on"}[m] // hoist: sync.Once
}
