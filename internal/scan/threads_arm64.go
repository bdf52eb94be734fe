package scan

import "golang.org/x/sys/unix"

// vectorOffset is where the thread pointer's block has the address of the dynamic thread vector.
const vectorOffset = 0

func readThread(id int) (thread, error) {
	var r unix.PtraceRegs
	if err := unix.PtraceGetRegs(id, &r); err != nil {
		return thread{}, err
	}
	const threadPointerSet = 0x401 // NT_ARM_TLS
	threadPointer := make([]uint64, 1)
	if err := readRegisterSet(id, threadPointerSet, threadPointer); err != nil {
		return thread{}, err
	}
	return thread{id: id, stackPointer: r.Sp, threadPointer: threadPointer[0], registers: r.Regs[:]}, nil
}

// staticTLS returns a thread's static thread-local storage, which lies above its descriptor.
func staticTLS(threadPointer, bytes uint64) span { return span{threadPointer, threadPointer + bytes} }
