package sycl

// CompileToSPIRV lets tests make modules for a device of any adapter.
func CompileToSPIRV(text string) ([]byte, error) {
	if err := oclocLibrary().Err; err != nil {
		return nil, err
	}
	return compileToSPIRV(text, "-cl-std=CL1.2", extensionOption(nil, false))
}

// CommonNames lists the functions that are the same in every ABI.
func CommonNames() (names []string) {
	for _, symbol := range commonSymbols() {
		names = append(names, symbol.Names...)
	}
	return names
}
