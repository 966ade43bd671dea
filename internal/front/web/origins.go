package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/model/run"
)

// The page names what it shows by a list of IDs, with commas between. An ID is a stored run or
// something already in memory, and never a path or a URL: a request cannot make hone open either.
const (
	givenSources = "given"
	givenBases   = "given-base"
	uploadPrefix = "upload-"
	mostDrops    = 16
)

// heldFile is a profile in memory. Its group is the ID of all that were given or dropped with it.
type heldFile struct {
	id, group, name string
	profile         *profile.Profile
}

// heldFiles are the files of the command line, and those of the latest drops.
type heldFiles struct {
	lock  sync.Mutex
	given []heldFile
	drops [][]heldFile
}

// upload adds a file to a drop, or starts a drop if there is none with that ID.
func (h *heldFiles) upload(drop, name string, p *profile.Profile) heldFile {
	h.lock.Lock()
	defer h.lock.Unlock()
	at := slices.IndexFunc(h.drops, func(files []heldFile) bool { return files[0].group == drop })
	if at < 0 {
		// A number would mean another file once hone has been restarted.
		drop = uploadPrefix + strings.ToLower(rand.Text()[:8])
		h.drops = append(slices.Delete(h.drops, 0, max(len(h.drops)+1-mostDrops, 0)), nil)
		at = len(h.drops) - 1
	}
	file := heldFile{fmt.Sprint(drop, ".", len(h.drops[at])+1), drop, name, p}
	h.drops[at] = append(h.drops[at], file)
	return file
}

func (h *heldFiles) find(id string) []heldFile {
	h.lock.Lock()
	defer h.lock.Unlock()
	return slices.DeleteFunc(append(slices.Concat(h.drops...), h.given...), func(f heldFile) bool { return f.id != id && f.group != id })
}

// storedRun is a run as an ID names it: "@7", "@7/0" for one variant, and either with ":peak" for one moment.
type storedRun struct {
	*store.Run
	variant int
	role    string
}

// origins are what a list of IDs means.
type origins struct {
	runs  []storedRun
	files []heldFile
	// given is true for the command line's own sources and bases, which its flags apply to.
	given bool
}

// adopt reads the files among the command line's sources, and returns the list of IDs for them all.
func (s *Site) adopt(specs []string, fileID string) (string, error) {
	var ids, files []string
	for _, spec := range specs {
		if !input.IsRun(spec) {
			files = append(files, spec)
			continue
		}
		// A number goes on meaning the same run, where @last would not.
		r, err := s.openRun(spec)
		if err != nil {
			return "", err
		}
		ids = append(ids, r.id())
	}
	profiles, names, err := s.Loader.ReadEveryKind(context.Background(), files)
	if err != nil {
		return "", err
	}
	for i, p := range profiles {
		if s.Binary != nil {
			if p, err = s.Binary.Symbolize(p, false); err != nil {
				return "", err
			}
		}
		s.files.given = append(s.files.given, heldFile{fileID, fileID, names[i], p})
	}
	if len(files) > 0 {
		ids = append(ids, fileID)
	}
	return strings.Join(ids, ","), nil
}

// newestRun returns no ID if there are no runs: the page then asks for a profile.
func (s *Site) newestRun() (string, error) {
	kept, err := store.Locate(s.Loader.Dir)
	if err != nil {
		return "", err
	}
	if numbers, err := kept.Numbers(); err != nil || len(numbers) == 0 {
		return "", err
	}
	r, err := s.Loader.NewestRun(func(t *run.Target) bool {
		_, has := targetOf(t, "").metric(s.Query.Metric)
		return s.Query.Metric == "" || has
	})
	if err != nil {
		return "", err
	}
	return r.Ref(), nil
}

func (s *Site) openRun(id string) (storedRun, error) {
	ref, role, _ := strings.Cut(id, ":")
	ref, variant, chosen := strings.Cut(ref, "/")
	if err := input.CheckRole(role); err != nil {
		return storedRun{}, err
	}
	r, err := s.Loader.OpenRun(ref)
	if err != nil {
		return storedRun{}, err
	}
	index := len(r.Variants) - 1
	if chosen {
		index, err = strconv.Atoi(variant)
	}
	if err != nil || index < 0 || index >= len(r.Variants) {
		return storedRun{}, fmt.Errorf("%s has no variant %q", r.Ref(), variant)
	}
	return storedRun{r, index, role}, nil
}

func (r storedRun) id() string {
	id := r.Ref()
	if r.variant != len(r.Variants)-1 {
		id += "/" + strconv.Itoa(r.variant)
	}
	return withRole(id, r.role)
}

func withRole(ref, role string) string { return strings.TrimSuffix(ref+":"+role, ":") }

func (r storedRun) title() string {
	title := withRole(r.Ref(), r.role)
	if len(r.Variants) > 1 {
		title += " " + r.Variants[r.variant].Label
	}
	return title
}

// target returns the run's target with an ID, or nil.
func (r storedRun) target(id string) *run.Target {
	for i := range r.Targets {
		if t := &r.Targets[i]; t.Variant == r.variant && targetID(t) == id {
			return t
		}
	}
	return nil
}

func (s *Site) resolve(ids string) (origins, error) {
	o := origins{given: ids == s.start.Get("src") || ids == s.start.Get("base")}
	if ids == "" {
		return o, errors.New("nothing is open")
	}
	for id := range strings.SplitSeq(ids, ",") {
		if input.IsRun(id) {
			r, err := s.openRun(id)
			if err != nil {
				return o, err
			}
			o.runs = append(o.runs, r)
		} else if files := s.files.find(id); len(files) > 0 {
			o.files = append(o.files, files...)
		} else {
			return o, errors.New("this hone does not hold that profile: it keeps files in memory only; drop the file on the page to open it again")
		}
	}
	return o, nil
}

// pinned gives each run of the state by its number. Answers are remembered by their IDs, and @last or a name may move.
// One that does not open is left for the question to report.
func (s *Site) pinned(params url.Values) url.Values {
	for _, side := range []string{"src", "base"} {
		ids := strings.Split(params.Get(side), ",")
		for i, id := range ids {
			if ref, _, _ := strings.Cut(strings.ReplaceAll(id, "/", ":"), ":"); !input.IsRun(id) || strings.Trim(ref, "@0123456789") == "" {
				continue
			}
			if r, err := s.openRun(id); err == nil {
				ids[i] = r.id()
			}
		}
		params = with(params, side, strings.Join(ids, ","))
	}
	return params
}

func (*Site) pin(params url.Values) (any, error) {
	return map[string]string{"src": params.Get("src"), "base": params.Get("base")}, nil
}

// target returns the target with an ID in the first of the runs that has it, or nil.
func (o origins) target(id string) *run.Target {
	for _, r := range o.runs {
		if t := r.target(id); t != nil {
			return t
		}
	}
	return nil
}

func (o origins) title() string {
	var names []string
	for _, r := range o.runs {
		names = append(names, r.title())
	}
	for _, f := range o.files {
		names = append(names, f.name)
	}
	if len(names) > 3 {
		return fmt.Sprintf("%d profiles", len(names))
	}
	return strings.Join(names, ", ")
}

// loader returns a loader for one target of the origins, and the SOURCE arguments to give it.
// role is for the runs whose IDs have none.
func (s *Site) loader(o origins, target, role string) (*input.Loader, []string) {
	loader, specs := s.Loader, []string{}
	loader.Bench, loader.Metric, loader.Stdin, loader.Held = "", "", nil, map[string]*profile.Profile{}
	chosen := map[string]bool{}
	for _, r := range o.runs {
		if r.target(target) != nil {
			specs, chosen[fmt.Sprint(r.variant, target)] = append(specs, withRole(r.Ref(), cmp.Or(r.role, role))), true
			loader.Variant = &r.variant
		}
	}
	loader.Only = func(t *run.Target) bool { return chosen[fmt.Sprint(t.Variant, targetID(t))] }
	for _, f := range o.files {
		name := f.name
		// An upload may be named like a run, or like another.
		for input.IsRun(name) || loader.Held[name] != nil {
			name = " " + name
		}
		specs, loader.Held[name] = append(specs, name), f.profile
	}
	return &loader, specs
}
