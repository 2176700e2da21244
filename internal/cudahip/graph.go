package cudahip

import (
	"cmp"
	"sync"

	"github.com/accel/accel/driver"
)

type graph struct {
	c    *Context
	mu   sync.Mutex // the runtime's graph objects are not thread-safe
	exec graphExecHandle
}

// Capture implements [driver.Capturer]. Its stream is private and its mode relaxed, so that
// other goroutines and other libraries go on undisturbed.
func (c *Context) Capture(submit func(driver.Queue) error) (driver.Graph, error) {
	if !c.api.HasGraphs() {
		return nil, driver.Errorf(driver.ErrUnsupported, "this driver has no graphs")
	}
	q, err := c.NewQueue(driver.QueueConfig{})
	if err != nil {
		return nil, err
	}
	g, err := c.capture(q.(*queue), submit)
	closeErr := q.Close()
	if err != nil {
		return nil, err
	}
	if closeErr != nil {
		return nil, cmp.Or(closeErr, g.Close())
	}
	return g, nil
}

func (c *Context) capture(q *queue, submit func(driver.Queue) error) (*graph, error) {
	if err := c.call("StreamBeginCapture", func() Result { return c.api.StreamBeginCapture(q.stream, StreamCaptureModeRelaxed) }); err != nil {
		return nil, err
	}
	q.capturing = true
	var template graphHandle
	err := cmp.Or(submit(q), c.call("StreamEndCapture", func() Result { return c.api.StreamEndCapture(q.stream, &template) }))
	g := &graph{c: c}
	if err == nil {
		err = c.call("GraphInstantiateWithFlags", func() Result { return c.api.GraphInstantiateWithFlags(&g.exec, template, 0) })
	}
	if template != 0 {
		err = cmp.Or(err, c.call("GraphDestroy", func() Result { return c.api.GraphDestroy(template) }))
	}
	if err != nil && g.exec != 0 {
		err = cmp.Or(err, g.Close())
	}
	return g, err
}

func (g *graph) Replay(on driver.Queue) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.c.call("GraphLaunch", func() Result { return g.c.api.GraphLaunch(g.exec, on.(*queue).stream) })
}

func (g *graph) Close() error {
	return g.c.call("GraphExecDestroy", func() Result { return g.c.api.GraphExecDestroy(g.exec) })
}
