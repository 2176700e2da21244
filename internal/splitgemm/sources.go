package splitgemm

import (
	"math"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/gokernel"
	"github.com/accel/accel/internal/owngemm"
	"github.com/accel/accel/kernel/launch"
)

// Sources returns each kernel without its checks, for trying a compiler that has no device.
func Sources(language driver.Language) (sources []driver.Source) {
	info := &driver.Info{Type: driver.GPU, Language: language, Types: driver.SetOf(driver.Float32, driver.Float64)}
	for _, k := range []*launch.Kernel{
		&accelKernelLaunchMeasure, &accelKernelLaunchChooseScale, &accelKernelLaunchSplit,
		&accelKernelLaunchScreen, &accelKernelLaunchJudge, &accelKernelLaunchFinish,
	} {
		instance := k.Instances()[0]
		form := gokernel.Form{Group: k.Group, Whole: instance.SeesGroups, Sides: 2, Narrow: true, Aligned: true}
		source := instance.Source(info, language, gokernel.Variant{Form: form, Proofs: math.MaxUint64})
		source.Name = k.Name
		sources = append(sources, source)
	}
	return append(sources, owngemm.MaskedSources(language, Usual.Slice)...)
}
