package opencl

import "github.com/accel/accel/driver"

// Status is the cl_int that an OpenCL function returns.
type Status int32

// Err returns nil for success, and otherwise the *accel.Error that the library would.
func (s Status) Err() error { return s.of("") }

// of is Err for a status that the named function returned.
func (s Status) of(function string) error { return codes.Err(name, function, int(s)) }

// as is of where the call says more about the kind of failure than the code does. Exhausted
// memory stays what it is.
func (s Status) as(kind driver.Status, function string) *driver.Error {
	e := s.of(function).(*driver.Error) //nolint:errorlint // the table's own error
	if e.Status != driver.ErrOutOfMemory {
		e.Status = kind
	}
	return e
}

// ofWork is of for the outcome of work that had been accepted. What such a failure leaves of a
// context is undefined, and runtimes report a kernel's fault under all sorts of codes.
func (s Status) ofWork(function string) error {
	if s == 0 {
		return nil
	}
	e := s.as(driver.ErrDeviceLost, function)
	if s == clOutOfResources {
		e.Status, e.Text = driver.ErrDeviceLost, "work on the device failed, as it does when a kernel strays outside its buffers"
	}
	return e
}
