// Package tracker is the live reference table: records in, ownership out. It
// counts the program's own references and never asks a driver. It has no files and
// no clock, and its memory follows the live objects and the distinct sites.
//
// A record of an object is in one of three states: owned, while the program has a
// reference; held, when it has none but a child keeps the object alive; and gone.
// Gone records stay for a while, so that a later release or use can be called an error.
//
// The package serves cltrace's own programs, and its methods take internal types.
package tracker

import (
	"github.com/tidwall/btree"

	"cltrace/internal/table/observe"
	"cltrace/internal/table/pending"
	"cltrace/internal/table/snapshot"
	"cltrace/internal/table/timeline"
	"cltrace/internal/table/trail"
	"cltrace/internal/trace/calls"
	"cltrace/internal/trace/record"
)

// Table is the state of one process.
type Table struct {
	// TraceVersion is the format of the records. Those of an older one tell less, so fewer things are errors there.
	TraceVersion uint64

	objects  slab
	index    index
	extras   extras
	dead     []ref // the gone records that are remembered, oldest first
	mappings mappings
	names    names  // of kernels
	position uint64 // of the record that is being applied, or else of the next

	arguments    argumentLists
	signatures   names // values of record.KeyParameters
	blocks       btree.Map[uint64, ref]
	waiters      waiters
	inCallback   map[uint64]uint64 // how many running callbacks were given each handle
	trails       trail.Book
	releasedUses useCounts // by site

	sites       []snapshot.Site
	siteIDs     map[siteKey]uint32
	siteOfStack []uint32 // the site last made from each stack, plus 1
	timeline    timeline.Recorder

	modules map[uint32]snapshot.Module
	scripts map[uint32]snapshot.Script
	stacks  snapshot.Stacks

	errors    map[snapshot.Misuse]uint64
	pileUps   map[uint32]snapshot.PileUp
	offences  offences // that TakeOffence has yet to tell of. They are not in a checkpoint
	unknowns  unknowns
	unseen    [calls.KindLimit]uint64
	inherited inherited
	replaced  uint64
	scopes    observe.Scopes
	keeping   observe.Keeping
	observed  observations

	pending   *pending.Model
	unwatched snapshot.CallSite
	command   pending.Command // the latest, whose slices are used again

	// These are stored beside the checkpoint, not in it.
	scan    *snapshot.Scan
	holders *snapshot.Holders
}

// New returns an empty table.
func New() *Table {
	t := &Table{
		siteIDs: map[siteKey]uint32{}, errors: map[snapshot.Misuse]uint64{}, pileUps: map[uint32]snapshot.PileUp{},
		modules: map[uint32]snapshot.Module{}, scripts: map[uint32]snapshot.Script{},
		unknowns: unknowns{names: map[string]bool{}}, mappings: newMappings(), names: newNames(), index: newIndex(0),
		inherited: inherited{}, extras: extras{all: []*extra{nil}}, arguments: newArgumentLists(),
		signatures: newNames(), trails: trail.NewBook(), waiters: newWaiters(), TraceVersion: record.Version,
		inCallback: map[uint64]uint64{}, releasedUses: useCounts{}, offences: offences{}, pending: pending.New(),
	}
	t.objects.add() // 0 stands for no object
	return t
}

// ApplyAll takes in a run of whole records, the first of which is at a position. It passes over fillers.
// It stops at a record that no cltrace wrote, and returns the number of words before that.
func (t *Table) ApplyAll(position uint64, words []uint64) (taken int) {
	for taken < len(words) {
		taken += t.takeShortcuts(position+uint64(taken), words[taken:])
		if taken == len(words) {
			break
		}
		r := record.Record(words[taken : taken+record.Length(words[taken])])
		if !t.Apply(position+uint64(taken), r) && !r.IsFiller() {
			break
		}
		taken += len(r)
	}
	t.position = position + uint64(taken) // the shortcuts don't keep it
	return taken
}

// Apply takes in the record at a position. It returns false for one that no cltrace wrote.
func (t *Table) Apply(position uint64, r record.Record) bool {
	t.position = position
	if !r.Known() {
		return false
	}
	switch r.Type() {
	case record.TypeRetain, record.TypeRelease, record.TypeRefused:
		return t.applyCount(r.Type(), r.AsRetain()) // the three have the same fields
	case record.TypeCreate:
		return t.applyCreate(position, r.AsCreate())
	case record.TypeUse:
		return t.applyUse(r.AsUse().Site, r.Tail())
	case record.TypeArgument:
		return t.applyArgument(r.AsArgument())
	case record.TypeUseList:
		return t.applyUseList(r.AsUseList(), r.Tail())
	case record.TypeUsePointer:
		return t.applyUsePointer(r.AsUsePointer())
	case record.TypeBadArguments:
		return t.confirmSuspects(r.AsBadArguments().Site)
	case record.TypeScope:
		return t.applyScope(position, r)
	case record.TypeShutdown:
		t.keeping.ShutDown(t.now(), t.eachOwned, &t.scopes)
	case record.TypeLend:
		t.lend(r.AsLend())
	case record.TypeOverwritten:
		return t.applyOverwritten(r.AsOverwritten())
	case record.TypeLate:
		return t.applyLate(r.AsLate())
	case record.TypeCommand:
		return t.applyOldCommand(position, r.AsCommand())
	case record.TypeEnqueued:
		return t.applyEnqueued(position, r.AsEnqueued(), r.Tail())
	case record.TypeLearned, record.TypeHostMemory, record.TypeFreed, record.TypeStayed, record.TypeReturned,
		record.TypeDigest, record.TypeFreesUnseen:
		return t.applyToPending(r)
	case record.TypeMap:
		return t.applyMap(position, r.AsMap())
	case record.TypeUnmap:
		t.unmap(r.AsUnmap())
	case record.TypeUnowned:
		t.markUnowned(position, r.AsUnowned().Handle)
	case record.TypeDisown:
		t.disown(r.AsDisown().Handle)
	case record.TypeHold:
		t.hold(r.AsHold())
	case record.TypeAwait:
		t.await(r.Tail(), int32(r.AsAwait().Change))
	case record.TypeQueueAwait:
		await := r.AsQueueAwait()
		t.await(r.Tail(), int32(await.Change))
		t.holdUp(position, await.Queue, r.Tail())
	case record.TypeSync:
		t.sync(r.AsSync().Handle)
		t.waited(r.AsSync().Handle)
	case record.TypeComplete:
		t.complete(r.AsComplete().Handle)
	case record.TypeCancel:
		t.cancel(r.AsCancel().Handle)
	case record.TypeCancellable:
		return t.applyCancellable(r.AsCancellable(), r.Tail())
	case record.TypeRecordedLaunch:
		t.applyRecordedLaunch(r.AsRecordedLaunch())
	case record.TypeDetail:
		detail := r.AsDetail()
		t.describe(detail.Handle, record.Key(detail.Key), r.Text(detail.Bytes))
	case record.TypeResident:
		sample := r.AsResident()
		t.tick(sample.When)
		t.timeline.Resident(sample.Bytes)
	case record.TypeUnknownFunction:
		t.unknowns.addName(r.Text(r.AsUnknownFunction().Bytes))
	case record.TypeUnknownCall:
		t.applyUnknownCall(r.AsUnknownCall())
	case record.TypeNoMemory, record.TypeBuildFailure, record.TypeWatched, record.TypeDestroyed,
		record.TypeDeviceMemory, record.TypeMeasurement, record.TypeThreadEnd, record.TypeFailure, record.TypeFault,
		record.TypeDriver:
		return t.observe(position, r)
	default:
		return t.define(r)
	}
	return true
}

func callSiteOf(site uint64) (snapshot.CallSite, bool) { return snapshot.CallSiteOfSite(site) }

func (t *Table) tick(when uint64) {
	millis, _ := record.SplitWhen(when)
	t.timeline.Time(millis)
}
