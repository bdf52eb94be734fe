package main

// This file is the one definition of the journal's layout. All of it is 64-bit
// little-endian words. Stored traces must keep opening: append to these lists,
// and raise the version for any other change.

type constant struct {
	Name  string
	Value uint64
	Doc   string
}

var constants = []constant{
	{"magic", 0x0a65636172746c63, `is "cltrace\n"`},
	{"version", 3, "is the version of the trace format"},
	{"command-at", 512, "is where the program's arguments start, in words, each ended by a zero byte"},
	{"slots-at", 2048, "is where the threads' slots start, in words"},
	{"slot-count", 768, "is the number of slots; further threads share them"},
	{"ring-at", 8192, "is where the ring starts, in words"},
	{"max-words", 4095, "is the length of the longest record, with its seal"},
	{"max-id", 1 << 20, "bounds the numbers of stacks, modules and script frames"},
	{"script-module", 0xffff, "stands in a frame's top 16 bits, in place of a module, for a script frame"},
	{"spill-limit", 1 << 27, "is how many words (1 GiB) a trace may grow by with no follower"},
	{"mixer", 0x9e3779b97f4a7c15, "is the multiplier of a record's checksum"},
	{"length-shift", 8, "is where a seal has its record's length"},
	{"label-bits", 20, "is how much of a seal is the type and the length"},
	{"call-shift", 32, "is where a site has its call"},
	{"route-shift", 48, "is where a site has its route"},
	{"thread-shift", 40, "is where a `when` has its thread"},
	{"module-shift", 48, "is where a frame has its module"},
	{"tag-shift", 32, "is where a create's flags have their creation, and an argument's index its sort of value"},
	{"in-callback", 1 << 62, "is set in a slot's callback while one is running"},
	{"own-call", 1 << 43, "is set in a slot's calling for a call that cltrace makes itself. It lies above any call's number"},
	{"bytes-shift", 8, "is where a command's item has its bytes"},
	{"first-ring-words", 1 << 13, "is the size of a ring that has yet to grow. Twice as much is allocated"},
	{"ring-growth-step", 4, "divides a ring's size when there is no room for it"},
	{"grant-words", 1 << 15, "is the most that a header's granted runs ahead of its head"},
	{"smallest-trimmed-ring", 1 << 16, "is the size of the smallest ring that is worth trimming"},
	{"trimming", 1, "is a header's trimmed while the follower gives blocks back"},
	{"trim-done", 2, "is a header's trimmed after that"},
	{"segment-sizes", 1 << 16, "is how many sizes a header's shared memory segment can have"},
	{"mailbox-at", 128, "is where a piece of an answer's data is, in words. It ends where the arguments start"},
	{"follower-gone", 1 << 32, "is a header's follower once that has left"},
	{"alarm-count", 1 << 14, "is how many futexes the library's alarm section has"},
	{"report-on-terminal", 1, "is set in a request for a report if standard error is a terminal"},
	{"report-has-failed", 2, "is set there if the process is exiting with a status other than 0"},
	{"report-redirected", 4, "is set there if standard error is no longer the file that it was"},
	{"status-unknown", 24, "is the exit status of a gate with no verdict"},
	{"status-misuse", 125, "is the exit status for a wrong option or file"},
}

// A name is text that C and Go must spell alike.
type name struct{ Name, Value, Doc string }

var names = []name{
	{"private-prefix", "cltrace-", "and a user's id name that user's folder of runs"},
	{"run-prefix", "run-", "starts the name of a run's folder"},
	{"folder-suffix", ".cltrace", "ends the name of a trace's folder"},
	{"journal-file", "journal", "makes a folder a trace"},
	{"spill-prefix", "spill-", "starts the name of a file of records that were moved out of the ring"},
	{"marker-file", "whole", "is locked by `cltrace run`, and emptied by a process that cannot be traced"},
	{"failed-file", "failed", "says that a process failed its gate and has no report in the run"},
	{"bell-file", "bell", "holds the futex on which a run's follower waits"},
	{"follower-file", "follower", "is locked by a run's own follower, and is its standard error"},
	{"socket-prefix", "cltrace/", "and a run's name are the abstract socket on which `cltrace run` takes complaints"},
	{"format-section", ".cltrace.format", "holds the library's format version"},
	{"alarm-section", ".cltrace.alarms", "holds the futexes by which an untraced process alerts `cltrace run`"},
	{"task-follow", "follow", "makes the library, run as a program, follow the run in a folder"},
	{"task-check", "check", "makes it check the variables and the gate's files"},
	{"task-report", "report", "makes it report for a process that has no trace"},
}

// A field is one word, or Words of them.
type field struct {
	Name, Doc string
	Words     int
}

// header starts the journal. Positions count words from the first record ever
// written. The padding keeps what writers and the follower store in different cache lines.
var header = []field{
	{Name: "magic"},
	{Name: "version"},
	{Name: "ring-words", Doc: "a power of two. It can change once, from first-ring-words, before the ring first wraps"},
	{Name: "pid"},
	{Name: "started", Doc: "nanoseconds since 1970"},
	{Name: "rank", Doc: "the MPI or Slurm rank plus 1, or 0"},
	{Name: "forked", Doc: "1 if the process was forked from one that had used OpenCL"},
	{Name: "command-bytes"},
	{Name: "host", Doc: "its name, ended by a zero byte", Words: 8},
	{Name: "exited", Doc: "milliseconds from the start to the last exit handler, plus 1; or 0"},
	{Name: "signal", Doc: "the signal that ended the process, where its parent saw that"},
	{Name: "lost", Doc: "why recording stopped, or 0"},
	{Name: "lost-errno"},
	{Name: "sealed", Doc: "1 when the checkpoint holds everything and the ring is gone"},
	{Name: "segment", Doc: "where a mapping keeps no lock: 1 plus the id of a shared memory segment that lasts as " +
		"long as the process"},
	{Name: "ring-limit", Doc: "the most that ring-words may grow to"},
	{Name: "boot", Doc: "the first 32 bits of the kernel's boot id, or 0"},
	{Name: "pid-namespace", Doc: "its inode, or 0"},
	{Name: "ipc-namespace", Doc: "its inode, or 0"},
	{Name: "parent-started", Doc: "for a forked process, the `started` of the trace that it was forked from"},
	{Name: "forked-at", Doc: "that trace's head at the fork"},
	{Name: "detached", Doc: "1 if a forked process has left its parent's session, or has outlived its parent"},
	{Name: "last-fork", Doc: "the head when this process last forked, plus 1; or 0"},
	{Name: "descendant", Doc: "1 unless the process is its run's command, or the first process of a bare run"},
	{Name: "stack-start", Doc: "as /proc has it, which tells the program's forked copies from other processes; or 0"},
	{Name: "head", Doc: "the next position to hand out"},
	{Name: "spare-two", Words: 15},
	{Name: "tail", Doc: "the oldest position that the ring must keep"},
	{Name: "spare-three", Words: 15},
	{Name: "followed", Doc: "how far the follower has read"},
	{Name: "doorbell", Doc: "changes when the follower is wanted"},
	{Name: "scan", Doc: "1 if the process is to be scanned at its exit"},
	{Name: "granted", Doc: "no thread writes at or beyond this position without first looking at trimmed"},
	{Name: "trimmed", Doc: "trimming or trim-done while the ring lacks blocks beyond granted; or 0"},
	{Name: "spare-four", Words: 11},
	{Name: "follower", Doc: "the pid of the one follower that has claimed the trace, 0, or follower-gone"},
	{Name: "heartbeat", Doc: "rises while the follower lives: many times a second, unless the process is idle"},
	{Name: "resident", Doc: "the process's private resident bytes, as the follower last saw them"},
	{Name: "request", Doc: "what the process asks of the follower"},
	{Name: "argument"},
	{Name: "asked", Doc: "the number of requests so far"},
	{Name: "answered", Doc: "a futex: the number of the request that the next three answer"},
	{Name: "result"},
	{Name: "answer-bytes", Doc: "the size of all the answer's data"},
	{Name: "answer-split", Doc: "where its second part starts, if it has two"},
	{Name: "ended-well", Doc: "1 if the follower saw the process exit with status 0, or live on after an exec"},
	{Name: "device", Doc: "the bytes of devices' memory that the process uses, as the follower last saw them"},
	{Name: "round", Doc: "the number of the round in which memory is being measured around calls, or 0"},
	{Name: "round-cost", Doc: "the milliseconds that the process has spent on that round"},
	{Name: "reading-for", Doc: "the thread that last asked for a reading of memory"},
	{Name: "readings-asked", Doc: "a futex: how many have been asked for"},
	{Name: "readings-done", Doc: "a futex: how many of those the next six answer"},
	{Name: "read-resident"},
	{Name: "read-writable"},
	{Name: "read-device"},
	{Name: "read-micros", Doc: "since the round began"},
	{Name: "read-thread"},
	{Name: "read-faults", Doc: "that thread's page faults, or 0"},
	{Name: "watched-at", Doc: "when the follower last looked at the slots, in milliseconds of its own"},
	{Name: "exiting", Doc: "1 once main has returned, or exit has been called"},
	{Name: "status", Doc: "the exit status, if it is known and not 0"},
	{Name: "go-program", Doc: "1 if the program is written in Go, and so runs no exit handlers"},
	{Name: "python", Doc: "the address of CPython's main interpreter state, or 0"},
	{Name: "python-minor", Doc: "the x of its version 3.x"},
	{Name: "scan-facts", Doc: "under --scan, the address of a struct scan_process for a scan while it runs"},
}

// owed is an object that the program owns, in the answer to the request of that name.
var owed = []field{
	{Name: "handle"},
	{Name: "references"},
	{Name: "parent", Doc: "the context of SVM, or the memory object of a mapping"},
	{Name: "queue", Doc: "of a mapping"},
	{Name: "kind"},
	{Name: "route"},
}

// slot shows what one thread is doing, for a reader of a process that hangs or has died.
var slot = []field{
	{Name: "writing", Doc: "the length of a record that may be unfinished"},
	{Name: "retaining", Doc: "the handle of a retain that has not returned"},
	{Name: "calling", Doc: "the site of the innermost call that has not returned, or the follower's stamp on it"},
	{Name: "callback", Doc: "in-callback, with what calling was when the callback began; or 0"},
	{Name: "waiter", Doc: "the site of the latest wait or enqueue"},
	{Name: "awaited", Doc: "its queue and kernel, or three of its events", Words: 3},
}

// A record is a seal, its fields, and for some types a tail. In all of them,
// "site" is stack | call<<32 | route<<48, and "when" is milliseconds | thread<<40.
type record struct {
	Name, Doc string
	Fields    []string
}

var records = []record{
	{
		"create", "is a new reference. Flags is memory flags | creation<<32",
		[]string{"handle", "site", "parent", "bytes", "flags", "when"},
	},
	{"unowned", "is a handle that came with an error, or from a call that cltrace does not know", []string{"handle"}},
	{"retain", "is written before the call is forwarded", []string{"handle", "site"}},
	{"release", "is a release or a free, written before the call is forwarded", []string{"handle", "site"}},
	{"refused", "takes back the retain or release that the driver refused", []string{"handle", "site"}},
	{"disown", "drops a creation's reference that never reached the program", []string{"handle"}},
	{"hold", "gives an object a further parent", []string{"handle", "parent"}},
	{
		"command", "is a command in traces before version 3. Event and kernel may be 0",
		[]string{"queue", "site", "event", "kernel", "when"},
	},
	{
		"await", "was written, up to version 2, before a command is forwarded; its tail is the wait list. Change is 1, or -1 if refused",
		[]string{"change"},
	},
	{"sync", "is a wait that has returned, for a queue or an event", []string{"handle"}},
	{"complete", "is a user event's completion", []string{"handle"}},
	{"map", "opens a mapping. Object is 0 for SVM", []string{"object", "site", "pointer", "queue", "when"}},
	{"unmap", "closes a mapping", []string{"object", "site", "pointer"}},
	{"detail", "describes an object; its tail is the value", []string{"handle", "key", "bytes"}},
	{"stack", "defines a stack; its tail is the frames, each module<<48 | address", []string{"id", "end"}},
	{
		"module", "defines a binary; its tail is the build id and then the path",
		[]string{"id", "size", "modified", "split", "bytes"},
	},
	{
		"script", "defines a Python or Java frame; its tail is the function and then the file",
		[]string{"id", "language", "line", "split", "bytes"},
	},
	{"resident", "samples the process's private resident memory", []string{"bytes", "when"}},
	{
		"unknown-function",
		"names a function that may make objects and has no row; its tail is the name", []string{"bytes"},
	},
	{"unknown-call",
		"is the start (change 1, with the first argument) or the end (-1, with the result) of a call that has no row",
		[]string{"change", "handle"}},
	{
		"use", "is written before a call is forwarded; its tail is the parameters that are one handle each",
		[]string{"site"},
	},
	{
		"use-list", "is the same for the parameter at a position that has several handles",
		[]string{"site", "position", "kind"},
	},
	{
		"use-pointer", "is the same for a pointer. Sure is 1 if it cannot be a host pointer",
		[]string{"site", "position", "pointer", "sure"},
	},
	{"argument", "sets a kernel's argument, and is written before the call is forwarded. " +
		"Index is index | sort of value<<32",
		[]string{"kernel", "site", "index", "value"}},
	{"lend", "says that a handle may be used although it has been released", []string{"handle", "loan"}},
	{"late", "says that the release just refused came after the loader had shut down", []string{"handle", "site"}},
	{"scope", "marks where a scope begins or ends. Thread has the same bits as in when; the tail is the name",
		[]string{"marker", "thread", "bytes"}},
	{
		"no-memory", "is a call that failed for want of memory. Status and size may be 0",
		[]string{"site", "status", "size"},
	},
	{"build-failure", "is a build that failed; its tail is the start of the log", []string{"site", "bytes"}},
	{"watched", "says that the driver will tell when it destroys a memory object", []string{"handle"}},
	{"destroyed", "is the driver telling that. Releasing is the memory object whose release it is inside, or 0",
		[]string{"handle", "releasing"}},
	{"device-memory", "gives the device's memory for the samples of resident memory that follow", []string{"bytes"}},
	{"measurement", "is the process's memory just before or just after a call",
		[]string{"site", "round", "edge", "thread", "micros", "faults", "resident", "device", "heap", "writable"}},
	{"thread-end", "is the end of a thread that has made a call. Thread has the same bits as in when", []string{"thread"}},
	{"bad-arguments", "is a launch that the driver refused because of its kernel's arguments", []string{"site"}},
	{"failure", "is a call that has failed. For CL_INVALID_CONTEXT its tail is the handles that it was given",
		[]string{"site", "status"}},
	{"queue-await", "is an await that also names the command's queue", []string{"change", "queue"}},
	{"driver", "says that a module is an OpenCL driver", []string{"module"}},
	{"fault", "is a signal for a fault during exit. Stray is 1 if the faulting code is in no module",
		[]string{"signal", "stack", "stray"}},
	{
		"enqueued", "is a command with what it depends on. Traits is a bit for each trait | waits<<32. " +
			"The tail is two words for each item, its value and item | bytes<<8, and then that many events",
		[]string{"queue", "site", "event", "kernel", "when", "traits"},
	},
	{
		"learned", "is an event's status as the program was told it, or the start of a callback. " +
			"Handle 0 says that any command may have ended", []string{"handle", "status"},
	},
	{"host-memory", "follows the creation of a CL_MEM_USE_HOST_PTR object", []string{"handle", "pointer"}},
	{"freed", "is written before host memory is freed that OpenCL may still have", []string{"block", "bytes", "site"}},
	{
		"returned", "says that a local's frame is gone. Enqueued is the site that was given it",
		[]string{"start", "enqueued", "site"},
	},
	{
		"digest", "is a hash of the source of a thread's latest write. Thread has the same bits as in when",
		[]string{"start", "bytes", "sum", "site", "thread"},
	},
	{"frees-unseen", "says that the memory of this call, and of later ones, can't be watched", []string{"site"}},
	{"shutdown", "is where the interpreter, or exit, begins to clean up. Thread has the same bits as in when",
		[]string{"thread"}},
	{"overwritten", "is what an enqueue's event variable had in it, which may be any number", []string{"handle", "site"}},
	{"cancel", "comes before the complete of a user event whose status is an error", []string{"handle"}},
	{
		"cancellable", "follows a command that frees a block or opens a mapping, in a program with user events. " +
			"Object is as in map, and the tail is the wait list", []string{"queue", "site", "object", "pointer"},
	},
	{"recorded-launch", "says that a command buffer has taken a kernel with its arguments",
		[]string{"commands", "kernel"}},
	{"stayed", "takes back the freed of a realloc that has left its block in place", []string{"block", "bytes"}},
}

// An enum's values are numbered from 1.
type enum struct {
	Name, Doc string
	Values    []string
}

var enums = []enum{
	{"creation", "marks a create that may find its handle live: a second default device queue", []string{"shared"}},
	{"lost", "says why a process stopped recording", []string{"limit", "spill", "memory", "stuck", "routes"}},
	{"request", "is what a process asks of its follower", []string{
		"more",  // the data of the last answer, from the offset in the argument
		"count", // the program's own count for the handle in the argument
		// how many objects were made since the position in the argument and are still owned, and their report
		"leaks-since",
		"owed",        // everything that the program owns, children first
		"offence",     // 1 if the call under way at the site in the argument does wrong, and then its errors as text
		"report",      // the status to exit with, and then standard output and error. The argument has the report- bits
		"dispose",     // remove or seal the trace. The argument is 1 if the report was not printed
		"open-memory", // open the process's memory for a scan, while that is allowed
		"scan",        // tell lost from kept. The argument is the address of a struct scan_process
		"shutdown",    // look for the holders of objects. The argument is that of a scan, or 0
	}},
	{"value", "says what is known of a kernel's argument", []string{
		"unsure",  // it may be a number or a host pointer
		"sure",    // it is a pointer into a block
		"refused", // the driver refused the call just recorded. The value is 0 unless it was refused as a bad handle
	}},
	{"loan", "says why a released handle may be used", []string{
		"query",           // the driver answered a query with it
		"callback-begins", // until the matching end
		"callback-ends",
		"lasting", // we cannot see for how long the driver keeps the object
	}},
	{"trait", "is the number of a bit that describes a command", []string{"blocking", "maps-to-write"}},
	{"item", "says what a command was given", []string{
		"object",                       // a handle
		"pointer",                      // into a block, or into system SVM
		"source",                       // of a transfer, with the bytes that it surely has. It may be in a block too
		"target",                       // with the bytes in which it surely lies
		"local-source", "local-target", // the same in a frame of the thread
	}},
	{"marker", "says what a scope record marks", []string{
		"test",  // the whole process is now in this test, or with no name in none
		"begin", // a thread's own scope
		"end",
		"ctest", // ctest's folder, the program's path and the test's command, each word ended by a zero byte
		"setup", // the phases of a test that the process runs itself. A teardown with no test follows GoogleTest's
		"body",
		"teardown",
	}},
	{"edge", "says on which side of a call memory was measured", []string{"entry", "return"}},
	{"end", "says why a stack is cut short", []string{"too-deep", "no-rule"}},
	{"key", "says what a detail is. A source's pieces add up; other values replace", []string{
		"name", "intended", "kernel", "properties", "devices", "platform", "image", "region", "source-summary",
		"first-line", "source", "build-options", "build-result", "kernel-names", "driver-count", "binary-sizes",
		"event-status",
		// A letter for each of a kernel's parameters (memory, sampler, queue or number), and then their names. The
		// letters and each name end with a zero byte.
		"parameters",
	}},
}
