package runner

// #include <stdint.h>
// extern uint64_t first_ignored, first_blocked;
// void fork_witness(int its_end, int highest_descriptor);
import "C"

// firstSignals returns the signals that cltrace was started ignoring and blocking. Signal N is bit N-1.
func firstSignals() (ignored, blocked uint64) {
	return uint64(C.first_ignored), uint64(C.first_blocked)
}

func forkWitness(itsEnd, highest int) { C.fork_witness(C.int(itsEnd), C.int(highest)) }
