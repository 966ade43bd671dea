package pyroscope

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/hone/hone/internal/data/remote"
)

// Client makes calls for one query.
type Client struct {
	*Query
	http *remote.Client
}

// NewClient adds the query's tenant and token to the options, unless those have such a header already.
func NewClient(q *Query, options remote.Options, limit int64) (*Client, error) {
	options.Headers = append(slices.Clone(options.Headers), "Connect-Protocol-Version: 1")
	if tenant := cmp.Or(q.Tenant, os.Getenv("HONE_PYROSCOPE_TENANT")); tenant != "" && !options.HasHeader("X-Scope-OrgID") {
		options.Headers = append(options.Headers, "X-Scope-OrgID: "+tenant)
	}
	hasCredentials := options.HasHeader("Authorization") || options.User != "" || q.Server.User != nil
	if token := cmp.Or(q.Token, os.Getenv("HONE_PYROSCOPE_TOKEN")); token != "" && !hasCredentials {
		options.Headers = append(options.Headers, "Authorization: Bearer "+token)
	}
	client, err := remote.NewClient(options, limit)
	return &Client{q, client}, err
}

// refusal is an answer other than success. Connect gives it a message.
type refusal struct {
	server, status, message string
	code                    int
}

func (r *refusal) Error() string {
	text := "Pyroscope at " + r.server + " answered " + r.status
	if r.message != "" {
		text += fmt.Sprintf(": %.400s", r.message)
	}
	switch r.code {
	case http.StatusUnauthorized, http.StatusForbidden:
		return text + "; give name:password@ in the URL or a token in HONE_PYROSCOPE_TOKEN, and tenant=ID if it has several"
	case http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusOK:
		return text + "; the URL must be that of Pyroscope itself, not of Grafana"
	case http.StatusTooManyRequests:
		return text + "; hone waited and tried again several times"
	}
	return text
}

// call waits and tries again while the server says that it has too much to do.
func (c *Client) call(ctx context.Context, procedure, encoding string, request []byte) ([]byte, error) {
	const mostTries, firstPause, longestPause = 7, 250 * time.Millisecond, 30 * time.Second
	for try := 1; ; try++ {
		response, body, err := c.http.Post(ctx, c.Server.JoinPath(procedure), "application/"+encoding, request)
		if err != nil {
			return nil, err
		}
		if response.StatusCode == http.StatusOK && response.Header.Get("Content-Type") == "application/"+encoding {
			return body, nil
		}
		var failure struct{ Message string }
		if _ = json.Unmarshal(body, &failure); response.StatusCode == http.StatusOK {
			failure.Message = "its reply is " + response.Header.Get("Content-Type")
		}
		if response.StatusCode != http.StatusTooManyRequests || try == mostTries {
			return nil, &refusal{remote.Redact(&c.Server), response.Status, failure.Message, response.StatusCode}
		}
		pause := firstPause << (try - 1)
		if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
			pause = max(pause, time.Duration(min(seconds, 3600))*time.Second)
		}
		if err := sleep(ctx, min(pause, longestPause)+rand.N(firstPause)); err != nil {
			return nil, err
		}
	}
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}

// message is protobuf that is being written.
type message []byte

func (m message) bytes(field protowire.Number, value []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

func (m message) text(field protowire.Number, value string) message {
	return m.bytes(field, []byte(value))
}

func (m message) number(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

// fieldOf returns the bytes of one field of a message, or nil if it is absent.
func fieldOf(encoded []byte, wanted protowire.Number) (value []byte, err error) {
	for len(encoded) > 0 {
		field, kind, length := protowire.ConsumeField(encoded)
		if length < 0 {
			return nil, protowire.ParseError(length)
		}
		if _, _, tagLength := protowire.ConsumeTag(encoded); field == wanted && kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(encoded[tagLength:])
		}
		encoded = encoded[length:]
	}
	return value, nil
}
