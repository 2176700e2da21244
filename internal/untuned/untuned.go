// Package untuned keeps the user's tuning file out of the tests that import it. A child process
// gets what its test has set.
package untuned

import (
	"errors"
	"os"

	"github.com/accel/accel/internal/tunefile"
)

const inherited = "ACCEL_TEST_UNTUNED"

func init() {
	if os.Getenv(inherited) != "" {
		return
	}
	if err := errors.Join(os.Setenv(inherited, "1"), os.Setenv(tunefile.Variable, "off")); err != nil {
		panic(err)
	}
}
