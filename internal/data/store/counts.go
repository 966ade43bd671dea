package store

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/hone/hone/internal/model/count"
	"github.com/hone/hone/internal/model/run"
)

// mostCountBytes is many times what the most probes that hone sets can give.
const mostCountBytes = 64 << 20

// AddCounts stores the counts of a target.
func (d *Draft) AddCounts(target *run.Target, counts *count.Counts) error {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	if err := errors.Join(json.NewEncoder(w).Encode(counts), w.Close()); err != nil {
		return err
	}
	d.profiles++
	target.Counts = fmt.Sprintf("%d-counts.json.gz", d.profiles)
	return d.AddFile(target.Counts, zipped.Bytes())
}

// Counts returns those of a target, or nil if it has none.
func (r *Run) Counts(target *run.Target) (*count.Counts, error) {
	if target.Counts == "" {
		return nil, nil
	}
	content, err := os.ReadFile(filepath.Join(r.dir(), target.Counts))
	var counts *count.Counts
	if err == nil {
		counts, err = readCounts(content)
	}
	if err != nil {
		return nil, fmt.Errorf("the counts of %s in run %s are missing or damaged: %w", target.Name, r.Ref(), err)
	}
	return counts, nil
}

func readCounts(content []byte) (*count.Counts, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	// Only reading to the end checks the sum.
	text, err := io.ReadAll(io.LimitReader(unzipped, mostCountBytes))
	if err != nil {
		return nil, err
	}
	counts := new(count.Counts)
	if err := json.Unmarshal(text, counts); err != nil {
		return nil, err
	}
	if counts.Operations < 1 || slices.Contains(counts.Sites, nil) {
		return nil, errors.New("they cover no operation, or have an empty site")
	}
	return counts, nil
}
