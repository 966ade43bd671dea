package program

import (
	"go/ast"
	"path"
	"slices"
	"strings"

	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/sys/source"
)

// Under a line directive, a profile has the directive's places. The model and the compiler's reasons have the Go file's.

// Directive is the place that line directives give to a line of Go.
type Directive struct {
	Place
	// Others are more lines of the Go file that have the same place, and that the profile cannot tell from it.
	Others []int
}

// directedLine is a line of one of the user's files that have directives.
type directedLine struct {
	source.DirectedLine
	file *File
}

func (d directedLine) inGo() Place { return Place{d.file.Name, d.GoLine} }

// directedFiles returns the user's files that have line directives.
func (m *Model) directedFiles() (files []*File) {
	m.unit("")
	for _, u := range m.units {
		for _, name := range u.Directed {
			if f := m.open(name); m.unitOf[name] == u && f.isWhole {
				if f.parse(); f.syntax != nil {
					files = append(files, f)
				}
			}
		}
	}
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Name, b.Name) })
	return files
}

// IsDirected reports whether a file is one of the user's that have line directives.
func (m *Model) IsDirected(file string) bool {
	return m.Owns(file) && slices.Contains(m.unit(file).Directed, file)
}

// HasDirectives reports whether any of the user's code is under a line directive.
func (m *Model) HasDirectives() bool { return len(m.directedFiles()) > 0 }

// names reports whether a function of a profile goes by the package's name.
func (u *Unit) names(function profile.Function) bool {
	pkg := symbol.Package(function.Name)
	return u.Path == pkg || u.Name == "main" && pkg == "main"
}

// contradicts reports whether the file declares a function elsewhere than a profile has it. It was then generated anew, and would give false causes.
func (f *File) contradicts(function profile.Function) bool {
	// The compiler's wrapper of a method has the method's name, and no place.
	return function.File != profile.WrapperFile && f.model.unitOf[f.Name].names(function) && slices.ContainsFunc(f.syntax.Decls, func(decl ast.Decl) bool {
		return source.Holds(f.tokens, decl, function.Name, 0) && !source.Holds(f.tokens, decl, function.Name, int(function.StartLine))
	})
}

// linesOf returns the lines of a function of a profile by their numbers there, if it lies in one of some files.
func (m *Model) linesOf(function profile.Function, files []*File) map[int][]directedLine {
	var lines []directedLine
	isOf := func(u *Unit) bool { return u != nil && u.Own && u.names(function) }
	// A closure goes by the package that it was inlined into.
	if !slices.ContainsFunc(m.listing.Units, isOf) {
		return nil
	}
	for _, f := range files {
		for _, decl := range f.syntax.Decls {
			if !source.Holds(f.tokens, decl, function.Name, int(function.StartLine)) {
				continue
			}
			own := source.DirectedLines(f.tokens, decl)
			if slices.ContainsFunc(own, func(line source.DirectedLine) bool { return path.Base(line.File) == path.Base(function.File) }) {
				for _, line := range own {
					lines = append(lines, directedLine{line, f})
				}
			}
		}
	}
	byNumber := map[int][]directedLine{}
	for _, line := range preferring(lines, func(d directedLine) bool { return isOf(m.unitOf[d.file.Name]) }) {
		byNumber[line.Line] = append(byNumber[line.Line], line)
	}
	return byNumber
}

// preferring returns the lines that pass a test, or all if none does.
func preferring(lines []directedLine, test func(directedLine) bool) []directedLine {
	if len(lines) < 2 {
		return lines
	}
	if passing := slices.DeleteFunc(slices.Clone(lines), func(d directedLine) bool { return !test(d) }); len(passing) > 0 {
		return passing
	}
	return lines
}

// directedFrames returns, for each location of a profile that has any, the lines that each of its frames may be.
//
// Go's own profiler gives all lines of a function the file of the first that it saw, so a file counts only if trustsFiles.
func (m *Model) directedFrames(p *profile.Profile, trustsFiles bool) map[uint32][][]directedLine {
	files := slices.DeleteFunc(m.directedFiles(), func(f *File) bool { return slices.ContainsFunc(p.Functions, f.contradicts) })
	if len(files) == 0 {
		return nil
	}
	byFunction := make([]map[int][]directedLine, len(p.Functions))
	for i, function := range p.Functions {
		byFunction[i] = m.linesOf(function, files)
	}
	found := map[uint32][][]directedLine{}
	for l := range uint32(len(p.Locations)) {
		frames := p.Frames.Row(int(l))
		for i, frame := range frames {
			lines, name := byFunction[frame.Function][int(frame.Line)], path.Clean(p.Functions[frame.Function].File)
			if len(lines) == 0 {
				continue
			} else if found[l] == nil {
				found[l] = make([][]directedLine, len(frames))
			}
			if trustsFiles {
				lines = preferring(lines, func(d directedLine) bool { return path.Base(d.File) == path.Base(name) })
				lines = preferring(lines, func(d directedLine) bool { return strings.HasSuffix("/"+d.File, "/"+strings.TrimLeft(name, "./")) })
			}
			found[l][i] = lines
		}
	}
	return found
}

// WithDirectivePaths gives the files that directives name their whole paths. A name such as parser.y means nothing without its folder.
func (m *Model) WithDirectivePaths(p *profile.Profile) *profile.Profile {
	directed := m.directedFrames(p, true)
	if len(directed) == 0 {
		return p
	}
	moved := map[uint32][]profile.Position{}
	for l, frames := range directed {
		moved[l] = p.Positions(l)
		for i, lines := range frames {
			if len(lines) > 0 {
				moved[l][i].File = lines[0].File
			}
		}
	}
	return p.Relocated(func(s, depth int) []profile.Position { return moved[p.Stacks.Row(s)[depth]] })
}

// InGoFiles returns a profile in which the user's code under line directives stands in its Go files.
//
// Several lines may have one place. A frame then goes to one that calls its callee, or of which allocates says
// that it could have called that. Among equals it goes to the nearest to its directive.
func (m *Model) InGoFiles(p *profile.Profile, trustsFiles bool, allocates func(line Place, callee string) bool) *profile.Profile {
	directed := m.directedFrames(p, trustsFiles)
	if len(directed) == 0 {
		return p
	}
	type key struct {
		location uint32
		callee   string
	}
	moved := map[key][]profile.Position{}
	return p.Relocated(func(s, depth int) []profile.Position {
		k := key{location: p.Stacks.Row(s)[depth]}
		if directed[k.location] == nil {
			return nil
		}
		if k.callee = calleeAt(p, s, depth); moved[k] == nil {
			moved[k] = p.Positions(k.location)
			for i, callee := 0, k.callee; i < len(moved[k]); i, callee = i+1, moved[k][i].Name {
				if lines := directed[k.location][i]; len(lines) > 0 {
					line, at := m.choose(lines, callee, allocates), &moved[k][i]
					at.File, at.Line, at.StartLine = line.file.Name, int32(line.GoLine), 0
				}
			}
		}
		return moved[k]
	})
}

// calleeAt names the function that a location of a stack calls, if any.
func calleeAt(p *profile.Profile, s, depth int) string {
	if depth == 0 {
		allocator, _, _ := p.Label(s, run.AllocatorLabel)
		return allocator
	}
	if frames := p.Frames.Row(int(p.Stacks.Row(s)[depth-1])); len(frames) > 0 {
		return p.Functions[frames[len(frames)-1].Function].Name
	}
	return ""
}

func (m *Model) choose(lines []directedLine, callee string, allocates func(Place, string) bool) directedLine {
	lines = preferring(lines, func(d directedLine) bool { return !d.IsBrace })
	lines = preferring(lines, func(d directedLine) (fits bool) {
		// A line that the model fails on is simply not preferred.
		_ = m.Guard(func() { fits = d.file.On(d.GoLine).CallOf(callee).Exists() || allocates(d.inGo(), callee) })
		return fits
	})
	chosen := slices.MinFunc(lines, func(a, b directedLine) int { return a.Distance - b.Distance })
	directive := m.sampled[chosen.inGo()]
	directive.Place = Place{chosen.File, chosen.Line}
	for _, other := range lines {
		if other.file == chosen.file && other.GoLine != chosen.GoLine && !slices.Contains(directive.Others, other.GoLine) {
			directive.Others = append(directive.Others, other.GoLine)
		}
	}
	m.sampled[chosen.inGo()] = directive
	// A snapshot keeps the files that were asked for.
	m.File(chosen.file.Name)
	m.File(chosen.File)
	return chosen
}

// Directive returns the place that line directives give to a line, if that is another. Of several
// on one line it is the one that InGoFiles met, or else the first.
func (m *Model) Directive(line Place) (Directive, bool) {
	directive, isSampled := m.sampled[line]
	if !isSampled && m.IsDirected(line.File) {
		if first := m.File(line.File).Covering(line.Line).First(func(n Node) bool { return n.FirstLine() == line.Line }); first.Exists() {
			directive.File, directive.Line = source.Place(first.file.tokens, first.Pos())
		}
	}
	return directive, directive.File != "" && directive.Place != line
}
