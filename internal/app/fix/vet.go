package fix

import (
	"context"
	"slices"
	"time"

	"github.com/hone/hone/internal/app/behaviour"
	"github.com/hone/hone/internal/measure/suite"
	"github.com/hone/hone/internal/model/symbol"
	"github.com/hone/hone/internal/sys/toolchain"
)

// vet tests a batch and compares its behaviour. If something is wrong, it returns the first fix with which that is so.
func (j *job) vet(ctx context.Context, batch []*attempt) (culprit *attempt, err error) {
	for sound, unsound := 0, len(batch)+1; unsound-sound > 1; {
		n := min(len(batch), unsound)
		if culprit != nil {
			n = (sound + unsound) / 2
		}
		trouble, err := j.troubleWith(ctx, batch[:n])
		if err != nil {
			return nil, err
		} else if trouble == "" {
			sound = n
		} else {
			unsound, culprit = n, batch[n-1]
			culprit.Reason = trouble
		}
	}
	return culprit, nil
}

func (j *job) packagesOf(batch ...*attempt) (packages []string) {
	for _, a := range batch {
		for path := range a.proposal.Files {
			packages = append(packages, j.graph.PackageOf(path).Path())
		}
		for _, t := range a.targets {
			packages = append(packages, t.Package)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(packages)))
}

func (j *job) troubleWith(ctx context.Context, batch []*attempt) (string, error) {
	j.Progress(nameOf(batch)+": testing", 0)
	if trouble, err := j.test(ctx, j.packagesOf(batch...), batch[len(batch)-1].after); err != nil || trouble != "" {
		return trouble, err
	}
	results, err := j.compareResults(ctx, batch)
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil {
		j.warn("hone could not compare what the old and the new code do: %v.", err)
	}
	for _, a := range batch {
		a.Tested, a.Results = j.reaches(j.packagesOf(a), a.path, a.Line), results
	}
	if results != nil && len(results.Different) > 0 {
		return symbol.Brief(results.Different[0].Function) + " gives other results: " + results.Different[0].Summary(), nil
	}
	return "", nil
}

// compareResults gives a draft only real inputs, since made-up ones need not keep to what it assumes.
func (j *job) compareResults(ctx context.Context, batch []*attempt) (*behaviour.Report, error) {
	after, packages := batch[len(batch)-1].after, j.packagesOf(batch...)
	tests := j.baselines[packages[0]].suite
	options := behaviour.Options{
		Tests: suite.Suite{Packages: packages, Pattern: tests.Pattern, Args: tests.Args, Timeout: tests.Timeout}, Seed: 1, OnlyReal: batch[0].isDraft, Each: time.Second,
		Progress: func(stage string, _ time.Duration) { j.Progress(nameOf(batch)+": "+stage, 0) },
	}
	if slices.Contains(packages, toolchain.LooseFiles) {
		options.Tests.Packages = j.Packages
	}
	if len(j.Programs) == 0 {
		chosen := j.Options.Options
		narrow(&chosen, targetsOf(batch))
		options.Bench = chosen.Bench
	}
	var err error
	if options.Old, err = j.g.WithFiles(j.overlay(batch[0].before, after)); err != nil {
		return nil, err
	}
	if options.Tests.Go, err = j.g.WithFiles(j.overlay(after, after)); err != nil {
		return nil, err
	}
	return behaviour.Compare(ctx, options)
}
