package cudahip

import (
	"bytes"
	"debug/elf"
	"slices"

	"github.com/accel/accel/driver"
)

// CheckELF refuses an ELF image whose parts do not all lie inside it. Other formats pass.
func CheckELF(image []byte) error {
	if !bytes.HasPrefix(image, []byte(elf.ELFMAG)) {
		return nil
	}
	// CUDA 12 writes its own release where package elf insists on a 1.
	const versionAt = 20
	standard := slices.Clone(image)
	copy(standard[min(versionAt, len(standard)):], []byte{byte(elf.EV_CURRENT), 0, 0, 0})
	file, err := elf.NewFile(bytes.NewReader(standard))
	if err != nil {
		return driver.Errorf(driver.ErrCompile, "the image is damaged or cut short: %v", err)
	}
	size := uint64(len(image))
	for _, section := range file.Sections {
		// Vendors have section types of their own that, like SHT_NOBITS, occupy nothing.
		stored := section.Type != elf.SHT_NOBITS && section.Type < elf.SHT_LOOS
		if stored && (section.Offset > size || section.FileSize > size-section.Offset) {
			return driver.Errorf(driver.ErrCompile, "the image is cut short inside section %s", section.Name)
		}
	}
	return nil
}
