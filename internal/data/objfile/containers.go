package objfile

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/hex"
	"errors"
	"io"
	"strings"
)

var errCutShort = errors.New("it is cut short")

func (m *image) addSegment(content []byte, address, offset, size uint64) error {
	if offset > uint64(len(content)) || size > uint64(len(content))-offset {
		return errCutShort
	}
	m.segments = append(m.segments, segment{address, content[offset : offset+size]})
	return nil
}

func readELF(content []byte) (image, error) {
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return image{}, err
	}
	m := image{arch: file.Machine.String(), fixed: file.Type == elf.ET_EXEC}
	if arch, ok := map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_386: "386", elf.EM_AARCH64: "arm64", elf.EM_ARM: "arm"}[file.Machine]; ok {
		m.arch = arch
	}
	var shift uint64
	for _, prog := range file.Progs {
		if prog.Type != elf.PT_LOAD {
			continue
		}
		if err := m.addSegment(content, prog.Vaddr, prog.Off, prog.Filesz); err != nil {
			return m, err
		}
		if prog.Flags&elf.PF_X != 0 {
			shift = prog.Vaddr - prog.Off
		}
	}
	m.linked = func(offset uint64) uint64 { return offset + shift }
	const noteHeader = 16
	if section := file.Section(".note.gnu.build-id"); section != nil {
		if note, err := section.Data(); err == nil && len(note) > noteHeader {
			m.buildID = hex.EncodeToString(note[noteHeader:])
		}
	}
	m.dwarf = file.DWARF
	m.debugSection = func(name string) []byte {
		if section := file.Section(".debug_" + name); section != nil {
			data, _ := section.Data()
			return data
		}
		return nil
	}
	// A stripped binary has no symbols, and is read without them.
	symbols, _ := file.Symbols()
	for _, s := range symbols {
		m.symbols = append(m.symbols, dataSymbol{s.Name, s.Value, s.Size})
	}
	return m, nil
}

func readMachO(content []byte) (image, error) {
	file, err := macho.NewFile(bytes.NewReader(content))
	if err != nil {
		return image{}, err
	}
	m := image{arch: strings.ToLower(strings.TrimPrefix(file.Cpu.String(), "Cpu"))}
	text := file.Segment("__TEXT")
	if text == nil {
		return m, errors.New("it has no code")
	}
	m.linked = func(offset uint64) uint64 { return offset - text.Offset + text.Addr }
	m.dwarf = file.DWARF
	m.debugSection = func(name string) []byte {
		// Names are cut to sixteen bytes.
		for _, name := range []string{"__debug_" + name, "__zdebug_" + name} {
			if section := file.Section(name[:min(len(name), 16)]); section != nil {
				return unzipped(section.Data())
			}
		}
		return nil
	}
	for _, load := range file.Loads {
		if s, ok := load.(*macho.Segment); ok && s.Memsz > 0 {
			if err := m.addSegment(content, s.Addr, s.Offset, s.Filesz); err != nil {
				return m, err
			}
		}
	}
	if file.Symtab != nil {
		for _, s := range file.Symtab.Syms {
			m.symbols = append(m.symbols, dataSymbol{name: strings.TrimPrefix(s.Name, "_"), address: s.Value})
		}
	}
	return m, nil
}

func readPE(content []byte) (image, error) {
	file, err := pe.NewFile(bytes.NewReader(content))
	if err != nil {
		return image{}, err
	}
	m := image{arch: map[uint16]string{pe.IMAGE_FILE_MACHINE_AMD64: "amd64", pe.IMAGE_FILE_MACHINE_I386: "386", pe.IMAGE_FILE_MACHINE_ARM64: "arm64"}[file.Machine]}
	var base uint64
	switch header := file.OptionalHeader.(type) {
	case *pe.OptionalHeader64:
		base = header.ImageBase
	case *pe.OptionalHeader32:
		base = uint64(header.ImageBase)
	}
	m.linked = func(offset uint64) uint64 { return base + offset }
	m.dwarf = file.DWARF
	m.debugSection = func(name string) []byte {
		if section := cmp.Or(file.Section(".debug_"+name), file.Section(".zdebug_"+name)); section != nil {
			return unzipped(section.Data())
		}
		return nil
	}
	for _, s := range file.Sections {
		if err := m.addSegment(content, base+uint64(s.VirtualAddress), uint64(s.Offset), uint64(s.Size)); err != nil {
			return m, err
		}
	}
	for _, s := range file.Symbols {
		if section := int(s.SectionNumber) - 1; section >= 0 && section < len(m.segments) {
			m.symbols = append(m.symbols, dataSymbol{name: s.Name, address: m.segments[section].address + uint64(s.Value)})
		}
	}
	return m, nil
}

// unzipped undoes the compression that the linker gives to debug sections outside ELF.
func unzipped(data []byte, err error) []byte {
	const header = len("ZLIB") + 8
	if err != nil || len(data) < header || !bytes.HasPrefix(data, []byte("ZLIB")) {
		return data
	}
	reader, err := zlib.NewReader(bytes.NewReader(data[header:]))
	if err != nil {
		return nil
	}
	data, _ = io.ReadAll(reader)
	return data
}
