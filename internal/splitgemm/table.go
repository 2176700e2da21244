package splitgemm

import (
	"regexp"
	"sync/atomic"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/owngemm"
)

// Config says which products are split, and how.
type Config struct {
	LeastSide, LeastDepth int   // of the products that are split
	Slice                 int   // the steps of k that the matrix units add up in the leading product; a multiple of 64
	Sample                int   // |A|·|B| is estimated from one in so many of its terms: 1, 2, 4 or 8
	Workspace             int64 // the most bytes that a product takes
}

// Usual was measured on an H200. With a smaller side, the tiles would not fill the GPU. With a smaller
// k or longer slices, common data would be less accurate than in cuBLAS, where that divides k.
var Usual = Config{LeastSide: 2048, LeastDepth: 4096, Slice: 128, Sample: 4, Workspace: 1 << 30}

// proven holds the architectures that split. BenchmarkSplitGemm prints a GPU's entry once it has
// shown splitting to be faster there, and no less accurate. Nothing else can show that, since the
// scales are made for Hopper's matrix units, and earlier ones keep fewer bits.
var proven = map[string]*Config{"sm_90": &Usual}

// cutDown matches the models that are sold with little float64, in which tiles are redone.
var cutDown = regexp.MustCompile(`\bH(20|800)\b`)

const (
	shallowest = 8 * sliceUnit
	// deepest keeps what the matrix units cut off the small products, which grows with k, negligible.
	deepest = 1 << 16
)

// For returns how the handle splits a product, or nil if it does not.
func For(h *engine.Handle, g *driver.Gemm) *Config {
	if g.K < shallowest { // so that small products pay for no call
		return nil
	}
	return configFor(h, g)
}

func configFor(h *engine.Handle, g *driver.Gemm) *Config {
	side := min(g.M, g.N)
	if g.In != driver.Float32 || g.PackedB || g.K > deepest || side < lineUnit || h.DeviceOf() == nil || h.Float32Mode() != engine.Float32Default {
		return nil
	}
	if config := settingOf(h).Load(); config != nil && g.K >= config.LeastDepth && side >= config.LeastSide {
		return config
	}
	return nil
}

// Use replaces the table's entry while a valid handle's device is open. With nil, it splits nothing.
func Use(h *engine.Handle, config *Config) { settingOf(h).Store(config) }

func settingOf(h *engine.Handle) *atomic.Pointer[Config] {
	type key struct{}
	setting, err := engine.Builtin(h, key{}, func() (*atomic.Pointer[Config], error) {
		info := &h.DeviceOf().Info
		setting, config := new(atomic.Pointer[Config]), proven[info.Arch]
		if config == nil || cutDown.MatchString(info.Name) {
			return setting, nil
		}
		// The proof is of the products that addPieces prefers. OpenCL, on the same GPU, has neither.
		takes, err := owngemm.HasMaskedHalves(info), error(nil)
		if !takes {
			takes, err = h.LibraryTakes(driver.Float16, driver.Float32)
		}
		if takes {
			setting.Store(config)
		}
		return setting, err
	})
	if err != nil { // the plain product will meet it too, and report it
		return new(atomic.Pointer[Config])
	}
	return setting
}

func (c *Config) workspaceOn(info *driver.Info) int64 {
	const shareOfMemory = 16
	return min(c.Workspace, info.Memory/shareOfMemory, info.Limits.Allocation)
}
