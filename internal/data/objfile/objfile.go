// Package objfile reads Go executables in ELF, Mach-O and PE: names for addresses, instructions,
// and the types of variables. It only ever reads them. It needs no toolchain, and debug information only for types.
package objfile

import (
	"bytes"
	"debug/dwarf"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/model/profile"
)

// Binary is an executable, opened.
type Binary struct {
	Path string
	image
	table  *table
	byName map[string][]int
	// codePointers are the addresses of code that the data holds, sorted.
	codePointers []uint64
}

// image is what the three containers have in common.
type image struct {
	arch     string
	segments []segment
	symbols  []dataSymbol
	// buildID is what Go's profiles give for a mapping, on the systems where they give one.
	buildID string
	// linked returns the address, as linked, of an offset into a mapping of the code.
	linked func(offset uint64) uint64
	// fixed is true if the code always runs at the addresses that it was linked for.
	fixed bool
	// dwarf reads the debug information, and debugSection one of its sections, such as "loclists".
	dwarf        func() (*dwarf.Data, error)
	debugSection func(name string) []byte
}

type segment struct {
	address uint64
	data    []byte
}

type dataSymbol struct {
	name          string
	address, size uint64
}

// IsExecutable reports whether path is a file in one of the three containers.
func IsExecutable(path string) bool {
	// Looking into a pipe would take its first bytes from whoever reads it next.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 64)
	n, _ := io.ReadFull(file, head)
	return format.IsExecutable(head[:n])
}

// Open reads a Go executable.
func Open(path string) (*Binary, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, content)
}

func parse(path string, content []byte) (b *Binary, err error) {
	defer func() {
		// The standard library's parsers of executables may panic on a damaged one.
		if recover() != nil {
			err = errors.New("it is damaged")
		}
		if err != nil {
			b, err = nil, fmt.Errorf("cannot read the binary %s: %w", path, err)
		}
	}()
	b = &Binary{Path: path}
	switch {
	case !format.IsExecutable(content[:min(len(content), 64)]):
		err = errors.New("it is not an ELF, Mach-O or PE executable")
	case bytes.HasPrefix(content, []byte("\x7fELF")):
		b.image, err = readELF(content)
	case bytes.HasPrefix(content, []byte("MZ")):
		b.image, err = readPE(content)
	default:
		b.image, err = readMachO(content)
	}
	if err == nil {
		b.table, err = findTable(&b.image, content)
	}
	return b, err
}

// from returns the bytes from an address to the end of its segment.
func (m *image) from(address uint64) []byte {
	for _, s := range m.segments {
		if address >= s.address && address-s.address < uint64(len(s.data)) {
			return s.data[address-s.address:]
		}
	}
	return nil
}

func (m *image) symbol(name string) (uint64, bool) {
	for _, s := range m.symbols {
		if s.name == name {
			return s.address, true
		}
	}
	return 0, false
}

// unmapped undoes the shift that the system gave a position-independent binary as it loaded it.
func (b *Binary) unmapped(p *profile.Profile, location profile.Location) uint64 {
	if b.fixed || location.Mapping == profile.NoMapping {
		return location.Address
	}
	m := p.Mappings[location.Mapping]
	if m.Start == 0 {
		return location.Address
	}
	return b.linked(location.Address - m.Start + m.Offset)
}
