package source

import (
	"go/scanner"
	"go/token"
	"strings"
)

// Span is a part of a line that is worth a colour, between two offsets in bytes.
type Span struct {
	From, To int
	// Class is "keyword", "string", "number" or "comment".
	Class string
}

// Spans returns the coloured parts of a line. Only Go and its assembly have any.
func (f *File) Spans(line int) []Span {
	if f.spans == nil {
		f.spans = map[int][]Span{}
		if strings.HasSuffix(f.Path, ".go") || strings.HasSuffix(f.Path, ".s") {
			f.scan()
		}
	}
	return f.spans[line]
}

// scan reads the whole file, since a comment or a raw string may have begun on any line before.
func (f *File) scan() {
	var text []byte
	for number := range f.lines() {
		// The scanner drops carriage returns from its literals, which would shift their ends.
		text = append(append(text, strings.ReplaceAll(f.Line(number+1), "\r", " ")...), '\n')
	}
	positions := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(positions, text, nil, scanner.ScanComments)
	for pos, kind, literal := s.Scan(); kind != token.EOF; pos, kind, literal = s.Scan() {
		class := classOf(kind)
		if class == "" {
			continue
		}
		at := positions.PositionFor(pos, false)
		line, from := at.Line, at.Column-1
		for part := range strings.SplitSeq(literal, "\n") {
			f.spans[line] = append(f.spans[line], Span{from, from + len(part), class})
			line, from = line+1, 0
		}
	}
}

func classOf(kind token.Token) string {
	switch {
	case kind.IsKeyword():
		return "keyword"
	case kind == token.STRING, kind == token.CHAR:
		return "string"
	case kind == token.INT, kind == token.FLOAT, kind == token.IMAG:
		return "number"
	case kind == token.COMMENT:
		return "comment"
	}
	return ""
}

// Around returns the lines to show with one: its declaration, or as much of that as is near.
func (f *File) Around(line int) (first, last int) {
	const margin, reach = 8, 120
	first, last = line-margin, line+margin
	if fset, syntax := f.Syntax(); syntax != nil {
		for _, decl := range syntax.Decls {
			if from, to := fset.PositionFor(decl.Pos(), false).Line, fset.PositionFor(decl.End(), false).Line; from <= line && line <= to {
				first, last = max(min(from, line-2), line-reach), min(max(to, line+2), line+reach)
			}
		}
	}
	return max(first, 1), min(last, len(f.lines()))
}
