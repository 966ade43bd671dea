package heapdump

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

// write makes a dump of objects that each point to themselves from their last word.
func write(objects []Object) []byte {
	dump := []byte(Header)
	numbers := func(all ...uint64) {
		for _, n := range all {
			dump = binary.AppendUvarint(dump, n)
		}
	}
	numbers(tagParameters, 0, 8, 0, 0, 0, 0, 1)
	for _, o := range objects {
		numbers(tagObject, o.Address, o.Size)
		dump = binary.LittleEndian.AppendUint64(append(dump, make([]byte, o.Size-8)...), o.Address)
		if o.HasPointers {
			numbers(1, o.Size-8)
		}
		numbers(0)
	}
	numbers(tagGoroutine, 1, 2, 3, 4, 4, 0, 0, 0, 0, 0, 0, 0, 0, tagFrame, 2, 0, 0, 1, 0, 5, 6, 6, 0, 1, 0, 0)
	numbers(tagBSS, 64, 0, 0, tagEnd)
	return dump
}

func TestEveryAddressFindsItsObject(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		var objects []Object
		// Spans come in any order, with holes in them and between them.
		for _, span := range random.Perm(12)[:1+random.IntN(11)] {
			const spanSize = 128 << 10
			size, start := []uint64{8, 48, 1024, 8192, 96 << 10}[random.IntN(5)], uint64(span)*spanSize+uint64(span/6)<<40+1<<20
			for at, share := uint64(0), random.Float64(); at+size <= min(spanSize, 200*size); at += size {
				if random.Float64() < share {
					objects = append(objects, Object{start + at, size, uint32(len(objects)), random.IntN(2) == 0})
				}
			}
		}
		dump := write(objects)
		d, err := Open(t.Context(), bytes.NewReader(dump), int64(len(dump)))
		if err != nil || !slices.Equal(slices.Collect(d.Objects), objects) {
			t.Fatalf("seed %d: the objects differ, or: %v", seed, err)
		}
		for _, i := range random.Perm(len(objects)) {
			o := objects[i]
			pointers := slices.Collect(d.Contents(o).Pointers())
			if d.Object(o.ID) != o || d.Contents(o).Word(o.Size-8) != o.Address || o.HasPointers != slices.Equal(pointers, []uint64{o.Size - 8}) {
				t.Fatalf("seed %d: %v is read wrongly", seed, o)
			}
			for _, address := range []uint64{o.Address - 1, o.Address, o.Address + o.Size - 1, o.Address + o.Size} {
				want := slices.IndexFunc(objects, func(o Object) bool { return address-o.Address < o.Size })
				if got, ok := d.Find(address); ok != (want >= 0) || ok && got != objects[want] {
					t.Fatalf("seed %d: %#x is in %v, want object %d", seed, address, got, want)
				}
			}
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(write([]Object{{Address: 4096, Size: 16, HasPointers: true}, {Address: 4128, Size: 16}, {Address: 1 << 40, Size: 8}}))
	f.Add(write([]Object{{Address: 4096, Size: 16}, {Address: 4104, Size: 24}}))
	f.Fuzz(func(t *testing.T, dump []byte) {
		d, err := Open(t.Context(), bytes.NewReader(dump), int64(len(dump)))
		if err != nil {
			return
		}
		for o := range d.Objects {
			if found, _ := d.Find(o.Address + o.Size - 1); found != o {
				t.Fatalf("%v is found as %v", o, found)
			}
			for offset := range d.Contents(o).Pointers() {
				d.Find(d.Contents(o).Word(offset))
			}
		}
		_ = slices.Collect(d.Goroutines)
		if d.Err() != nil {
			t.Fatalf("it was read once, and then: %v", d.Err())
		}
	})
}
