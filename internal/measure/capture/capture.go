// Package capture holds what every way of measuring shares: assembling a run, and
// storing the evidence that its findings need. It explains nothing.
package capture

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/hone/hone/internal/data/objfile"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/program"
	"github.com/hone/hone/internal/program/evidence"
	"github.com/hone/hone/internal/sys/git"
	"github.com/hone/hone/internal/sys/proc"
	"github.com/hone/hone/internal/sys/source"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Progress is told what hone is doing, and about how long is left, or 0 if that is unknown.
type Progress func(stage string, left time.Duration)

// Options are common to every way of measuring.
type Options struct {
	Dir        string
	BuildFlags []string
	Store      *store.Store
	// Name, if not empty, is given to the run.
	Name string
	// Step, if not empty, marks the run as a step of a longer job, which can then go on from it.
	Step     string
	Version  string
	Progress Progress
	Evidence
}

// Evidence says what is recorded besides the usual profiles.
type Evidence struct {
	// Probes counts what hot code does, in a run of its own. Holders finds what keeps memory alive.
	Probes, Holders bool
	// Wall takes an execution trace. If it is nil, that depends on what is measured.
	Wall *bool
}

// Recording is a run in the making.
type Recording struct {
	*store.Draft
	Run *run.Run

	ctx     context.Context
	options Options
	// variant is the one that builds, binaries and targets are added to.
	variant  int
	models   map[int]*program.Model
	graphs   map[int]*toolchain.Graph
	profiles map[string]*profile.Profile
	// opened is the executable that was read last.
	opened struct {
		hash   string
		binary *objfile.Binary
	}
}

// Begin starts a run of the given kind. The caller must Close it.
func Begin(ctx context.Context, kind string, options Options) (*Recording, error) {
	if options.Name != "" {
		if err := store.CheckName(options.Name); err != nil {
			return nil, err
		}
	}
	draft, err := options.Store.Begin()
	if err != nil {
		return nil, err
	}
	r := &run.Run{
		Kind: kind, Step: options.Step, Created: time.Now().UTC().Truncate(time.Second), Hone: options.Version, Machine: proc.Machine(),
		Variants: []run.Variant{newVariant()},
	}
	return &Recording{
		Draft: draft, Run: r, ctx: ctx, options: options,
		models: map[int]*program.Model{}, graphs: map[int]*toolchain.Graph{}, profiles: map[string]*profile.Profile{},
	}, nil
}

func newVariant() run.Variant {
	return run.Variant{Sources: map[string]string{}, Binaries: map[string]string{}}
}

// For returns the same recording, with builds and targets going to another variant.
func (r *Recording) For(variant int) *Recording {
	for len(r.Run.Variants) <= variant {
		r.Run.Variants = append(r.Run.Variants, newVariant())
	}
	other := *r
	other.variant = variant
	return &other
}

// Variant is the variant that the recording adds to. The pointer is good until the next call of For.
func (r *Recording) Variant() *run.Variant { return &r.Run.Variants[r.variant] }

// Context ends when the measurement is interrupted.
func (r *Recording) Context() context.Context { return r.ctx }

// Close removes the temporary files.
func (r *Recording) Close() { r.Discard() }

// FindGo returns the go command for this run's builds.
func (r *Recording) FindGo() (*toolchain.Go, error) {
	return toolchain.Find(r.ctx, toolchain.Settings{Dir: r.options.Dir, Flags: r.options.BuildFlags, WorkDir: r.WorkDir()})
}

// UseBuild notes the build that is measured, and returns its compiler.
func (r *Recording) UseBuild(g *toolchain.Go, graph *toolchain.Graph) *toolchain.Compiler {
	v := r.Variant()
	v.Modules = nil
	v.GoVersion, v.GOOS, v.GOARCH = g.Vars["GOVERSION"], g.Vars["GOOS"], g.Vars["GOARCH"]
	v.GoRoot, v.ModCache = filepath.ToSlash(g.Vars["GOROOT"]), filepath.ToSlash(g.Vars["GOMODCACHE"])
	v.BuildFlags, v.Env = r.options.BuildFlags, g.RecordedEnv()
	current := source.ModuleRoot(r.options.Dir)
	for _, m := range graph.MainModules() {
		at := len(v.Modules)
		if m.Dir == current {
			at = 0
		}
		v.Modules = slices.Insert(v.Modules, at, run.Module{Path: m.Path, Dir: filepath.ToSlash(m.Dir)})
	}
	// A program that the user asks for by name is theirs to study, wherever its module is kept.
	if root := graph.Roots; len(root) == 1 && root[0].Name == "main" && root[0].Module != nil && !root[0].Module.Main && !root[0].Standard {
		v.Modules = slices.Insert(v.Modules, 0, run.Module{Path: root[0].Module.Path, Dir: filepath.ToSlash(root[0].Module.Dir)})
	} else if len(v.Modules) > 0 {
		v.Commit, v.Dirty = git.Commit(r.ctx, v.Modules[0].Dir)
	}
	compiler := toolchain.NewCompiler(g, graph)
	compiler.OnCompile = func(pkg string) { r.options.Progress("asking the compiler about "+pkg, 0) }
	r.models[r.variant], r.graphs[r.variant] = program.New(evidence.NewBuild(r.ctx, compiler)), graph
	return compiler
}

// UseCheckout notes that the program was built elsewhere. Its evidence comes from the
// source around the working folder, as far as that matches the profiles.
func (r *Recording) UseCheckout(finder *source.Finder, checkout *evidence.Checkout) {
	v, roots := r.Variant(), finder.Roots()
	v.Foreign, v.GoRoot, v.ModCache = true, filepath.ToSlash(roots.GoRoot), filepath.ToSlash(roots.ModCache)
	for _, m := range roots.Main {
		v.Modules = append(v.Modules, run.Module{Path: m.Path, Dir: filepath.ToSlash(m.Dir)})
	}
	r.models[r.variant] = program.New(checkout)
}

// AddBinary stores the executable of a package.
func (r *Recording) AddBinary(pkg, path string) (err error) {
	r.Variant().Binaries[pkg], err = r.Draft.AddBinary(path)
	return notSaved(err)
}

// AddProfile stores a profile of a target.
func (r *Recording) AddProfile(target *run.Target, artifact run.Artifact, p *profile.Profile) error {
	artifact, err := r.Draft.AddProfile(artifact, p)
	r.profiles[artifact.File] = p
	target.Profiles = append(target.Profiles, artifact)
	return notSaved(err)
}

// AddTarget adds a target, and numbers its samples.
func (r *Recording) AddTarget(target run.Target) {
	taken := 0
	for _, earlier := range r.Run.Targets {
		taken += len(earlier.Samples)
	}
	for i := range target.Samples {
		target.Samples[i].Order = taken + i
	}
	target.Variant = r.variant
	r.Run.Targets = append(r.Run.Targets, target)
}

// Commit gathers the evidence and saves the run. After Ctrl-C it is marked incomplete.
func (r *Recording) Commit() (*store.Run, error) {
	r.Run.Incomplete = r.Run.Incomplete || r.ctx.Err() != nil
	for _, target := range r.Run.Targets {
		for i := range target.Profiles {
			if err := r.addStalls(&target, &target.Profiles[i]); err != nil {
				return nil, notSaved(err)
			}
		}
	}
	for variant := range r.models {
		if err := r.For(variant).addEvidence(); err != nil {
			return nil, notSaved(err)
		}
	}
	return r.Draft.Commit(r.Run, r.options.Name)
}

// ReadWhile checks the types of a file's package while it is built. Linking leaves a core idle, and the evidence will need them.
func (r *Recording) ReadWhile(file string, build func() error) error {
	var reading sync.WaitGroup
	defer reading.Wait()
	model := r.models[r.variant]
	reading.Go(func() { _ = model.Guard(func() { model.File(file).Package() }) })
	return build()
}

// addEvidence stores the code that the profiles run through, and the compiler's reasons about it.
func (r *Recording) addEvidence() error {
	r.options.Progress("reading the code", 0)
	model := r.models[r.variant]
	for _, target := range r.Run.Targets {
		if target.Variant != r.variant {
			continue
		}
		if err := r.placeDirectives(model, &target); err != nil {
			return err
		}
		if target.File != "" {
			model.File(target.File)
		}
		for _, artifact := range target.StoredProfiles() {
			p := r.profiles[artifact.File]
			for _, function := range p.Functions {
				model.File(function.File)
			}
			if !target.IsWorthReasons() {
				continue
			}
			if err := model.Guard(func() { model.Gather(p) }); err != nil {
				r.Run.Warnings = append(r.Run.Warnings, fmt.Sprintf("hone failed to gather the compiler's reasons for %s: %v. Please report this as a bug.", target.Name, err))
			}
		}
	}
	return evidence.Store(model.Snapshot(), r.Variant(), r.AddObject)
}

func notSaved(err error) error {
	if err != nil {
		return fmt.Errorf("cannot save the run: %w", err)
	}
	return nil
}

// Adopt makes the variant a copy of one in a stored run, with its source and evidence.
func (r *Recording) Adopt(stored *store.Run, variant run.Variant) error {
	*r.Variant() = variant
	for _, hash := range append(slices.Collect(maps.Values(variant.Sources)), variant.Evidence, variant.Program) {
		if content, ok := stored.Object(hash); ok {
			if _, err := r.AddObject(content); err != nil {
				return notSaved(err)
			}
		}
	}
	return nil
}
