package sycl

import (
	"path/filepath"
	"runtime"
	"strconv"
	"sync"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/dl"
)

// Each library is sought once, when a call first needs it.
var (
	loaderLibrary = sync.OnceValue(loadLoader)
	oclocLibrary  = sync.OnceValue(loadOcloc)
)

// loadedABI is set once loaderLibrary has succeeded.
var loadedABI *abi

// Libraries implements [driver.Inspector].
func (Backend) Libraries() []driver.Library {
	return []driver.Library{loaderLibrary(), oclocLibrary()}
}

// oneAPISpec searches where oneAPI's installers and its wheels put a component.
func oneAPISpec(title, override, component, unixName, windowsName string) dl.Spec {
	spec := dl.Spec{Title: title, Override: override, Names: []string{unixName}}
	folder := "/lib"
	roots := []string{"$ONEAPI_ROOT", "/opt/intel/oneapi", "$HOME/intel/oneapi"}
	wheels := "$VIRTUAL_ENV/lib"
	if runtime.GOOS == "windows" {
		spec.Names, folder = []string{windowsName}, "/bin"
		roots, wheels = []string{"$ONEAPI_ROOT", "$ProgramFiles(x86)/Intel/oneAPI"}, "$VIRTUAL_ENV/Library/bin"
	}
	// What the user has activated comes before what is merely installed.
	spec.Folders = []string{"$CMPLR_ROOT" + folder, wheels, dl.CondaFolder()}
	for _, root := range roots {
		spec.Folders = append(spec.Folders, root+"/"+component+"/latest"+folder, root+"/"+component+"/20*"+folder)
	}
	return spec
}

func loadLoader() driver.Library {
	library := driver.Library{Name: "Unified Runtime", Install: "Install oneAPI's DPC++ runtime, 2025.1 to 2025.3, and run its setvars script; " +
		"or activate a conda environment that has intel-sycl-rt, and intel-opencl-rt for the CPU."}
	if strconv.IntSize < 64 {
		library.Err = driver.Errorf(driver.ErrNoDevice, "SYCL needs a 64-bit program")
		return library
	}
	spec := oneAPISpec(library.Name, "ACCEL_SYCL_LIBRARY", "compiler", "libur_loader.so.0", "ur_loader.dll")
	symbols, present := abiSymbols()
	spec.Missing, spec.Symbols = driver.ErrNoDevice, append(commonSymbols(), symbols...)
	spec.Accept = func() (err error) {
		loadedABI, err = recognise(present())
		return err
	}
	if library.Path, library.Err = dl.Load(spec); library.Err != nil {
		return library
	}
	library.Version = loadedABI.releases
	// The OpenCL adapter needs the ICD loader that came with it, which knows where its drivers are,
	// and the OpenCL back end needs the system's. By name both would get whichever was loaded first.
	dl.Interpose(filepath.Join(filepath.Dir(library.Path), "libOpenCL.so.1"))
	defer dl.Loading()()
	library.Err = ur.LoaderInit(0, 0).of("urLoaderInit")
	return library
}

func loadOcloc() driver.Library {
	library := driver.Library{Name: "ocloc", Install: "It compiles kernels from source for Level Zero devices, the matrix products included. " +
		"Install Intel's GPU compiler: the intel-ocloc package, or Debian's or Ubuntu's intel-opencl-icd."}
	spec := oneAPISpec(library.Name, "ACCEL_OCLOC_LIBRARY", "ocloc", "libocloc.so", "ocloc64.dll")
	spec.Missing, spec.Symbols = driver.ErrUnsupported, oclocSymbols()
	library.Path, library.Err = dl.Load(spec)
	return library
}
