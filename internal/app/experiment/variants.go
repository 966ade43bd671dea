package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"go/version"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/hone/hone/internal/measure/capture"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/sys/git"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Axes are the flags that name variants, each with the values that it was given.
type Axes struct {
	Revs, Gos, Envs, VariantFlags []string
	Programs, Args                []string
	// Base is a stored run that stands in for the first variant.
	Base string
	// Archs repeats the comparison, and Emulators run the foreign ones: "COMMAND" or "ARCH=COMMAND".
	Archs, Emulators []string
	// Sides are variants that the caller has made up, the baseline first.
	Sides []Side
}

// Side is the working tree with some changes, which are never written.
type Side struct {
	Label string
	// Files maps a path to the content that is built in its place.
	Files      map[string][]byte
	Env, Flags []string
}

// variant is one side of the comparison, for one architecture.
type variant struct {
	label                     string
	rev, goName, arch         string
	stored                    bool
	program, args, env, flags []string
	emulator                  []string
	files                     map[string][]byte

	recording *capture.Recording
	g         *toolchain.Go
	revision  *git.Revision
}

// variants crosses the flags that were given several times. A flag given once applies to
// every variant, unless nothing else varies: then it is compared with its absence.
func (a Axes) variants() ([]*variant, error) {
	type axis struct {
		flag   string
		values []string
		set    func(v *variant, value string, words []string)
	}
	revs := a.Revs
	axes := []*axis{
		{"--go", a.Gos, func(v *variant, value string, _ []string) { v.goName = value }},
		{"--env", a.Envs, func(v *variant, _ string, words []string) { v.env = words }},
		{"--build-flags", a.VariantFlags, func(v *variant, _ string, words []string) { v.flags = joinFlagValues(words) }},
		{"--program", a.Programs, func(v *variant, value string, words []string) {
			if v.program = words; fileExists(value) {
				v.program = []string{value}
			}
		}},
		{"--args", a.Args, func(v *variant, _ string, words []string) { v.args = words }},
	}
	switch varies := slices.ContainsFunc(axes, func(x *axis) bool { return len(x.values) > 1 }); {
	case a.Base != "" && (varies || len(revs) > 0 || len(a.Archs) > 0 || len(a.Programs) > 0):
		return nil, errors.New("--base compares a stored run's benchmarks with the working tree, so it takes no other variants")
	case a.Base != "":
		revs = []string{a.Base, ""}
	case len(revs) == 1:
		revs = []string{revs[0], ""}
	case len(revs) == 0 && !varies && len(a.Sides) == 0:
		given := slices.DeleteFunc(slices.Clone(axes[:3]), func(x *axis) bool { return len(x.values) == 0 })
		if len(given) > 1 {
			return nil, fmt.Errorf("it is not clear whether %s or %s is to be compared; give one of them twice", given[0].flag, given[1].flag)
		} else if len(given) == 1 {
			given[0].values = []string{"", given[0].values[0]}
		} else {
			revs = []string{"HEAD", ""}
		}
	}
	axes = append([]*axis{{"--rev", revs, func(v *variant, value string, _ []string) { v.rev, v.stored = value, value != "" && value == a.Base }}}, axes...)
	variants := []*variant{{}}
	if len(a.Sides) > 0 {
		variants = nil
		for _, side := range a.Sides {
			variants = append(variants, &variant{label: side.Label, files: side.Files, env: side.Env, flags: side.Flags})
		}
	}
	for _, x := range axes {
		var crossed []*variant
		for _, v := range variants {
			for _, value := range x.values {
				words, err := shlex.Split(value)
				if err != nil && x.flag != "--rev" {
					return nil, fmt.Errorf("%s %s: %w", x.flag, value, err)
				}
				next := *v
				if x.set(&next, value, words); len(x.values) > 1 {
					next.label = strings.TrimPrefix(next.label+", "+labelOf(x.flag, value, words), ", ")
				}
				crossed = append(crossed, &next)
			}
		}
		if crossed != nil {
			variants = crossed
		}
	}
	for i, v := range variants {
		if slices.ContainsFunc(v.env, func(entry string) bool { return !strings.Contains(entry, "=") }) {
			return nil, errors.New("--env takes NAME=VALUE, or several with spaces between")
		}
		if slices.ContainsFunc(variants[:i], func(other *variant) bool { return other.label == v.label }) {
			v.label += fmt.Sprint(" #", i+1)
		}
	}
	return a.forEachArch(variants)
}

// splitProgram moves the words that follow a package to the arguments.
func (v *variant) splitProgram() {
	if !strings.HasSuffix(v.program[len(v.program)-1], ".go") {
		v.program, v.args = v.program[:1], slices.Concat(v.program[1:], v.args)
	}
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func labelOf(flag, value string, words []string) string {
	switch {
	case flag == "--rev":
		return cmp.Or(value, run.LabelWorkingTree)
	case flag == "--env" && value != "":
		// Labels are printed, stored and exported.
		secretName := regexp.MustCompile(`(?i)token|secret|pass|key|auth|credential|dsn|url`)
		shown := slices.Clone(words)
		for i, entry := range shown {
			if name, _, _ := strings.Cut(entry, "="); secretName.MatchString(name) {
				shown[i] = name + "=…"
			}
		}
		return strings.Join(shown, " ")
	}
	return cmp.Or(value, run.LabelDefault)
}

// joinFlagValues turns "-tags x" into "-tags=x", the form that the toolchain package reads.
func joinFlagValues(words []string) (flags []string) {
	for i := 0; i < len(words); i++ {
		takesValue := slices.Contains([]string{"gcflags", "ldflags", "asmflags"}, strings.TrimLeft(words[i], "-"))
		if i+1 < len(words) && !strings.Contains(words[i], "=") && (takesValue || !strings.HasPrefix(words[i+1], "-")) {
			flags = append(flags, words[i]+"="+words[i+1])
			i++
		} else {
			flags = append(flags, words[i])
		}
	}
	return flags
}

var qemuNames = map[string]string{"amd64": "x86_64", "386": "i386", "arm64": "aarch64", "loong64": "loongarch64", "mipsle": "mipsel", "mips64le": "mips64el"}

func (a Axes) forEachArch(variants []*variant) (all []*variant, err error) {
	archs := a.Archs
	if len(archs) == 0 {
		archs = []string{""}
	}
	for _, arch := range archs {
		native := arch == runtime.GOARCH || arch == "386" && runtime.GOARCH == "amd64"
		var emulator []string
		for _, given := range a.Emulators {
			only, command, qualified := strings.Cut(given, "=")
			if !qualified || strings.Contains(only, " ") {
				only, command = "", given
			}
			if only == arch || only == "" && !native {
				if emulator, err = shlex.Split(command); err != nil || len(emulator) == 0 {
					return nil, fmt.Errorf("--exec %q is not a command", given)
				}
				if _, err := exec.LookPath(emulator[0]); err != nil {
					return nil, fmt.Errorf("--exec %s is not on the PATH; Debian has the emulators in qemu-user", emulator[0])
				}
			}
		}
		if arch != "" && !native && emulator == nil {
			return nil, fmt.Errorf("this machine cannot run %s binaries; give an emulator, as in --exec qemu-%s", arch, cmp.Or(qemuNames[arch], arch))
		}
		for _, v := range variants {
			copied := *v
			copied.arch, copied.emulator = arch, emulator
			all = append(all, &copied)
		}
	}
	return all, nil
}

// findGo returns the variant's go command, not yet turned back to its revision.
func (v *variant) findGo(options capture.Options) (*toolchain.Go, error) {
	settings := toolchain.Settings{Dir: options.Dir, Flags: slices.Concat(options.BuildFlags, v.flags), Env: slices.Clone(v.env), WorkDir: v.recording.WorkDir()}
	if v.arch != "" {
		settings.Env = append(settings.Env, "GOARCH="+v.arch)
	}
	release := "go" + strings.TrimPrefix(v.goName, "go")
	switch {
	case v.goName == "":
	case v.goName == "local":
		settings.Env = append(settings.Env, "GOTOOLCHAIN=local")
	case version.IsValid(release) && release != "go":
		if version.Lang(release) == release {
			local, err := toolchain.Find(v.recording.Context(), settings)
			if err == nil && version.Lang(local.Vars["GOVERSION"]) == release {
				return local, nil
			}
			release += ".0"
		}
		settings.Env = append(settings.Env, "GOTOOLCHAIN="+release)
	default:
		settings.Command, settings.Env = v.goName, append(settings.Env, "GOTOOLCHAIN=local", "GOROOT=")
		if inRoot := filepath.Join(v.goName, "bin", "go"); fileExists(inRoot) {
			settings.Command = inRoot
		}
		if _, err := exec.LookPath(settings.Command); err != nil {
			return nil, fmt.Errorf("--go %s is neither a release such as go1.27.3, nor a go command, nor a GOROOT", v.goName)
		}
		if strings.ContainsAny(settings.Command, `/\`) {
			settings.Command, _ = filepath.Abs(settings.Command)
		}
	}
	g, err := toolchain.Find(v.recording.Context(), settings)
	if err != nil && v.goName != "" {
		return nil, fmt.Errorf("cannot use the toolchain %s: %w", v.goName, err)
	}
	return g, err
}

// atRevision returns a go command that sees the variant's revision in place of the working
// tree. An overlay does that without a second checkout, so ignored files, relative replace
// lines and the build cache all work as they are.
func (v *variant) atRevision(g *toolchain.Go, withCurrentTests bool) (*toolchain.Go, error) {
	if v.revision == nil {
		return g.WithFiles(v.files)
	}
	return AtRevision(g, v.revision, withCurrentTests)
}

// AtRevision returns a go command that builds a revision, with its own tests or with the working tree's.
func AtRevision(g *toolchain.Go, revision *git.Revision, withCurrentTests bool) (*toolchain.Go, error) {
	files := maps.Clone(revision.Files)
	maps.DeleteFunc(files, func(path string, content []byte) bool {
		isTest := strings.HasSuffix(path, "_test.go") || strings.Contains(filepath.ToSlash(strings.TrimPrefix(path, g.Dir)), "/testdata/")
		// A new data file does no harm, and a new test may embed it.
		isSource := slices.Contains([]string{".go", ".s", ".c", ".h", ".syso", ".mod", ".work", ".pgo"}, filepath.Ext(path))
		return isTest && withCurrentTests || content == nil && !isSource
	})
	return g.WithFiles(files)
}

// note records what the build alone does not know.
func (v *variant) note() {
	stored := v.recording.Variant()
	stored.Label, stored.Emulator = v.label, strings.Join(v.emulator, " ")
	stored.NoteInput(run.InputEnvironment, v.env...)
	if v.g != nil {
		stored.BuildFlags = v.g.Flags
	}
	if v.revision != nil {
		stored.Commit, stored.Dirty = v.revision.Commit, false
	}
}
