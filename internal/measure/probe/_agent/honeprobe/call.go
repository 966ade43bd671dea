package honeprobe

import (
	"internal/abi"
	"unsafe"
)

// Call is the state of one call, from its first operand to its result.
type Call struct {
	// next gathers the operands, and input is what they came to.
	next, input digest
	// texts are the first operands that have a length, to compare with the result.
	texts [3]struct {
		id   int
		hash uint64
	}
	count, used int
}

// In watches an operand.
func In[T any](c *Call, id int, v T) T {
	c.add(id, watch(id, typeOf[T](), unsafe.Pointer(&v)))
	return v
}

func (c *Call) add(id int, d digest) {
	c.next.mix(d.hash)
	c.next.isBlind, c.next.isShallow = c.next.isBlind || d.isBlind, c.next.isShallow || d.isShallow
	if d.hasLength && !d.isBlind && c.count < len(c.texts) {
		c.texts[c.count].id, c.texts[c.count].hash = id, d.hash
		c.count++
	}
}

// Made counts a call whose operands have all been seen.
func (c *Call) Made(id int) {
	c.input, c.used, c.next, c.count = c.next, c.count, digest{}, 0
	r := open(id)
	if c.input.isBlind = c.input.isBlind || r == nil; r == nil {
		return
	}
	if !c.input.isBlind {
		c.input.mix(turns.Load())
		r.examined++
		r.shallow = r.shallow || c.input.isShallow
		r.distinct.add(c.input.hash)
	}
	r.Unlock()
}

// Last counts a call as its last operand goes by.
func Last[T any](c *Call, id int, v T) T {
	c.Made(id)
	return v
}

// Out watches the result of a call. Its probe follows the call's.
func Out[T any](c *Call, id int, v T) T {
	c.gave(id, watch(id+1, typeOf[T](), unsafe.Pointer(&v)))
	return v
}

func (c *Call) gave(id int, result digest) {
	if result.isBlind {
		return
	}
	for _, text := range c.texts[:c.used] {
		if text.hash == result.hash {
			r := lock(text.id)
			r.returned++
			r.Unlock()
		}
	}
	// A new object has a new address, which says nothing of what it holds.
	if c.input.isBlind || result.isShallow {
		return
	}
	r := lock(id)
	if isKnown, isSame := r.distinct.compare(c.input.hash, result.hash); isKnown && isSame {
		r.confirmed++
	} else if isKnown {
		r.contradicted++
	}
	r.Unlock()
}

// Big watches a *big.Int that a call reads.
func Big[T interface {
	comparable
	BitLen() int
}](c *Call, id int, v T) T {
	var none T
	if c.next.isBlind = true; v != none {
		if r := open(id); r != nil {
			r.measure = "bits"
			r.size.add(int64(v.BitLen()))
			r.Unlock()
		}
	}
	return v
}

// Sorted watches the order of a slice that a call is about to search or sort.
func Sorted[T any](id int, v T) T {
	if t := typeOf[T](); t.Kind() == abi.Slice && !off.Load() && hits[id].Load() < mostOrders {
		watchOrder(id, t.Elem(), (*slice)(unsafe.Pointer(&v)))
	}
	return v
}
