package driver

// Inspector is a Backend that can say which vendor libraries it finds.
type Inspector interface {
	// Libraries tries to load every library that the back end can use.
	Libraries() []Library
}

// Library is the outcome of looking for one vendor library.
type Library struct {
	Name    string
	Path    string // where it was found
	Version string
	Err     error  // why it cannot be used
	Install string // what it is needed for, and how to get it
}

// Capturer is a Context whose vendor has graphs.
type Capturer interface {
	// Capture turns what submit puts on the queue into a graph, and runs none of it.
	// After ErrUnsupported the portable layer replays from a command list.
	Capture(submit func(Queue) error) (Graph, error)
}

// Graph is captured work.
type Graph interface {
	// Replay submits the work to a queue of the same context.
	Replay(Queue) error
	Close() error
}

// Native holds a vendor's own objects for the length of a callback, such as cuda.Native.
type Native interface {
	// Backend names the back end that the objects belong to.
	Backend() string
}

// Lender is a Queue that lets foreign code submit work to it.
type Lender interface {
	// Lend calls f, on a thread made ready for the vendor's calls, with the native form of the
	// queue and of each region. It holds no lock meanwhile, and returns f's error unchanged.
	Lend(regions []Region, f func(Native) error) error
}

// Foreign is device memory that other code allocated, such as a cuda.DevicePtr.
type Foreign interface {
	// Backend names the back end that the memory belongs to.
	Backend() string
}

// Wrapper is a Context that can use memory which it does not own.
type Wrapper interface {
	// Wrap gives ErrInvalidArgument unless foreign holds size bytes on this device and is
	// aligned to align. Freeing the result leaves the foreign memory alone.
	Wrap(foreign Foreign, size, align int) (Memory, error)
}
