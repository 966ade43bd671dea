package bisect

import "slices"

// enter keeps a slowdown, unless its cause is in a branch that one of its commits merges.
func (s *search) enter(one slowdown) error {
	path, before := s.path(one.from, one.to), len(s.found)
	if one.candidates = s.added(one.from, one.to); one.doubt != "" {
		s.found = append(s.found, one)
		return nil
	}
	for i, commit := range path[1:] {
		for _, tip := range s.parents[commit] {
			branch := span{s.base(path[i], tip), tip}
			isCleared, err := s.searchBranch(branch)
			if err != nil {
				return err
			} else if !isCleared {
				one.doubt = "it came in with a merge, whose branch could not be shown to be worse or the same"
				continue
			}
			cleared := s.added(path[i], tip)
			one.candidates = slices.DeleteFunc(one.candidates, func(c string) bool { return slices.Contains(cleared, c) })
		}
	}
	switch {
	case len(s.found) > before:
		return nil
	case len(path) > 2:
		one.doubt = "the commits that would tell them apart could not be measured"
	case len(one.candidates) == 1 && len(s.parents[one.to]) > 1:
		one.doubt = "the merged branch is no worse by itself, so the cause is in how the two sides combine"
	}
	s.found = append(s.found, one)
	return nil
}

// searchBranch reports whether all of a branch was shown to be no worse.
func (s *search) searchBranch(branch span) (isCleared bool, err error) {
	const mostBroken = 4
	if branch.from == "" || branch.from == branch.to {
		return branch.from != "", nil
	}
	// The ends of a branch need not build, though the merge does.
	path := s.path(branch.from, branch.to)
	for broken := 0; len(path) > 1 && broken <= mostBroken; broken++ {
		part := span{path[0], path[len(path)-1]}
		c, rows, isOpen, err := s.judge(part, false)
		switch {
		case err != nil:
			return false, err
		case len(rows) > 0:
			return false, s.locate(part, c)
		case c != nil:
			return !isOpen && part == branch, nil
		}
		path = slices.DeleteFunc(path, s.isSkipped)
	}
	return false, nil
}
