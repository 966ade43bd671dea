package input

import "github.com/hone/hone/internal/model/profile"

// readHeapDump reads a file if it is a heap dump.
func (l *Loader) readHeapDump(string) (p *profile.Profile, isDump bool, err error) {
	return nil, false, nil
}
