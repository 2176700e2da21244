package rocm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/dl"
)

// compiler drives hiprtc for one device.
type compiler struct{ target targetID }

// appendedOptions names the variable whose words hiprtc adds to every compilation.
const appendedOptions = "HIPRTC_COMPILE_OPTIONS_APPEND"

func (c compiler) Target() (string, error) {
	err := hiprtcLibrary().Err
	return strings.TrimSpace(strings.Join([]string{"hiprtc", compilerBuild, string(c.target), os.Getenv(appendedOptions)}, " ")), err
}

func (c compiler) Compile(source driver.Source) ([]byte, error) {
	if err := hiprtcLibrary().Err; err != nil {
		return nil, err
	}
	targets := namedTargets(slices.Concat(strings.Fields(os.Getenv(appendedOptions)), source.Options))
	if len(targets) == 0 {
		targets = []targetID{c.target}
		source.Options = append([]string{"--gpu-architecture=" + string(c.target)}, source.Options...)
	}
	for _, target := range targets {
		if !compilerKnows(target) {
			return nil, driver.Errorf(driver.ErrUnsupported, "this hiprtc does not know the architecture %q; a newer ROCm may", target)
		}
	}
	// hiprtc writes the text to a file of this name, which must not lead out of its own folder.
	if source.Name = filepath.Base(source.Name); !filepath.IsLocal(source.Name) || source.Name == "." {
		source.Name = "source"
	}
	source.Text += "\n" // it refuses an empty one
	return hiprtc.Compile(source, &hiprtc.Code)
}

// namedTargets reads options as hiprtc does, which finds --offload-arch= even inside another option.
func namedTargets(options []string) (targets []targetID) {
	for _, option := range options {
		if strings.HasPrefix(option, "--gpu-architecture=") || strings.Contains(option, "--offload-arch=") {
			_, value, _ := strings.Cut(option, "=")
			targets = append(targets, targetID(value))
		}
	}
	return targets
}

// compilerKnows asks the compiler behind hiprtc, which itself crashes on any other target.
func compilerKnows(target targetID) bool {
	defer dl.KeepSignals()()
	var metadata metadataNode
	return comgr.GetISAMetadata(dl.CString(isaPrefix+string(target)), &metadata) == 0 && comgr.DestroyMetadata(metadata.handle) == 0
}
