#include "host.h"

#include "../watch/digest.h"
#include "../watch/frees.h"
#include "../watch/locals.h"
#include "../watch/starts.h"
#include "stop.h"

static bool is_never_driver(const void *context, uintptr_t caller) {
    (void)context, (void)caller;
    return false;
}

/* What the driver frees inside a call is its own. So is what our readers of Python and Java frames free. */
static void record_free(enum how_freed how, uintptr_t block, size_t bytes, const struct caller *caller) {
    static const enum call_id ids[] = {
        [BY_FREE] = CALL_free, [BY_REALLOC] = CALL_realloc, [BY_DELETE] = CALL_delete, [BY_MUNMAP] = CALL_munmap};
    if (token.route && caller->sp < token.sp) return;
    struct thread *thread = recording_thread();
    if (!thread || thread->finding) return;
    if (how == NOT_AFTER_ALL) {
        journal_append(&thread->writer, RECORD_STAYED, FIELDS(stayed, block, bytes));
        return;
    }
    struct call call = {.row = &rows[ids[how]], .thread = thread};
    call.site = (uint64_t)call.row->id << TRACE_CALL_SHIFT | stack_of(thread, caller, is_never_driver, NULL);
    journal_append(&thread->writer, RECORD_FREED, FIELDS(freed, block, bytes, call.site));
    stop_if_wrong(&call);
}

RESET_BY_FORK bool watches_frees;

static void watch_for_free(const struct call *call, word start, word queue) {
    if (UNLIKELY(!PEEK(watches_frees))) {
        if (!frees_start(record_free))
            journal_append(&call->thread->writer, RECORD_FREES_UNSEEN, FIELDS(frees_unseen, call->site));
        PUBLISH(watches_frees, true);
    }
    starts_add(start, queue);
}

void watch_host_object(const struct call *call, word handle) {
    journal_append(&call->thread->writer, RECORD_HOST_MEMORY, FIELDS(host_memory, handle, ARG(call, HOST)));
    watch_for_free(call, ARG(call, HOST), 0);
}

/* What a transfer touches. A rectangle has gaps, and we don't know the size of an image's pixels. */
struct piece {
    word start;
    uint64_t least, most; /* the bytes from the start that it surely has; those within which all of it lies */
};

HOT struct piece piece_at(const struct call *call, word pointer) {
    enum { LARGEST_PIXEL = 16 };
    const size_t *extent = (const size_t *)ARG(call, EXTENT), *origin = (const size_t *)ARG(call, ORIGIN);
    if (!extent) return (struct piece){pointer, ARG(call, LENGTH), ARG(call, LENGTH)};
    uint64_t row = ARG(call, ROW_PITCH), slice = ARG(call, SLICE_PITCH);
    if (!row) row = HAS(call, ORIGIN) ? extent[0] : extent[0] * LARGEST_PIXEL;
    if (origin) pointer += origin[0] + origin[1] * row + origin[2] * (slice ? slice : extent[1] * row);
    uint64_t slices = extent[2] > 1 ? extent[2] : extent[1]; /* an array of 1D images counts them second */
    return (struct piece){pointer, extent[0], extent[1] * extent[2] * row + slices * slice};
}

HOT struct item *watch_piece(const struct call *call, word pointer, bool is_source, word queue, struct item *out) {
    if (!pointer) return out;
    struct piece piece = piece_at(call, pointer);
    if (!piece.least) return out;
    bool is_local = locals_add(call->thread, &call->caller, piece.start, call->site);
    if (!is_local) watch_for_free(call, piece.start, queue);
    if (is_source) *out = item_of(piece.start, is_local ? ITEM_LOCAL_SOURCE : ITEM_SOURCE, piece.least);
    else *out = item_of(piece.start, is_local ? ITEM_LOCAL_TARGET : ITEM_TARGET, piece.most);
    return out + 1;
}

struct item *watch_transfer(const struct call *call, word queue, struct item *out) {
    out = watch_piece(call, ARG(call, SOURCE), true, queue, out);
    return watch_piece(call, ARG(call, TARGET), false, queue, out);
}

/* All SVM and USM blocks have lain between these, disguised. To read one may fault, or move it off the device. */
static uintptr_t blocks_low = UINTPTR_MAX, blocks_high;

void host_note_block(word start, uint64_t bytes) {
    uintptr_t low = disguise(start), high = low + bytes;
    for (uintptr_t old = PEEK(blocks_low); low < old;)
        __atomic_compare_exchange_n(&blocks_low, &old, low, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    for (uintptr_t old = PEEK(blocks_high); high > old;)
        __atomic_compare_exchange_n(&blocks_high, &old, high, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

/* A copy between two pointers also takes a device's memory that another API has allocated. */
static bool may_read(const struct call *call, word start) {
    if (PEEK(unset_user_events) > 0) return false; /* the source may be made ready before the write is let go */
    if (disguise(start) >= PEEK(blocks_low) && disguise(start) < PEEK(blocks_high)) return false;
    return !HAS(call, TARGET) || readable_now(start);
}

static bool is_watched(const struct call *call, word start) {
    return (!starts_are_empty() && starts_distance(start) == 0) || locals_have(call->thread, start);
}

uint32_t writes_by_site[1 << WRITE_SITE_BITS];

void record_digest(const struct call *call) {
    struct piece piece = piece_at(call, ARG(call, SOURCE));
    if ((uint32_t)ARG(call, BLOCKING) && !is_watched(call, piece.start)) return;
    if (!piece.least || !may_read(call, piece.start)) return;
    struct writer *writer = &call->thread->writer;
    uint64_t hash = digest_of((const void *)piece.start, piece.least);
    journal_append(writer, RECORD_DIGEST, FIELDS(digest, piece.start, piece.least, hash, call->site, writer->id));
    stop_if_wrong(call);
}

void record_returns(const struct call *call) {
    for (struct local local; locals_take_returned(call->thread, &call->caller, call->site, &local);) {
        journal_append(&call->thread->writer, RECORD_RETURNED, FIELDS(returned, local.address, local.site, call->site));
        stop_if_wrong(call);
    }
}
