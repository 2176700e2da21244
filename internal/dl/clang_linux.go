package dl

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// Each copy of clang registers its command-line options with LLVM as it is loaded, and LLVM aborts
// on a name that is taken. Distributions link PoCL and Mesa to libclang-cpp, and another copy into
// ROCm's comgr, all over one libLLVM. So before a load, the copies that are there give up their
// names. The options keep their values, and only -mllvm could have set them.

var (
	mappedLLVM = regexp.MustCompile(`(?m) (/.*/libLLVM(?:-|\.so\.)(\d+)[^/\n]*)$`)
	holdsClang = regexp.MustCompile(`^(libclang-cpp|libamd_comgr)\.so`)
)

// These releases of LLVM keep their options in an optionTable.
const oldestLLVM, newestLLVM = 11, 21

// optionTable starts an llvm::StringMap<llvm::cl::Option *>.
type optionTable struct {
	buckets *uintptr // each is 0, removedEntry or the address of an optionEntry
	count   uint32
}

type optionEntry struct {
	_      uintptr
	option uintptr
}

// removedEntry marks the bucket of a name that has gone.
const removedEntry = ^(unsafe.Alignof(optionEntry{}) - 1)

func makeRoomForClang() {
	maps, _ := os.ReadFile("/proc/self/maps") // without it there is nothing to go by
	if !strings.Contains(string(maps), "/libLLVM") {
		return
	}
	for _, match := range slices.CompactFunc(mappedLLVM.FindAllStringSubmatch(string(maps), -1), slices.Equal) {
		if major, _ := strconv.Atoi(match[2]); major < oldestLLVM || major > newestLLVM {
			continue
		}
		if llvm, err := open(match[1]); err == nil {
			withdrawClangOptions(llvm)
			_ = unload(llvm) // its users still hold it
		}
	}
}

func withdrawClangOptions(llvm library) {
	var (
		topLevel func() uintptr
		tableOf  func(subcommand uintptr) *optionTable
		remove   func(option uintptr) uintptr
		locate   func(address uintptr, info *[4]*byte) int32
	)
	if bind(llvm, []Symbol{
		Func0(&topLevel, "_ZN4llvm2cl10SubCommand11getTopLevelEv").Optional(),
		Func1(&tableOf, "_ZN4llvm2cl20getRegisteredOptionsERNS0_10SubCommandE"),
		Func1(&remove, "_ZN4llvm2cl6Option14removeArgumentEv"),
		Func2(&locate, "dladdr"),
	}) != nil {
		return
	}
	var subcommand uintptr
	if topLevel != nil {
		subcommand = topLevel()
	} else if address := lookup(llvm, "_ZN4llvm2cl18TopLevelSubCommandE"); address != 0 { // until LLVM 16
		subcommand = **(**uintptr)(unsafe.Pointer(&address))
	}
	if subcommand == 0 {
		return
	}
	table, owner := tableOf(subcommand), new([4]*byte)
	// Removing an entry leaves the others where they are.
	for _, entry := range unsafe.Slice(table.buckets, table.count) {
		if entry == 0 || entry == removedEntry {
			continue
		}
		option := (*(**optionEntry)(unsafe.Pointer(&entry))).option
		if locate(option, owner) != 0 && holdsClang.MatchString(filepath.Base(StringAt(owner[0]))) {
			remove(option)
		}
	}
}
