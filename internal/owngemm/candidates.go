package owngemm

import (
	"slices"

	"github.com/accel/accel/driver"
)

// Candidates returns configurations worth timing on a device, likeliest first: the tables' choice,
// its near neighbours, the tables' other entries, and then farther neighbours. All pass Check.
func Candidates(info *driver.Info, t Types, class Class) []Config {
	var found []Config
	seen := map[Config]bool{}
	add := func(configs ...Config) {
		for _, c := range configs {
			if !seen[c] && c.Check(info, t) == nil {
				seen[c], found = true, append(found, c)
			}
		}
	}
	for _, e := range chain(info, t, class) {
		if add(e.config); len(found) > 0 {
			break
		}
	}
	if len(found) == 0 {
		return nil
	}
	add(found[0].neighbours()...)
	for _, scope := range slices.Concat(scopesOf(info), allScopes()) {
		for _, e := range entriesFor(scope, t, class) {
			// Processors and GPUs have little to learn from each other's tables.
			if (scope == cpuScope) == (info.Type == driver.CPU) && e.config.threads() > 1 {
				add(e.config)
			}
		}
	}
	for _, c := range slices.Clone(found) {
		add(c.neighbours()...)
	}
	return found
}

// neighbours returns the configurations one change away, valid or not.
func (c Config) neighbours() []Config {
	var near []Config
	vary := func(change func(*Config)) {
		other := c
		change(&other)
		near = append(near, other)
	}
	for _, variant := range []Variant{Packed, PackedB, Direct} {
		vary(func(c *Config) { c.Variant = variant })
	}
	twice, half := func(n *int) { *n *= 2 }, func(n *int) { *n /= 2 }
	for _, scale := range [][2]func(*int){{twice, half}, {half, twice}} {
		up, down := scale[0], scale[1]
		vary(func(c *Config) { up(&c.Rows) })
		vary(func(c *Config) { up(&c.Cols) })
		vary(func(c *Config) { up(&c.Cols); up(&c.Width) })
		vary(func(c *Config) { up(&c.Rows); down(&c.GroupRows) })
		vary(func(c *Config) { up(&c.Cols); down(&c.GroupCols) })
		vary(func(c *Config) { up(&c.GroupRows) })
		vary(func(c *Config) { up(&c.GroupCols) })
		vary(func(c *Config) { up(&c.Depth) })
		vary(func(c *Config) { up(&c.Width) })
		if c.Slices > 1 {
			vary(func(c *Config) { up(&c.Slices) })
		}
	}
	for _, step := range []int{1, -1} {
		if c.staged() {
			vary(func(c *Config) { c.Stages += step })
		} else {
			vary(func(c *Config) { c.Rows += 2 * step })
			vary(func(c *Config) { c.Cols += c.Width * step })
		}
	}
	return near
}
