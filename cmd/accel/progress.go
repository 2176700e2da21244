package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// progressBar shows how much of a budget is spent, on a terminal's last line. Elsewhere each
// change of status is a line of its own.
type progressBar struct {
	w        io.Writer
	terminal bool
	start    time.Time
	budget   time.Duration
	stop     func() // erases the bar; nothing is drawn afterwards

	mu     sync.Mutex
	status string
	drawn  int // columns
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// startProgressBar says that the work is stopping once ctx has ended.
func startProgressBar(ctx context.Context, w io.Writer, budget time.Duration) *progressBar {
	b := &progressBar{w: w, terminal: isTerminal(w), start: time.Now(), budget: budget, stop: func() {}}
	if !b.terminal {
		return b
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for ticks := time.Tick(250 * time.Millisecond); ; {
			select {
			case <-done:
				b.draw("")
				return
			case <-ticks:
				b.draw(b.text(time.Since(b.start), ctx.Err() != nil))
			}
		}
	})
	b.stop = func() {
		close(done)
		drawing.Wait()
	}
	return b
}

func (b *progressBar) text(elapsed time.Duration, stopping bool) string {
	const width = 20
	b.mu.Lock()
	defer b.mu.Unlock()
	spent := int(width * min(elapsed.Seconds()/b.budget.Seconds(), 1))
	left := max(b.budget-elapsed, 0).Round(time.Second).String() + " left"
	if stopping || elapsed >= b.budget {
		left = "stopping"
	}
	return fmt.Sprintf("[%-*s] %s  %s", width, strings.Repeat("=", spent), left, b.status)
}

func (b *progressBar) draw(text string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.eraseLocked()
	b.drawn, _ = io.WriteString(b.w, text)
}

// eraseLocked uses no escape codes, which not every console has.
func (b *progressBar) eraseLocked() {
	if b.drawn > 0 {
		fmt.Fprintf(b.w, "\r%*s\r", b.drawn+len("^C"), "")
		b.drawn = 0
	}
}

func (b *progressBar) setStatus(status string) {
	b.mu.Lock()
	b.status = status
	b.mu.Unlock()
	if !b.terminal {
		b.println(status + ": searching")
	}
}

// println prints above the bar, after the time spent.
func (b *progressBar) println(line string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.eraseLocked()
	printWrapped(b.w, fmt.Sprintf("%6v  ", time.Since(b.start).Round(time.Second)), line)
}
