package honeprobe

// series is count.Series in the making.
type series struct {
	n, sum, min, max, last int64
	steps, rises, falls    int64
	operation              uint64
}

func (s *series) add(v int64) {
	operation := operations.Load()
	if s.n == 0 {
		s.min, s.max = v, v
	} else if operation == s.operation {
		if s.steps++; v > s.last {
			s.rises++
		} else if v < s.last {
			s.falls++
		}
	}
	s.n, s.sum, s.min, s.max, s.last, s.operation = s.n+1, s.sum+v, min(s.min, v), max(s.max, v), v, operation
}

// sketch counts distinct hashes in fixed memory. It is exact until it fills. Then it keeps only those that
// begin with so many zero bits, each of which stands for 2^level.
type sketch struct {
	slots *[sketchSlots]slot
	used  int64
	level uint
}

const sketchSlots = 2048

// slot holds a hash, and that of the first result for it. Neither is ever 0.
type slot struct{ hash, result uint64 }

// find returns the slot that has a hash or would take it, or nil if the hash is not among those that are kept.
func (s *sketch) find(hash uint64) *slot {
	if s.level > 0 && hash>>(64-s.level) != 0 {
		return nil
	}
	if s.slots == nil {
		s.slots = new([sketchSlots]slot)
	}
	for i := hash >> 1; ; i++ {
		if at := &s.slots[i%sketchSlots]; at.hash == 0 || at.hash == hash|1 {
			return at
		}
	}
}

func (s *sketch) add(hash uint64) {
	if at := s.find(hash); at != nil && at.hash == 0 {
		at.hash = hash | 1
		s.used++
	}
	for s.used > sketchSlots*3/4 {
		old := s.slots
		s.slots, s.used, s.level = nil, 0, s.level+1
		for _, kept := range old {
			if at := s.find(kept.hash); at != nil && kept.hash != 0 {
				*at = kept
				s.used++
			}
		}
	}
}

// compare notes the result for a hash, and tells whether there was one already.
func (s *sketch) compare(hash, result uint64) (isKnown, isSame bool) {
	at := s.find(hash)
	if at == nil || at.hash == 0 {
		return false, false
	}
	if at.result == 0 {
		at.result = result | 1
		return false, false
	}
	return true, at.result == result|1
}

// report returns all that was seen, as JSON. Ranges are widened here, so that no large number leaves the process.
func report() []byte {
	out := appendField([]byte("{"), "operations", int64(operations.Load()))
	out = append(out, `"probes":[`...)
	for id := range hits {
		if times := hits[id].Load(); times != 0 {
			out = appendField(appendField(append(out, '{'), "id", int64(id)), "times", times)
			if records[id].Load() != nil {
				r := lock(id)
				out = r.appendTo(out)
				r.Unlock()
			}
			out = append(closed(out, '}'), ',')
		}
	}
	return append(closed(out, ']'), '}')
}

func (r *record) appendTo(out []byte) []byte {
	size := r.size
	if r.measure == "number" {
		size.sum, size.min, size.max = 0, widened(size.min, false), widened(size.max, true)
	}
	out = append(append(append(out, `"measure":"`...), r.measure...), `","size":{`...)
	for i, v := range [...]int64{size.n, size.sum, size.min, size.max, size.steps, size.rises, size.falls} {
		out = appendField(out, [...]string{"n", "sum", "min", "max", "steps", "rises", "falls"}[i], v)
	}
	out = append(closed(out, '}'), ',')
	if r.shallow {
		out = append(out, `"shallow":true,`...)
	}
	names := [...]string{"examined", "distinct", "ascii", "fractions", "same_start", "unchanged", "returned", "confirmed", "contradicted", "pairs", "descended"}
	for i, v := range [...]int64{
		r.examined, min(r.distinct.used<<r.distinct.level, r.examined), r.ascii, r.fractions, r.sameStart, r.unchanged, r.returned, r.confirmed, r.contradicted, r.pairs, r.descended,
	} {
		out = appendField(out, names[i], v)
	}
	return out
}

// widened moves a large number up or down to a power of two.
func widened(v int64, up bool) int64 {
	const exact, largest = 1 << 16, 1 << 62
	if v < 0 {
		return -widened(-max(v, -largest), !up)
	} else if v <= exact {
		return v
	}
	power := int64(exact)
	for power < largest && 2*power <= v {
		power *= 2
	}
	if up && power < largest {
		return 2 * power
	}
	return power
}

func appendField(out []byte, name string, v int64) []byte {
	out = append(append(append(out, '"'), name...), `":`...)
	if v < 0 {
		out, v = append(out, '-'), -v
	}
	return append(appendDigits(out, uint64(v)), ',')
}

func appendDigits(out []byte, v uint64) []byte {
	if v >= 10 {
		out = appendDigits(out, v/10)
	}
	return append(out, byte('0'+v%10))
}

// closed ends an object or a list, in place of its last comma.
func closed(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}
