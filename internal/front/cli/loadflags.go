package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/hone/hone/internal/data/remote"
	"github.com/hone/hone/internal/measure/load"
	"github.com/hone/hone/internal/model/run"
)

const usualLoadDuration = 10 * time.Second

// loadFlags are the flags of every command that can send traffic.
type loadFlags struct {
	load.Options
	url, body, bodyFile string
	flags               *pflag.FlagSet
}

// addLoadFlags adds the traffic's flags. The caller adds --timeout, whose meaning differs between commands.
func addLoadFlags(flags *pflag.FlagSet, duration time.Duration) *loadFlags {
	f := &loadFlags{flags: flags}
	f.Duration, f.Timeout = duration, 5*time.Second
	flags.VarP(seconds{&f.Duration}, "duration", "d", "how long to send load")
	flags.IntVarP(&f.Connections, "connections", "c", 32, "keep `N` connections open")
	flags.Float64VarP(&f.Rate, "rate", "R", 0, "send `N` requests a second, however slowly the server answers")
	flags.StringVarP(&f.Method, "method", "X", "", "the request's `method` (default GET, or POST with a body)")
	flags.StringVar(&f.body, "body", "", "the request's `text`")
	flags.StringVar(&f.bodyFile, "body-file", "", "take the request's body from this `file`")
	flags.BoolVar(&f.KeepAlive, "keep-alive", true, "reuse connections; --keep-alive=false opens one for each request")
	addRemoteFlags(flags, &f.Options.Options)
	return f
}

// addRemoteFlags adds the flags for credentials and TLS.
func addRemoteFlags(flags *pflag.FlagSet, o *remote.Options) {
	flags.StringArrayVarP(&o.Headers, "header", "H", nil, "add a `header`, written 'Name: value'")
	flags.StringVarP(&o.User, "user", "u", "", "`name:password` for basic authentication")
	flags.BoolVarP(&o.Insecure, "insecure", "k", false, "accept any TLS certificate")
	flags.StringVar(&o.CACert, "cacert", "", "trust the certificates in this PEM `file`")
	flags.StringVar(&o.Cert, "cert", "", "present the client certificate in this PEM `file`")
	flags.StringVar(&o.Key, "key", "", "the PEM `file` with that certificate's key")
}

// traffic returns the options, or nil if no URL was given.
func (f *loadFlags) traffic() (options *load.Options, err error) {
	if f.url == "" {
		for _, name := range []string{"connections", "rate", "method", "body", "body-file", "keep-alive"} {
			if f.flags.Changed(name) {
				return nil, fmt.Errorf("--%s describes load, so it needs --load URL", name)
			}
		}
		return nil, nil
	}
	if f.URL, err = remote.Parse(f.url); err != nil {
		return nil, err
	}
	switch {
	case f.flags.Changed("body") && f.bodyFile != "":
		return nil, errors.New("give --body or --body-file, not both")
	case f.flags.Changed("body"):
		f.Body = []byte(f.body)
	case f.bodyFile != "":
		if f.Body, err = os.ReadFile(f.bodyFile); err != nil {
			return nil, fmt.Errorf("cannot read --body-file: %w", err)
		}
	}
	return &f.Options, nil
}

// addProfilesFlag adds --profiles, and returns the kinds that it leaves chosen.
func addProfilesFlag(flags *pflag.FlagSet) *[]string {
	all := []string{run.ProfileCPU, run.ProfileHeap, run.ProfileBlock, run.ProfileMutex, run.ProfileGoroutine}
	kinds := new(all)
	flags.Func("profiles", "record only this `list`, from "+strings.Join(all, ",")+"; or none (default all)", func(list string) error {
		*kinds = nil
		for kind := range strings.SplitSeq(list, ",") {
			switch kind = strings.TrimSpace(kind); {
			case kind == "all":
				*kinds = all
			case kind == "mem" || strings.HasPrefix(kind, "alloc") || strings.HasPrefix(kind, "inuse"):
				*kinds = append(*kinds, run.ProfileHeap)
			case slices.Contains(all, kind):
				*kinds = append(*kinds, kind)
			case kind != "none":
				return fmt.Errorf("there is no %q profile; choose from %s, or none", kind, strings.Join(all, ", "))
			}
		}
		return nil
	})
	return kinds
}
