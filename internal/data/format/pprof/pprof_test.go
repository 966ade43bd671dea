package pprof_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	reference "github.com/google/pprof/profile"
	"pgregory.net/rapid"

	"github.com/hone/hone/internal/analysis/view"
	"github.com/hone/hone/internal/data/format/pprof"
	"github.com/hone/hone/internal/model/profile"
	"github.com/hone/hone/internal/testenv/randomprofile"
)

func TestReadAgreesWithPprofHoweverTheBytesArrive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := randomprofile.Draw(t)
		randomprofile.Equal(t, randomprofile.Read(t, want), want)
		got, err := pprof.Read(iotest.OneByteReader(bytes.NewReader(randomprofile.Encode(t, want))), 0)
		if err != nil {
			t.Fatal(err)
		}
		randomprofile.Equal(t, got, want)
	})
}

func TestPprofReadsWhatWriteWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := randomprofile.Read(t, randomprofile.Draw(t))
		var written bytes.Buffer
		if err := pprof.Write(&written, original); err != nil {
			t.Fatal(err)
		}
		parsed, err := reference.Parse(&written)
		if err != nil {
			t.Fatal(err)
		}
		randomprofile.Equal(t, original, parsed)
	})
}

func TestDropFramesAgreesWithPprof(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := randomprofile.Draw(t)
		want.DropFrames = rapid.SampledFrom([]string{`runtime\..*`, `lib\..*`, `operator\(\)`, `main\.`}).Draw(t, "drop")
		want.KeepFrames = rapid.SampledFrom([]string{"", `lib\.Parse`}).Draw(t, "keep")
		got := randomprofile.Read(t, want)
		if err := want.RemoveUninteresting(); err != nil {
			t.Fatal(err)
		}
		randomprofile.Equal(t, got, want)
	})
}

func TestDamagedInputIsRefusedOrSafeToUse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := randomprofile.Encode(t, randomprofile.Draw(t))
		for range 30 {
			damaged := bytes.Clone(data)
			damaged[rapid.IntRange(0, len(data)-1).Draw(t, "at")] = rapid.Byte().Draw(t, "byte")
			damaged = damaged[:len(data)-rapid.IntRange(0, len(data)-1).Draw(t, "cut")]
			p, err := pprof.Read(bytes.NewReader(damaged), 0)
			if err != nil {
				continue
			}
			if _, err := view.NewTop(p, nil, profile.Query{By: "line", Filter: profile.Filter{Hide: "lib", Tags: []string{"route=a"}}}); err != nil {
				t.Fatalf("a profile that was accepted cannot be shown: %v", err)
			}
		}
	})
}

func TestStackLimit(t *testing.T) {
	for depth, wantErr := range map[int]bool{profile.MaxStackDepth: false, profile.MaxStackDepth + 1: true} {
		p := &reference.Profile{SampleType: []*reference.ValueType{{Type: "samples"}}, Location: []*reference.Location{{ID: 1}}}
		p.Sample = []*reference.Sample{{Value: []int64{1}}}
		for range depth {
			p.Sample[0].Location = append(p.Sample[0].Location, p.Location[0])
		}
		var encoded bytes.Buffer
		if err := p.WriteUncompressed(&encoded); err != nil {
			t.Fatal(err)
		}
		_, err := pprof.Read(&encoded, 0)
		if (err != nil) != wantErr || wantErr && !strings.Contains(err.Error(), "100000 frames") {
			t.Errorf("depth %d: err = %v", depth, err)
		}
	}
}

func TestSkippingStacksChangesNoView(t *testing.T) {
	skipped, refused := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		drawn := randomprofile.Draw(t)
		names := []string{""}
		for _, metric := range drawn.SampleType {
			names = append(names, metric.Type)
		}
		drawn.DefaultSampleType = rapid.SampledFrom(names).Draw(t, "default")
		for _, sample := range drawn.Sample {
			if rapid.Bool().Draw(t, "freed") {
				sample.Value[len(sample.Value)-1] = 0
			}
		}
		query, whole := profile.Query{Metric: rapid.SampledFrom(names).Draw(t, "metric")}, randomprofile.Read(t, drawn)
		sparse, err := pprof.ReadSparse(bytes.NewReader(randomprofile.Encode(t, drawn)), 0, query.Metric)
		if errors.Is(err, pprof.ErrSkippedTooMuch) {
			refused++
			return
		} else if err != nil {
			t.Fatal(err)
		}
		skipped += len(whole.Stacks.Items) - len(sparse.Stacks.Items)
		views := func(p *profile.Profile) string {
			top, topErr := view.NewTop(p, nil, query)
			flame, flameErr := view.NewFlame(p, nil, query, false)
			graph, graphErr := view.NewPicture(p, nil, query)
			text, err := json.Marshal([]any{top, flame, graph})
			if err := errors.Join(topErr, flameErr, graphErr, err); err != nil {
				t.Fatal(err)
			}
			return string(text)
		}
		if got, want := views(sparse), views(whole); got != want {
			t.Fatalf("got %s\nwant %s", got, want)
		}
	})
	if skipped == 0 || refused == 0 {
		t.Errorf("%d frames were skipped, and %d profiles had to be read again", skipped, refused)
	}
}

func TestAFunctionWithOnlyASystemNameGoesByThat(t *testing.T) {
	function := &reference.Function{ID: 1, SystemName: "memcpy"}
	location := &reference.Location{ID: 1, Line: []reference.Line{{Function: function}}}
	var encoded bytes.Buffer
	_ = (&reference.Profile{
		SampleType: []*reference.ValueType{{Type: "samples"}}, Sample: []*reference.Sample{{Location: []*reference.Location{location}, Value: []int64{1}}},
		Location: []*reference.Location{location}, Function: []*reference.Function{function},
	}).WriteUncompressed(&encoded)
	if p, err := pprof.Read(&encoded, 0); err != nil || p.Functions[0].Name != "memcpy" {
		t.Errorf("got %+v, %v", p, err)
	}
}
