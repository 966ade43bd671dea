package cli

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hone/hone/internal/data/input"
	"github.com/hone/hone/internal/data/pyroscope"
	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/data/store"
	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/model/run"
	"github.com/hone/hone/internal/model/units"
)

func (a *app) push() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "push URL [SOURCE]",
		Short: "Send a run's profiles to Pyroscope",
		Long: `Send the profiles of a stored run, or one profile, to Pyroscope. The default is the newest run.

Profiles hold the names of functions and files, but no source. A token is taken from
HONE_PYROSCOPE_TOKEN, and name:password from the URL or --user.`,
		Example: "  hone push http://localhost:4040\n  hone push https://profiles.example.com @7 --service checkout --label env=ci --tenant shop",
	}
	out, loader, labels := addOutput(cmd), a.loader(), map[string]string{}
	flags := cmd.Flags()
	service := flags.String("service", "", "the `name` to file it under (default the package or program)")
	tenant := flags.String("tenant", "", "the tenant's `ID`, on a server that has several")
	flags.Func("label", "add a label, written `name=value`", func(text string) error {
		name, value, _ := strings.Cut(text, "=")
		if labels[name] = value; value == "" || !regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_]*$`).MatchString(name) {
			return errors.New("it is written name=value, with only letters, digits and _ in the name")
		}
		return nil
	})
	flags.StringVar(&loader.Bench, "bench", "", "only the benchmarks that match `regexp`")
	addFetchFlags(flags, &loader)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 || len(args) > 2 || input.IsRun(args[0]) {
			return errors.New("hone push takes the server and then one SOURCE, as in: hone push http://localhost:4040 @7")
		}
		q, err := pyroscope.Parse(args[0], time.Now())
		if err = errors.Join(err, out.check()); err != nil {
			return err
		}
		if name := cmp.Or(*service, q.Service); name != "" {
			labels["service_name"] = name
		}
		q.Tenant = cmp.Or(*tenant, q.Tenant)
		series, source, err := seriesOf(&loader, args[1:], labels)
		if err != nil {
			return err
		}
		return a.runPush(out, &loader, q, series, source)
	}
	return cmd
}

func seriesOf(loader *input.Loader, sources []string, labels map[string]string) (all []pyroscope.Series, source string, err error) {
	var r *store.Run
	switch {
	case len(sources) == 0:
		r, err = loader.NewestRun(func(t *run.Target) bool { return len(t.Profiles) > 0 })
	case input.IsRun(sources[0]):
		r, err = loader.OpenRun(sources[0])
	case labels["service_name"] == "":
		return nil, "", errors.New("a profile from elsewhere needs --service NAME")
	default:
		profiles, err := loader.ReadAll(sources)
		if err != nil {
			return nil, "", err
		}
		series, err := pyroscope.FromProfile(profiles[0], labels)
		return []pyroscope.Series{series}, input.Describe(sources[0]), err
	}
	if err != nil {
		return nil, "", err
	}
	targets, err := loader.Targets(r)
	if err == nil {
		all, err = pyroscope.FromRun(r, targets, labels, loader.Limit)
	}
	if err == nil && len(all) == 0 {
		err = fmt.Errorf("%s has no profiles to push", r.Ref())
	}
	return all, r.Ref(), err
}

type pushResult struct {
	Query   string `json:"query"`
	Service string `json:"service"`
	Source  string `json:"source"`
}

func (a *app) runPush(out *output, loader *input.Loader, q *pyroscope.Query, series []pyroscope.Series, source string) error {
	client, err := pyroscope.NewClient(q, loader.RemoteOptions(), loader.Limit)
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	progress := a.progress()
	progress.Update("pushing "+source, 0)
	pushed, err := client.Push(ctx, series)
	progress.Stop()
	if err != nil && pushed.Requests > 0 {
		return fmt.Errorf("%v\nThe server has kept the %s before that, so pushing again would count those twice", err, units.Count(float64(pushed.Requests), "piece")) //nolint:errorlint // After Ctrl-C too, this is the message.
	} else if err != nil {
		return err
	}
	if pushed.Redated {
		a.warn([]string{"Pyroscope takes nothing older than an hour, so the profiles were given the present time."})
	}
	service := series[0].Labels["service_name"]
	query := fmt.Sprintf("pyroscope+%s?service=%s&from=%d&until=%d", remote.Redact(&q.Server), service, pushed.First.Unix(), pushed.Last.Unix()+1)
	if q.Tenant != "" {
		query += "&tenant=" + q.Tenant
	}
	return a.write(out, result{json: joined{pushResult{query, service, source}, pushed}, text: func(p *render.Printer) {
		p.Line("Pushed %s of %s as %s. Next: hone top '%s'", units.Count(float64(pushed.Profiles), "profile"), source, service, query)
	}})
}
