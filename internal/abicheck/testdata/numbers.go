package numbers

const (
	flag       = 1 << 4
	none int32 = -1
)
