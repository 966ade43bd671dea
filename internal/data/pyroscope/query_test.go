package pyroscope

import (
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

func TestQueriesAsPeopleWriteThem(t *testing.T) {
	const lastHour = " on http://h:4040 from 2026-03-10T11:00:00Z to 2026-03-10T12:00:00Z"
	for parameters, want := range map[string]string{
		"":                                    "{}" + lastHour,
		`service=a"b&selector={pod=~"x.+;"}`:  `{service_name="a\"b",pod=~"x.+;"}` + lastHour,
		`selector=env="{"&token=hunter2`:      `{env="{"}` + lastHour,
		`query=memory:alloc_space{env="a"}`:   `memory:alloc_space{env="a"}` + lastHour,
		"from=now-2d&to=now-36h":              "from 2026-03-08T12:00:00Z to 2026-03-09T00:00:00Z",
		"until=2026-03-01T09:30:00+01:00":     "from 2026-03-01T07:30:00Z to 2026-03-01T08:30:00Z",
		"from=1773100800&until=1773104400000": "from 2026-03-10T00:00:00Z to 2026-03-10T01:00:00Z",
		"from=2026-03-10":                     "from 2026-03-10T00:00:00Z",
		"from=now&until=now-1h":               "must run forwards",
		"from=1":                              "90 days at most",
		"from=yesterday":                      `"yesterday" is not a time`,
		"servise=a":                           `no parameter "servise"`,
		"hunter2":                             `no parameter "…"`,
		"until=now&to=now":                    "gives its until twice",
		`selector={a="b`:                      "no closing brace",
	} {
		got := ""
		if q, err := Parse("pyroscope+http://me:hunter2@h:4040?"+parameters, noon); err != nil {
			got = err.Error()
		} else {
			got = q.Metric + q.String()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %s, want %s", parameters, got, want)
		}
	}
}

func FuzzQuery(f *testing.F) {
	f.Add(`pyroscope+https://u:p@h/x?service=a&query=cpu{b="c"}&from=now-1.5d&until=2026-03-10T09:00Z&tenant=t`)
	f.Add(string(message{}.number(1, 2).bytes(5, message{}.text(1, "x"))))
	f.Fuzz(func(t *testing.T, text string) {
		if q, err := Parse(text, noon); err == nil && (!q.From.Before(q.Until) || !strings.HasSuffix(q.Selector, "}")) {
			t.Fatalf("got %+v", q)
		}
		if value, _ := fieldOf([]byte(text), 5); !strings.Contains(text, string(value)) {
			t.Fatalf("got %q", value)
		}
	})
}
