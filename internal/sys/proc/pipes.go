package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
)

// Pipes connect hone with the agent in a child.
type Pipes struct {
	Orders, Events *os.File
	// Numbers is how the child knows its two ends, to be passed in its environment.
	Numbers string

	cmd       *exec.Cmd
	childEnds [2]*os.File
}

// NewPipes prepares a command that has not started.
func NewPipes(cmd *exec.Cmd) (p *Pipes, err error) {
	p = &Pipes{cmd: cmd}
	if p.childEnds[0], p.Orders, err = os.Pipe(); err != nil {
		return nil, err
	}
	if p.Events, p.childEnds[1], err = os.Pipe(); err != nil {
		return nil, err
	}
	orders, ordersErr := inherit(cmd, p.childEnds[0])
	events, eventsErr := inherit(cmd, p.childEnds[1])
	p.Numbers = fmt.Sprint(orders, " ", events)
	return p, errors.Join(ordersErr, eventsErr)
}

// Start starts the command, and lets go of the child's ends, so that its exit closes them.
func (p *Pipes) Start() error {
	defer p.childEnds[0].Close()
	defer p.childEnds[1].Close()
	err := p.cmd.Start()
	if err != nil {
		_, _ = p.Orders.Close(), p.Events.Close()
	}
	return err
}
