package fix

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/app/experiment"
	"github.com/hone/hone/internal/data/format"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/finding"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/model/units"
	"github.com/hone/hone/internal/sys/proc"
	"github.com/hone/hone/internal/sys/toolchain"
)

// Kinds of Offer.
const (
	OfferGOGC = "gogc"
	OfferPGO  = "pgo"
)

// offer tries the settings that need no edit, on top of the proved fixes.
func (j *job) offer(ctx context.Context) error {
	if j.allowance.isTight || len(j.Failures) > 0 {
		return nil
	}
	if slices.Contains(j.Settings, OfferGOGC) {
		if err := j.offerGOGC(ctx); err != nil {
			return err
		}
	}
	if slices.Contains(j.Settings, OfferPGO) {
		return j.offerPGO(ctx)
	}
	return nil
}

func (j *job) decline(kind, setting, format string, args ...any) {
	j.Offers = append(j.Offers, Offer{Kind: kind, Setting: setting, Verdict: Rejected, Reason: fmt.Sprintf(format, args...), Rows: noRows()})
}

func gcShare(t *target) (share float64) {
	for _, f := range t.Findings {
		share += finding.Value(f.GCShare)
	}
	return share
}

func (j *job) offerGOGC(ctx context.Context) error {
	targets := costliest(j.newest, gcShare)
	current, _ := strconv.Atoi(cmp.Or(os.Getenv("GOGC"), "100"))
	switch {
	case current <= 0:
		j.decline(OfferGOGC, "GOGC", "the collector is off already")
		return nil
	case len(targets) == 0 || gcShare(targets[0]) < 2*j.Threshold:
		j.decline(OfferGOGC, "GOGC", "garbage collection takes too little of the time")
		return nil
	}
	var offers []Offer
	var sides []experiment.Side
	for _, factor := range []int{2, 4} {
		setting := fmt.Sprint("GOGC=", factor*current)
		sides = append(sides, experiment.Side{Label: setting, Env: []string{setting}})
		offers = append(offers, Offer{Kind: OfferGOGC, Setting: setting, Apply: fmt.Sprintf("Set %s where the program runs, or call debug.SetGCPercent(%d).", setting, factor*current)})
	}
	return j.measureOffers(ctx, offers, sides, targets[:1])
}

func (j *job) offerPGO(ctx context.Context) error {
	const setting = "default.pgo"
	i := slices.IndexFunc(j.graph.Roots, func(p *toolchain.Package) bool {
		return p.Name == "main" && slices.ContainsFunc(j.first.targets, func(t *target) bool { return t.Package == p.Path() })
	})
	if i < 0 {
		j.decline(OfferPGO, setting, "go looks for it only in a main package; try hone fix --program")
		return nil
	}
	main := j.graph.Roots[i]
	home := filepath.Join(main.Dir, setting)
	if _, err := os.Stat(home); err == nil || strings.Contains(" "+j.g.Vars["GOFLAGS"]+" "+strings.Join(j.BuildFlags, " "), "-pgo=") {
		j.decline(OfferPGO, setting, "the build has a profile already, or a -pgo flag")
		return nil
	}
	path := filepath.Join(j.g.WorkDir, setting)
	if err := j.writeCPUProfile(path); err != nil {
		j.decline(OfferPGO, setting, "%v", err)
		return nil
	}
	targets := costliest(j.first.targets, func(t *target) float64 {
		if t.Package != main.Path() {
			return 0
		}
		return float64(t.CPUSamples) + 1
	})
	apply := fmt.Sprintf("hone export %s --metric cpu -o %s", *j.Run, symbol.ShellWord(relative(j.Dir, home)))
	return j.measureOffers(ctx, []Offer{{Kind: OfferPGO, Setting: setting, Apply: apply}},
		[]experiment.Side{{Label: setting, Flags: []string{"-pgo=" + path}}}, targets[:min(len(targets), mostCompared)])
}

// writeCPUProfile writes what hone export would of the first run.
func (j *job) writeCPUProfile(path string) error {
	var profiles []*profile.Profile
	for _, t := range j.first.stored.Targets {
		for _, artifact := range t.Profiles {
			if artifact.Kind != run.ProfileCPU {
				continue
			}
			p, err := j.first.stored.Profile(artifact, format.DefaultLimit)
			if err != nil {
				return err
			}
			profiles = append(profiles, p)
		}
	}
	if profiles == nil {
		return errors.New("the run has no CPU profile")
	}
	merged, err := profile.Merge(profiles...)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	return errors.Join(pprof.Write(&encoded, merged), os.WriteFile(path, encoded.Bytes(), 0o666))
}

// measureOffers gives each offer its verdict. More memory is an offer's price, and no reason to reject it.
func (j *job) measureOffers(ctx context.Context, offers []Offer, sides []experiment.Side, targets []*target) error {
	sides = append([]experiment.Side{{Label: "without"}}, sides...)
	for i := range sides {
		sides[i].Files = j.overlay(j.workspace.Edited(), j.workspace.Edited())
	}
	m, err := j.measure(ctx, comparison{name: offers[0].Kind, sides: sides, targets: targets, store: j.scratch, sameBinary: offers[0].Kind == OfferGOGC})
	if err != nil {
		return err
	}
	basePeak := sync.OnceValue(func() *float64 { return j.peakMemory(ctx, m, 0, nil, targets[0]) })
	for i, offer := range offers {
		offer.Rows = slices.DeleteFunc(slices.Clone(m.rows), func(row compare.Row) bool { return row.Label != offer.Setting })
		harm, gain := j.judge(slices.DeleteFunc(slices.Clone(offer.Rows), func(row compare.Row) bool {
			if row.Unit == run.UnitPeakMemory {
				offer.BasePeakBytes, offer.PeakBytes = row.Base, row.Value
			}
			return row.Unit == run.UnitPeakMemory
		}), false)
		if m.stored == nil || m.outputsDiffer {
			harm = m.harm
		} else if len(j.Programs) == 0 {
			offer.BasePeakBytes, offer.PeakBytes = basePeak(), j.peakMemory(ctx, m, i+1, sides[i+1].Env, targets[0])
		}
		switch offer.Verdict = Proved; {
		case harm != "" || gain == "":
			offer.Verdict, offer.Reason, offer.Apply = Rejected, cmp.Or(harm, noDifference), ""
		case offer.BasePeakBytes == nil || offer.PeakBytes == nil:
			offer.Reason = gain + "; its price in memory could not be measured"
		default:
			offer.Reason = fmt.Sprintf("%s; peak memory went from %s to %s", gain, units.Bytes(*offer.BasePeakBytes), units.Bytes(*offer.PeakBytes))
		}
		j.Offers = append(j.Offers, offer)
	}
	return nil
}

// peakMemory runs one variant's benchmark for long enough to fill its heap, which a timing sample is too short for.
func (j *job) peakMemory(ctx context.Context, m *measurement, variant int, env []string, t *target) *float64 {
	binary, ok := m.stored.Binary(m.stored.Variants[variant].Binaries[t.Package])
	var options experiment.Options
	narrow(&options, []*target{t})
	cmd := proc.Command(ctx, binary, append([]string{"-test.run=^$", "-test.bench=" + options.Bench, "-test.benchtime=300ms"}, j.Measuring.Args...)...)
	cmd.Dir = m.stored.Targets[slices.IndexFunc(m.stored.Targets, func(stored run.Target) bool { return stored.Package == t.Package })].Dir
	cmd.Env = append(cmd.Environ(), env...)
	if !ok || cmd.Start() != nil {
		return nil
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	if peak := proc.WatchPeakMemory(cmd, exited); peak > 0 && cmd.ProcessState.Success() {
		return new(float64(peak))
	}
	return nil
}
