package e2e

import (
	"encoding/csv"
	"encoding/xml"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hone/hone/internal/analysis/compare"
	"github.com/hone/hone/internal/testenv"
)

func timings(name string, times ...float64) (text string) {
	for _, time := range times {
		text += fmt.Sprintf("Benchmark%s\t100\t%v ns/op\t%d allocs/op\n", name, time, int(times[0])/100)
	}
	return text
}

// benchstatCells reads each "median ± interval" of benchstat's text, in order, by row and in base units.
func benchstatCells(text string) map[string][][2]float64 {
	scales := map[string]float64{"": 1, "n": 1, "µ": 1e3, "m": 1e6, "Mi": 1 << 20, "Gi": 1 << 30}
	cells, unit := map[string][][2]float64{}, ""
	for line := range strings.Lines(text) {
		if heading := regexp.MustCompile(`^ +│ +(\S+)`).FindStringSubmatch(line); heading != nil {
			unit = heading[1]
		}
		for _, match := range regexp.MustCompile(`([\d.]+)(\pL*) ± +(\d+)%`).FindAllStringSubmatch(line, -1) {
			median, _ := strconv.ParseFloat(match[1], 64)
			interval, _ := strconv.ParseFloat(match[3], 64)
			if median *= scales[match[2]]; unit == "B/s" {
				median /= 1e6
			}
			key := strings.Fields(line)[0] + " " + strings.NewReplacer("sec/op", "ns/op", "B/s", "MB/s").Replace(unit)
			cells[key] = append(cells[key], [2]float64{median, interval})
		}
	}
	return cells
}

func TestCompareReproducesBenchstatsPublishedAnswers(t *testing.T) {
	t.Parallel()
	u := in(t, testenv.Data(t, "corpus", "bench"))
	for answer, args := range map[string][]string{
		"golangperf-crc.expected.txt":   {"golangperf-crc-old.txt", "golangperf-crc-new.txt"},
		"golangperf-units.expected.txt": {"--col=note", "golangperf-units.txt"},
		"golangperf-zero.expected.txt":  {"--col=note", "golangperf-zero.txt"},
	} {
		want, rows := benchstatCells(u.read(answer)), u.comparison(append([]string{"compare"}, args...)...).Rows
		if len(rows) != len(want) {
			t.Errorf("%s: %d rows, want %d", answer, len(rows), len(want))
		}
		for _, row := range rows {
			key := strings.Replace(fmt.Sprint(row.Name, "-", row.Procs, " ", row.Unit), "-0 ", " ", 1)
			for i, side := range [][3]float64{{*row.Base, *row.BaseLow, *row.BaseHigh}, {*row.Value, *row.ValueLow, *row.ValueHigh}} {
				interval := 100 * max(side[2]-side[0], side[0]-side[1]) / max(side[0], 1e-9)
				if cell := want[key][i]; !near(side[0], cell[0], 0.0006) || math.Abs(interval-cell[1]) > 0.501 {
					t.Errorf("%s: %s has %v ± %.1f%%, want %v", answer, key, side[0], interval, cell)
				}
			}
		}
	}
	u.hone("compare", "--col=note", "golangperf-units.txt").says("+5.0%", "geomean 100 B 103 B +2.5%")
	u.hone("compare", "--col=note", "golangperf-zero.txt").says("geomean - - 0%", "geomean - 100")

	got := u.comparison("compare", "golangperf-old.txt", "golangperf-new.txt")
	reader := csv.NewReader(strings.NewReader(u.read("golangperf-old-new.expected.csv")))
	reader.FieldsPerRecord = -1
	records, _ := reader.ReadAll()
	for i, row := range append(got.Rows, got.Geomeans...) {
		want := records[len(records)-3+i]
		base, _ := strconv.ParseFloat(want[1], 64)
		value, _ := strconv.ParseFloat(want[3], 64)
		change, p := fmt.Sprintf("%+.2f%%", 100**row.Change), ""
		if row.P != nil {
			p = fmt.Sprintf("p=%.3f n=%d", *row.P, row.N)
		}
		if row.Verdict == compare.Same {
			change = "~"
		}
		if !near(*row.Base, base*1e9, 1e-9) || !near(*row.Value, value*1e9, 1e-9) || change != want[5] || p != want[6] {
			t.Errorf("got %v %v %s %s, want %v", *row.Base, *row.Value, change, p, want)
		}
	}
}

func TestCompareReadsEveryResultInTheCorpus(t *testing.T) {
	t.Parallel()
	u := in(t, testenv.Data(t, "corpus", "bench"))
	files, _ := filepath.Glob(filepath.Join(u.dir, "*.txt"))
	for _, file := range slices.DeleteFunc(files, func(name string) bool { return strings.Contains(name, ".expected.") }) {
		c, got, want := u.comparison("compare", file), 0, 0
		for _, row := range c.Rows {
			got += row.N
		}
		for line := range strings.Lines(u.read(filepath.Base(file))) {
			fields := strings.Fields(line)
			if !strings.HasPrefix(line, "Benchmark") || len(fields) < 4 {
				continue
			}
			if strings.Contains(file, "autobench") {
				row := c.Rows[want]
				change := fmt.Sprintf("%+.2f%%", 100**row.Change)
				if row.Unit == "MB/s" {
					change = fmt.Sprintf("%.2fx", 1+*row.Change)
				}
				old, _ := strconv.ParseFloat(fields[1], 64)
				if "Benchmark"+row.Name != fields[0] || *row.Base != old || change != fields[3] {
					t.Errorf("%s: got %s %v %s for %q", file, row.Name, *row.Base, change, line)
				}
			}
			want += len(fields)/2 - 1
		}
		if got != want || want == 0 {
			t.Errorf("%s: read %d values of %d", file, got, want)
		}
	}
}

func TestCompareReadsResultsHoweverTheyWereSaved(t *testing.T) {
	t.Parallel()
	u := inModule(t, "m_test.go", `package m
import ("fmt"; "testing"; "time")
func BenchmarkChatty(b *testing.B) { fmt.Printf("size: %d\nworking", b.N); b.Logf("logged\nat: %d", time.Now().UnixNano()); b.ReportMetric(7, "widgets/op") }`)
	for _, flag := range []string{"-v=false", "-v", "-json"} {
		text := u.tool("go", "test", "-bench=.", "-benchtime=2x", "-count=3", flag)
		powerShell, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		u.write("old.txt", text, "new.txt", powerShell)
		rows := u.comparison("compare", "old.txt", "new.txt").Rows
		if len(rows) != 2 || rows[0].N != 3 || rows[0].BaseN != 3 || *rows[0].Change != 0 || *rows[1].Value != 7 || rows[0].Package != "example.com/m" {
			t.Errorf("%s: got %+v from\n%s", flag, rows, text)
		}
	}
}

func TestCompareIsHonestAboutWhatItCannotKnow(t *testing.T) {
	t.Parallel()
	u := inModule(t, "junk.txt", "hello",
		"old.txt", "cpu: one\n"+timings("A", 200, 201, 202)+timings("B", 400)+timings("Gone", 9000),
		"new.txt", "cpu: two\n"+timings("A", 100, 101, 102)+timings("B", 200), "other.txt", timings("A-8", 100))
	c := u.comparison("compare", "old.txt", "new.txt")
	for _, row := range c.Rows[:4] {
		want := map[string]string{"ns/op": compare.Inconclusive, "allocs/op": compare.Better}[row.Unit]
		if row.Verdict != want || !near(*row.Change, -0.5, 0.01) {
			t.Errorf("got %+v", row)
		}
	}
	if gone := c.Rows[4]; gone.Value != nil || gone.Change != nil || !near(*c.Geomeans[0].Base, math.Sqrt(201*400), 1e-9) {
		t.Errorf("got %+v and %+v", gone, c.Geomeans[0])
	}
	u.hone("compare", "old.txt", "new.txt", "--fail-on=worse").says("4 a side are needed", "not in new.txt", "not interleaved", `cpu is "one" on one and "two"`)
	u.exits(1, "compare", "old.txt", "new.txt", "--fail-on=inconclusive")
	u.exits(1, "compare", "new.txt", "old.txt", "--fail-on=worse")
	u.exits(2, "compare", "old.txt", "other.txt").says("different CPU counts")
	u.hone("compare", "old.txt", "other.txt", "--ignore=/gomaxprocs", "--filter=.name:A").lacks("Gone")
	u.exits(2, "compare", "old.txt", "junk.txt").says("junk.txt has no benchmark results")
}

func TestCompareFormats(t *testing.T) {
	t.Parallel()
	const odd = `Odd/<b>&|"x"`
	u := inModule(t, "old.txt", timings(odd, 200, 201, 202, 203, 204, 205)+timings("Slow", 10, 11, 11, 12, 12, 13),
		"new.txt", timings(odd, 100, 101, 102, 103, 104, 105)+timings("Slow", 14, 15, 15, 16, 16, 17))
	args := []string{"compare", "before=old.txt", "after=new.txt", "--filter=.unit:ns/op"}
	u.hone(append(args, "--format=markdown")...).says("**Mixed: after against before", `| **better** | Odd/&lt;b&gt;&amp;\|"x" |`)
	records, err := csv.NewReader(strings.NewReader(u.hone(append(args, "--format=csv")...).stdout)).ReadAll()
	if err != nil || len(records) != 4 || records[1][2] != odd || records[2][10] != compare.Worse {
		t.Errorf("got %q, %v", records, err)
	}
	u.hone(append(args, "--format=bench", "-o=both.txt")...)
	if direct, again := u.hone(args...).stdout, u.hone("compare", "both.txt").stdout; direct != again {
		t.Errorf("the text does not read back:\n%s\n%s", direct, again)
	}
	u.hone(append(args, "-o=chart.svg")...)
	var chart struct {
		Bars []struct {
			X     float64 `xml:"x,attr"`
			Width string  `xml:"width,attr"`
			Title string  `xml:"title"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(u.read("chart.svg")), &chart); err != nil {
		t.Fatal(err)
	}
	width, _ := strconv.ParseFloat(chart.Bars[3].Width, 64)
	if gain, loss := chart.Bars[2], chart.Bars[3]; !strings.HasPrefix(gain.Title, odd) || math.Abs(loss.X+width-gain.X) > 0.2 || width == 0 {
		t.Errorf("the gain must start where the loss ends: %+v", chart.Bars)
	}
}
