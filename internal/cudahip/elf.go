package cudahip

import (
	"bytes"
	"debug/elf"

	"github.com/accel/accel/driver"
)

// CheckELF refuses an ELF image whose parts do not all lie inside it. Other formats pass.
func CheckELF(image []byte) error {
	if !bytes.HasPrefix(image, []byte(elf.ELFMAG)) {
		return nil
	}
	file, err := elf.NewFile(bytes.NewReader(image))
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
