package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/hone/hone/internal/front/render"
	"github.com/hone/hone/internal/sys/proc"
)

// grace is how long a cancelled command has to stop its children and keep what it measured.
const grace = 10 * time.Second

// ended is what a command left.
type ended struct {
	document []byte
	stderr   string
	status   int
}

// call runs a command line to its end, and reports its stages meanwhile.
func (s *server) call(ctx context.Context, request *sdk.CallToolRequest, line *commandLine, onlyReads bool) (*ended, error) {
	log := &stderrLog{stage: "waiting for another call's measurement"}
	defer reportProgress(ctx, request, log)()
	if !onlyReads {
		select {
		case s.machine <- struct{}{}:
			defer func() { <-s.machine }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	log.setStage("starting")
	var stdout bytes.Buffer
	cmd := proc.Command(ctx, s.Executable, line.args()...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = line.dir, &stdout, log
	cmd.Cancel, cmd.WaitDelay = func() error { return proc.Terminate(cmd) }, grace
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	_ = cmd.Wait()
	// What the user's program started may still be in the group.
	_ = proc.Kill(cmd)
	return &ended{stdout.Bytes(), log.text(), proc.ExitStatus(cmd.ProcessState)}, ctx.Err()
}

// reportProgress sends the stage each second, also unchanged, as some clients give up on a silent call.
func reportProgress(ctx context.Context, request *sdk.CallToolRequest, log *stderrLog) (stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	done := make(chan struct{})
	var sender sync.WaitGroup
	sender.Go(func() {
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for seconds := 1.0; ; seconds++ {
			select {
			case <-done:
				return
			case <-ticker.C:
				_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: seconds, Message: log.currentStage()})
			}
		}
	})
	return func() {
		close(done)
		sender.Wait()
	}
}

// stderrLog parts a command's standard error into its latest stage, and the end of all else.
type stderrLog struct {
	mu    sync.Mutex
	stage string
	rest  proc.Tail
	// partial is a stage whose line has not ended yet, if inStage.
	partial []byte
	inStage bool
}

func (l *stderrLog) Write(p []byte) (int, error) {
	const longestStage = 1024
	for data, found := p, true; found; {
		var piece []byte
		if !l.inStage {
			piece, data, found = bytes.Cut(data, []byte(render.StageMark))
			_, _ = l.rest.Write(piece)
			l.inStage, l.partial = found, nil
			continue
		}
		piece, data, found = bytes.Cut(data, []byte("\n"))
		if l.partial = append(l.partial, piece...); found || len(l.partial) > longestStage {
			l.setStage(render.Clean(string(l.partial[:min(len(l.partial), longestStage)])))
			l.inStage = false
		}
	}
	return len(p), nil
}

func (l *stderrLog) setStage(stage string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.stage = stage
}

func (l *stderrLog) currentStage() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stage
}

func (l *stderrLog) text() string { return shortened(strings.TrimSpace(l.rest.String())) }

// shortened keeps both ends of a long text: a compiler's first error, and a program's last words.
func shortened(text string) string {
	const end = 1500
	if len(text) <= 2*end {
		return text
	}
	return strings.ToValidUTF8(text[:end]+"\n…\n"+text[len(text)-end:], "")
}

// additions are what an answer has after the command's own fields.
type additions struct {
	ExitStatus int `json:"exit_status"`
	// Stderr has the output of the user's program, and any error that came with a result.
	Stderr string `json:"stderr,omitempty"`
	Next   string `json:"next,omitempty"`
}

func (e *ended) answer(next func(outcome) string) *sdk.CallToolResult {
	if !json.Valid(e.document) {
		return result(encoded(render.Failure{Error: render.Trouble{Message: "hone ended with no answer"}}), additions{e.status, e.stderr, ""}, true)
	}
	var o outcome
	// A name can have another type in another command, as comparison has in fix. Such a field is skipped, and the others are read.
	_ = json.Unmarshal(e.document, &o)
	more := additions{ExitStatus: e.status}
	if o.Error != nil {
		// Standard error repeats the message, after anything that the user's program wrote.
		more.Stderr, _, _ = strings.Cut("\n"+e.stderr, "\nhone: ")
		more.Stderr, o.Error.Message = strings.TrimSpace(more.Stderr), shortened(o.Error.Message)
		return result(encoded(render.Failure{Error: *o.Error}), more, true)
	}
	// After a success, standard error only repeats the answer's warnings, unless a program wrote there.
	if o.status = e.status; e.status != 0 || o.isProgram() {
		more.Stderr = e.stderr
	}
	more.Next = next(o)
	return result(e.document, more, false)
}

func refusal(err error) *sdk.CallToolResult {
	const couldNot = 2
	return result(encoded(render.NewFailure(err)), additions{ExitStatus: couldNot}, true)
}

func encoded(value any) []byte {
	var text bytes.Buffer
	_ = render.JSON(&text, value)
	return text.Bytes()
}

// result joins two JSON objects into one, as both text and structure, since a client may read either.
func result(document []byte, more additions, isError bool) *sdk.CallToolResult {
	var text bytes.Buffer
	_ = json.Compact(&text, slices.Concat(bytes.TrimSuffix(bytes.TrimSpace(document), []byte("}")), []byte(","), encoded(more)[1:]))
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text.String()}}, StructuredContent: json.RawMessage(text.Bytes()), IsError: isError}
}
