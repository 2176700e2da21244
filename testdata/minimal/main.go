// Minimal is the least program that uses accel, for tests of what a build links.
package main

import (
	"fmt"

	"github.com/accel/accel"
	_ "github.com/accel/accel/blas"
)

func main() { fmt.Println(accel.Devices()) }
