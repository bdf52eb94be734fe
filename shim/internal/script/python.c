/* Walks the calling thread's Python frames. They stand still while the thread is in C, with or without the GIL, and
 * they keep their code objects alive. */
#include "python.h"

#include <pthread.h>

#include "../base/intern.h"
#include "script.h"

/* A runtime that was unloaded may come back, so a thread that lost it looks again after this many calls. */
enum { CALLS_BETWEEN_SEARCHES = 1024 };

struct walker {
    struct python_runtime runtime;
    uint32_t epoch, calls_until_search;
    const char *thread_state;
    struct known_frames known;
    script_intern *intern;
    const char *file; /* of the frame before, in this walk */
    uint64_t file_hash;
};

/* Shutdown frees the states of other threads, and later some strings, but never their frames or code. So what a daemon
 * thread has read is good if this is still false afterwards. */
static inline bool abandoned(const struct walker *walker) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    const char *finalizing = FIELD(char *, walker->runtime.finalizing, 0);
    return finalizing && finalizing != walker->thread_state;
}

struct text {
    const void *characters;
    size_t size; /* in bytes */
    unsigned width;
};

HOT struct text read_string(const struct python_layout *layout, const char *string) {
    enum { WIDTH_SHIFT = 2, COMPACT = 0x20, ASCII = 0x40 };
    const char *object = python_object(layout, string);
    unsigned state = FIELD(uint16_t, object, PYTHON_CONTENT);
    if (layout->is_free_threaded && layout->minor >= 14) state >>= 6; /* the two bits before the width take a byte */
    unsigned width = state >> WIDTH_SHIFT & 7;
    const char *characters = string + (state & ASCII ? layout->string.ascii : layout->string.compact);
    if (!(state & COMPACT)) characters = FIELD(char *, string, layout->string.compact); /* a subclass of str */
    return (struct text){characters, FIELD(size_t, object, PYTHON_LENGTH) * width, width};
}

/* The characters start on a word, and a zero follows them, so their last word can be read whole. */
HOT uint64_t content_hash(const struct walker *walker, const struct python_layout *layout, const char *string) {
    struct text text = read_string(layout, string);
    if (abandoned(walker)) return 0;
    const uint64_t *word = text.characters, *last = word + text.size / sizeof *word;
    uint64_t hash = hash_add(text.width, text.size);
    while (word < last) hash = hash_add(hash, *word++);
    return hash_add(hash, *last & ((UINT64_C(1) << text.size % sizeof *word * 8) - 1));
}

/* The hash of a string's content: Python's own if it has needed one, or else ours. */
HOT uint64_t string_hash(const struct walker *walker, const struct python_layout *layout, const char *string) {
    const char *object = python_object(layout, string);
    int64_t pythons = FIELD(int64_t, object, PYTHON_HASH);
    return pythons == -1 ? content_hash(walker, layout, string)
                         : (uint64_t)pythons + FIELD(size_t, object, PYTHON_LENGTH);
}

static inline struct text read_lines(const struct python_layout *layout, const char *code) {
    const char *lines = python_object(layout, FIELD(char *, code, layout->code.linetable));
    return (struct text){lines + PYTHON_CONTENT, FIELD(size_t, lines, PYTHON_LENGTH), 1};
}

/* A code object and its strings can all be freed and their addresses reused, so only their content proves that a known
 * frame is still the same. This hashes all of it but the line table, which can be long and is quicker to compare. */
HOT uint64_t origin_hash(struct walker *walker, const struct python_layout *layout, const char *code,
                         size_t lines_size) {
    const char *file = FIELD(char *, code, layout->code.filename);
    if (file != walker->file) walker->file_hash = string_hash(walker, layout, file);
    walker->file = file;
    uint64_t name_hash = string_hash(walker, layout, FIELD(char *, code, layout->code.name));
    uint64_t numbers = lines_size << 32 | FIELD(uint32_t, code, layout->code.firstlineno);
    return (walker->file_hash ^ numbers) * HASH_MULTIPLIER + name_hash;
}

/* Writes at most twice the text's size. */
static char *put_text(char *out, const struct text *text) {
    for (size_t at = 0; at < text->size; at += text->width)
        out = put_utf8(out, text->width == 1   ? FIELD(uint8_t, text->characters, at)
                            : text->width == 2 ? FIELD(uint16_t, text->characters, at)
                                               : FIELD(uint32_t, text->characters, at));
    return out;
}

static __attribute__((noinline)) void learn(const struct walker *walker, struct known_frame *frame, uint64_t hash) {
    const struct python_layout *layout = walker->runtime.layout;
    const char *code = frame->function;
    struct text name = read_string(layout, FIELD(char *, code, layout->code.name));
    struct text file = read_string(layout, FIELD(char *, code, layout->code.filename));
    struct text lines = read_lines(layout, code);
    frame->id = 0;
    if (abandoned(walker)) return;
    uint32_t line = python_line(layout->minor, lines.characters, lines.size, FIELD(int, code, layout->code.firstlineno),
                                frame->instruction, &frame->lines_used);
    frame->origin_hash = hash;
    free(frame->lines);
    frame->lines = malloc(frame->lines_used + 1);
    char *text = malloc(2 * (name.size + file.size) + 1);
    if (text && frame->lines) {
        memcpy(frame->lines, lines.characters, frame->lines_used);
        char *split = put_text(text, &name), *end = put_text(split, &file);
        if (!abandoned(walker))
            frame->id = walker->intern(SCRIPT_PYTHON, text, (size_t)(split - text), split, (size_t)(end - split), line);
    }
    free(text);
}

/* From 3.14 each thread of a free-threaded build runs its own copy. Another thread may replace the array of the copies
 * and free it, so an entry is good only if the array is still the same afterwards. */
HOT const char *bytecode_of(const struct python_layout *layout, const char *code, const char *frame) {
    if (!layout->code.tlbc) return code + layout->code.size;
    for (const char *const **array = (const char *const **)(code + layout->code.tlbc);;) {
        const char *const *copies = PEEK(*array);
        const char *own = PEEK(copies[1 + FIELD(int32_t, frame, layout->frame.tlbc_index)]); /* after their number */
        if (copies == PEEK(*array)) return own;
    }
}

enum { OWNED_BY_GENERATOR = 1, OWNED_BY_C = 3 /* and above */ };

/* The frame's number, or 0 for one that Python's own traceback would leave out. */
HOT uint32_t identify(struct walker *walker, const struct python_layout *layout, const char *frame) {
    enum { TAG_BITS = 3 };
    const char *code = (const char *)(FIELD(uintptr_t, frame, layout->frame.code) & ~(uintptr_t)TAG_BITS);
    if (!code || FIELD(void *, python_object(layout, code), PYTHON_TYPE) != walker->runtime.code_type) return 0;
    /* 3.11.0 frees a frame's code while the frame is still on the stack. */
    if (!layout->is_free_threaded && !FIELD(uint32_t, code, PYTHON_REFCOUNT)) return 0;

    int instruction;
    if (layout->minor >= 11) {
        instruction = (int)((FIELD(char *, frame, layout->frame.instruction) - bytecode_of(layout, code, frame)) >> 1);
        bool started = instruction >= FIELD(int, code, layout->code.firsttraceable);
        if (!started && FIELD(uint8_t, frame, layout->frame.owner) != OWNED_BY_GENERATOR) return 0;
    } else {
        instruction = FIELD(int, frame, layout->frame.instruction) >> (layout->minor == 9);
    }

    struct text lines = read_lines(layout, code);
    uint64_t hash = origin_hash(walker, layout, code, lines.size);
    if (abandoned(walker) || !known_frames_reserve(&walker->known, 1)) return 0;
    struct known_frame *known = known_frame(&walker->known, code, instruction);
    if (UNLIKELY(!known->id || known->origin_hash != hash || memcmp(known->lines, lines.characters, known->lines_used)))
        learn(walker, known, hash);
    return known->id;
}

HOT size_t walk(struct walker *walker, const struct python_layout *layout, struct script_frame *out, size_t room) {
    const char *state = walker->thread_state, *frame = NULL, *base = NULL, *cframe = NULL;
    if (abandoned(walker) || FIELD(pthread_t, state, layout->thread.thread_id) != pthread_self()) return 0;
    if (layout->thread.base_frame) base = FIELD(char *, state, layout->thread.base_frame);
    if (layout->thread.cframe) cframe = FIELD(char *, state, layout->thread.cframe);
    else frame = FIELD(char *, state, layout->thread.current_frame);
    const char *root = state + layout->thread.root_cframe;
    if (abandoned(walker) || cframe == root) return 0;
    if (cframe) frame = FIELD(char *, cframe, layout->cframe.current_frame);

    /* Frames get their anchor when the walk reaches the end of their activation, which may be after `out` is full. */
    size_t count = 0, anchored = 0;
    while (frame != base && frame && (count < room || (anchored < count && layout->minor >= 11))) {
        const char *previous = FIELD(char *, frame, layout->frame.previous), *anchor = NULL;
        if (layout->minor >= 12 && FIELD(uint8_t, frame, layout->frame.owner) >= OWNED_BY_C) {
            anchor = frame;
        } else if (count < room) {
            out[count] = (struct script_frame){identify(walker, layout, frame), UINTPTR_MAX};
            if (out[count].id) count++;
        }
        if (layout->minor == 11 && cframe && cframe != root) {
            /* A frame's is_entry flag would mislead: throwing into a generator links its frame with no activation. */
            const char *outer = FIELD(char *, cframe, layout->cframe.previous);
            if (previous == (outer && outer != root ? FIELD(char *, outer, layout->cframe.current_frame) : NULL)) {
                anchor = cframe;
                cframe = outer;
            }
        }
        while (anchor && anchored < count) out[anchored++].anchor = (uintptr_t)anchor;
        frame = previous;
    }
    return abandoned(walker) ? 0 : count;
}

/* The walk is compiled once for each version, which makes its offsets constants and saves a quarter of its work. */
static size_t walk_by_version(struct walker *walker, struct script_frame *out, size_t room) {
    _Static_assert(PYTHON_LAYOUT_COUNT == 9, "each layout needs a case");
    switch (walker->runtime.layout_index) {
    case 0: return walk(walker, &python_layouts[0], out, room);
    case 1: return walk(walker, &python_layouts[1], out, room);
    case 2: return walk(walker, &python_layouts[2], out, room);
    case 3: return walk(walker, &python_layouts[3], out, room);
    case 4: return walk(walker, &python_layouts[4], out, room);
    case 5: return walk(walker, &python_layouts[5], out, room);
    case 6: return walk(walker, &python_layouts[6], out, room);
    case 7: return walk(walker, &python_layouts[7], out, room);
    default: return walk(walker, &python_layouts[8], out, room);
    }
}

size_t python_frames(struct script_reader *reader, struct script_frame *out, size_t room) {
    if (!reader->cache && !(reader->cache = calloc(1, sizeof(struct walker)))) return 0;
    struct walker *walker = reader->cache;
    uint32_t epoch = reader->epoch;
    if (epoch != walker->epoch || (!walker->runtime.layout && walker->calls_until_search-- == 0)) {
        known_frames_clear(&walker->known);
        *walker = (struct walker){python_find_runtime(), epoch, .calls_until_search = CALLS_BETWEEN_SEARCHES};
    }
    if (!walker->runtime.layout) return 0;
    walker->intern = reader->intern;
    walker->file = NULL;
    walker->thread_state = walker->runtime.own_thread_state();
    return walker->thread_state ? walk_by_version(walker, out, room) : 0;
}
