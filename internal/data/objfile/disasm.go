package objfile

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"golang.org/x/arch/arm/armasm"
	"golang.org/x/arch/arm64/arm64asm"
	"golang.org/x/arch/x86/x86asm"

	"github.com/hone/hone/internal/model/profile"
)

// Function is the extent of a function's code.
type Function struct {
	Name       string
	Entry, End uint64
}

// Instruction is one instruction, and the source that it came from.
type Instruction struct {
	Address uint64
	Text    string
	// Function differs from the one disassembled where a call was inlined.
	Function, File string
	Line           int
	// Calls is the function that the instruction calls or jumps to, if it names one.
	Calls string
	// Stack has the instruction's line in its function, and then in each that it was inlined into.
	Stack []profile.Call
}

// FunctionAt returns the function that holds an address which Locate gave.
func (b *Binary) FunctionAt(pc uint64) Function {
	function := b.table.Funcs[b.functionAt(pc)]
	return Function{function.Name, function.Entry, function.End}
}

// Disassemble decodes a function in Go's syntax, or on x86 in Intel's.
func (b *Binary) Disassemble(f Function, intel bool) ([]Instruction, error) {
	decode, err := b.decoder(intel)
	if err != nil {
		return nil, err
	}
	code := b.from(f.Entry)
	if uint64(len(code)) < f.End-f.Entry {
		return nil, fmt.Errorf("%s does not hold the code of %s", b.Path, f.Name)
	}
	// A variable must come after the mark of size 0 that starts its section.
	slices.SortFunc(b.symbols, func(x, y dataSymbol) int {
		return cmp.Or(cmp.Compare(x.address, y.address), cmp.Compare(x.size, y.size))
	})
	holder := b.functionAt(f.Entry)
	var instructions []Instruction
	for pc := f.Entry; pc < f.End; {
		calls := b.table.calls(holder, pc)
		innermost := calls[0]
		if innermost.line < 0 {
			// The rest is padding.
			break
		}
		instruction := Instruction{Address: pc, Function: innermost.Name, File: innermost.File, Line: innermost.line}
		for i, c := range calls {
			instruction.Stack = append(instruction.Stack, profile.Call{Function: c.Name, File: c.File, Line: c.line, Inlined: i < len(calls)-1})
		}
		text, size := decode(code[pc-f.Entry:f.End-f.Entry], pc, func(address uint64) (string, uint64) {
			if i := b.functionAt(address); i >= 0 {
				instruction.Calls = b.table.Funcs[i].Name
				// The linker's name tells an assembly routine from its wrapper, as go tool objdump does.
				name, _ := b.symbolAt(b.table.Funcs[i].Entry)
				if !strings.HasPrefix(name, instruction.Calls) {
					name = instruction.Calls
				}
				return name, b.table.Funcs[i].Entry
			}
			return b.symbolAt(address)
		})
		mnemonic, _, _ := strings.Cut(strings.ToUpper(text), " ")
		if !slices.Contains([]string{"CALL", "JMP", "BL", "B"}, mnemonic) || instruction.Calls == f.Name && mnemonic != "CALL" {
			instruction.Calls = ""
		}
		instruction.Text = text
		instructions = append(instructions, instruction)
		pc += uint64(size)
	}
	return instructions, nil
}

func (b *Binary) symbolAt(address uint64) (string, uint64) {
	i := sort.Search(len(b.symbols), func(i int) bool { return b.symbols[i].address > address }) - 1
	if i < 0 || b.symbols[i].address == 0 || address-b.symbols[i].address >= max(b.symbols[i].size, 1) {
		return "", 0
	}
	return b.symbols[i].name, b.symbols[i].address
}

// decodeFunc returns the text and the size of the instruction that code starts with.
type decodeFunc func(code []byte, pc uint64, lookup func(uint64) (string, uint64)) (text string, size int)

func (b *Binary) decoder(intel bool) (decodeFunc, error) {
	const undecodable = "?"
	switch b.arch {
	case "amd64", "386":
		bits, syntax := map[string]int{"amd64": 64, "386": 32}[b.arch], x86asm.GoSyntax
		if intel {
			syntax = x86asm.IntelSyntax
		}
		return func(code []byte, pc uint64, lookup func(uint64) (string, uint64)) (string, int) {
			inst, err := x86asm.Decode(code, bits)
			if err != nil || inst.Len == 0 || inst.Op == 0 {
				return undecodable, 1
			}
			return syntax(inst, pc, lookup), inst.Len
		}, nil
	case "arm64":
		return func(code []byte, pc uint64, lookup func(uint64) (string, uint64)) (string, int) {
			inst, err := arm64asm.Decode(code)
			if err != nil {
				return undecodable, 4
			}
			return arm64asm.GoSyntax(inst, pc, lookup, nil), 4
		}, nil
	case "arm":
		return func(code []byte, pc uint64, lookup func(uint64) (string, uint64)) (string, int) {
			inst, err := armasm.Decode(code, armasm.ModeARM)
			if err != nil {
				return undecodable, 4
			}
			return armasm.GoSyntax(inst, pc, lookup, nil), 4
		}, nil
	}
	return nil, fmt.Errorf("%s is for %s, and hone disassembles amd64, 386, arm64 and arm; hone list shows the cost of each line", b.Path, b.arch)
}
