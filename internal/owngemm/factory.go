package owngemm

import (
	"context"
	"encoding/json"
	"log/slog"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/tunefile"
)

// need is what the factory is asked for.
type need struct {
	Types
	class    Class
	variants variants
}

type variants uint8

const (
	anyVariant variants = iota
	onlyDirect
	onlyPacking
)

func (v variants) allow(c Config) bool {
	return v == anyVariant || (v == onlyDirect) == (c.Variant == Direct)
}

// option is an entry, and the scope that offers it.
type option struct {
	entry
	scope string
}

const tunedScope = "tuning file"

// chain returns the tables' entries for a device, the preferred first. Some may not fit it.
func chain(info *driver.Info, t Types, class Class) []option {
	var options []option
	for _, scope := range scopesOf(info) {
		for _, e := range entriesFor(scope, t, class) {
			options = append(options, option{e, scope})
		}
	}
	return options
}

// TuningKey returns the key under which the tuning file holds a Config.
func TuningKey(device *engine.Device, t Types, class Class) tunefile.Key {
	return tunefile.Key{
		Device: tunefile.DeviceOf(device.Backend, &device.Info),
		Op:     "gemm", In: t.In.String(), Out: t.Out.String(), Class: class.String(),
	}
}

// tuned returns the user's configuration, if there is one.
func tuned(log *slog.Logger, key tunefile.Key) []option {
	text := tunefile.Lookup(log, key)
	if text == nil {
		return nil
	}
	var c Config
	if err := json.Unmarshal(text, &c); err != nil {
		log.Warn("ignoring a GEMM configuration", "from", tunedScope, "config", string(text), "reason", err)
		return nil
	}
	return []option{{entry{config: c, measuredOn: key.Name}, tunedScope}}
}

// choose returns the first configuration that the device can run, and remembers it. why is the
// reason for asking, if the log should give one.
func choose(h *engine.Handle, n need, why error) (*program, error) {
	return engine.Builtin(h, n, func() (*program, error) {
		device := h.DeviceOf()
		log := h.Log().With("device", device.Filter, "in", n.In, "out", n.Out, "shape", n.class)
		var failure error
		for _, o := range append(tuned(h.Log(), TuningKey(device, n.Types, n.class)), chain(&device.Info, n.Types, n.class)...) {
			if !n.variants.allow(o.config) {
				continue
			}
			p, err := load(h, n.Types, o.config)
			if err == nil {
				log.Info("using our own GEMM kernel", "config", o.config, "from", o.scope, "measured", o.measuredOn != unmeasured, "reason", why)
				return p, nil
			}
			level := slog.LevelDebug
			switch status := driver.StatusOf(err); {
			case status != driver.ErrCompile && status != driver.ErrUnsupported && status != driver.ErrInvalidArgument:
				return nil, err
			case status == driver.ErrCompile || o.scope == tunedScope:
				level = slog.LevelWarn
			}
			log.Log(context.Background(), level, "ignoring a GEMM configuration", "from", o.scope, "config", o.config, "reason", err)
			failure = err
		}
		if why != nil && driver.StatusOf(failure) == driver.ErrUnsupported {
			return nil, driver.Errorf(driver.ErrUnsupported, "%s; and our own kernel cannot be built: %s", driver.Detail(why), driver.Detail(failure))
		}
		return nil, failure
	})
}
