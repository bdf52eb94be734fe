package scan

import "golang.org/x/sys/unix"

const (
	// redZoneBytes below the stack pointer may be in use by a function that calls no other.
	redZoneBytes = 128
	// vectorOffset is where the thread pointer's block has the address of the dynamic thread vector.
	vectorOffset = 8
	// restartUnlessHandled is the kernel's ERESTARTNOHAND.
	restartUnlessHandled = 514
)

func readThread(id int) (thread, error) {
	var r unix.PtraceRegs
	if err := unix.PtraceGetRegs(id, &r); err != nil {
		return thread{}, err
	}
	t := thread{id: id, stackPointer: r.Rsp, threadPointer: r.Fs_base, registers: []uint64{
		r.Rax, r.Rbx, r.Rcx, r.Rdx, r.Rsi, r.Rdi, r.Rbp, r.R8, r.R9, r.R10, r.R11, r.R12, r.R13, r.R14, r.R15,
	}}
	switch inSystemCall := int64(r.Orig_rax) >= 0; {
	case !inSystemCall:
		t.stackPointer -= redZoneBytes
		t.registers = append(t.registers, vectorRegisters(id)...)
	case -int64(r.Rax) == int64(unix.EINTR):
		// A stop makes epoll_wait, sigwaitinfo and a few others fail: see signal(7). This makes them start again.
		r.Rax = ^uint64(restartUnlessHandled - 1)
		_ = unix.PtraceSetRegs(id, &r) // it fails only for a thread that has been killed
	}
	return t, nil
}

// vectorRegisters may have a handle's only copy while a thread moves it. None keeps its value across a call.
func vectorRegisters(id int) []uint64 {
	const (
		extendedSet, basicSet = 0x202, 2 // NT_X86_XSTATE, and NT_PRFPREG for a processor without XSAVE
		upToAVX512            = 2688 / wordBytes
	)
	words := make([]uint64, upToAVX512)
	if readRegisterSet(id, extendedSet, words) != nil {
		_ = readRegisterSet(id, basicSet, words) // it fails only for a thread that has been killed
	}
	return words
}

// staticTLS returns a thread's static thread-local storage, which lies below its descriptor. The size given
// includes the descriptor, which differs between versions, so this may leave out the last of the spare room.
func staticTLS(threadPointer, bytes uint64) span {
	const largestDescriptor = 2560
	return span{threadPointer + largestDescriptor - max(bytes, largestDescriptor), threadPointer}
}
