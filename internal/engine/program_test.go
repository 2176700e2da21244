package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/accel/accel/driver"
)

func TestSourceThatReadsAnotherFileIsNotSelfContained(t *testing.T) {
	for _, text := range []string{`#include "a.h"`, "# /* two\nlines */ include <a>", "#\\\ninclude <a>", `#import "a.h"`, `%:include "a.h"`, "#if __has_include(<a>)"} {
		assert.False(t, selfContained(driver.Source{Text: text}), text)
	}
	for _, option := range []string{"--pre-include=a.h", "-include", "-include a.h", "-DX=1 -include a.h"} {
		assert.False(t, selfContained(driver.Source{Options: []string{option}}), option)
	}
	assert.True(t, selfContained(driver.Source{Text: "#define A 1 // sums include the bias", Options: []string{"--include-path=/a", "-I/a"}}))
}
