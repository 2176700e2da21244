package cudahip

import (
	"cmp"
	"errors"
	"runtime"
	"unsafe"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/dl"
)

// RTC holds a run-time compiler's functions under NVRTC's names.
type RTC struct {
	CreateProgram  func(program *programHandle, source, name *byte, headers int32, texts, names **byte) Result
	CompileProgram func(program programHandle, count int32, options **byte) Result
	DestroyProgram func(*programHandle) Result
	Log            Output
	// Err translates the result of the function with the given name.
	Err func(function string, result Result) error
}

// Output is a pair of functions that fetch one of a compiler's products.
type Output struct {
	Name string
	Size func(programHandle, *uintptr) Result
	Get  func(programHandle, *byte) Result
}

// Compile compiles source, whose options are complete, and returns the given product.
func (rtc *RTC) Compile(source driver.Source, product *Output) (image []byte, err error) {
	defer dl.KeepSignals()()
	var p programHandle
	if err := rtc.Err("CreateProgram", rtc.CreateProgram(&p, dl.CString(source.Text), dl.CString(source.Name), 0, nil, nil)); err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, rtc.Err("DestroyProgram", rtc.DestroyProgram(&p))) }()

	var pinner runtime.Pinner
	defer pinner.Unpin()
	options := make([]*byte, len(source.Options))
	for i, option := range source.Options {
		options[i] = dl.CString(option)
		pinner.Pin(options[i])
	}
	err = rtc.Err("CompileProgram", rtc.CompileProgram(p, int32(len(options)), unsafe.SliceData(options)))
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		log, _ := rtc.fetch(p, &rtc.Log) // the failure is worth reporting without it
		failure.Log = dl.GoString(log)
		return nil, failure
	}
	return rtc.fetch(p, product)
}

func (rtc *RTC) fetch(p programHandle, output *Output) ([]byte, error) {
	var size uintptr
	if err := rtc.Err("Get"+output.Name+"Size", output.Size(p, &size)); err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, driver.Errorf(driver.ErrCompile, "with these options the compiler produces no %s", output.Name)
	}
	data := make([]byte, size)
	return data, rtc.Err("Get"+output.Name, output.Get(p, &data[0]))
}
