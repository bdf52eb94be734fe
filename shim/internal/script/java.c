/* Reads the calling thread's Java frames through JVMTI, and names them as a Java stack trace would. */
#include "java.h"

#include "script.h"

enum { BATCH = SCRIPT_MAX_FRAMES + 32 };   /* with some to spare for hidden frames */
static const uint32_t HIDDEN = UINT32_MAX; /* instead of an id */

struct walker {
    struct java_thread thread;
    struct known_frames known; /* HotSpot never reuses a method's id, so these need no rechecking */
    struct java_frame batch[BATCH];
    int32_t batch_size;
    script_intern *intern;
};

static void deallocate(java_env tools, void *memory) {
    if (memory) JAVA_CALL(tools, TI_DEALLOCATE, (java_env, void *), memory);
}

static uint32_t find_line(java_env tools, const struct java_frame *frame) {
    struct {
        int64_t start;
        int32_t line;
    } * table;
    int32_t count;
    if (JAVA_CALL(tools, TI_GET_LINE_NUMBER_TABLE, (java_env, void *, int32_t *, void *), frame->method, &count,
                  &table))
        return 0;
    int32_t best = -1;
    for (int32_t i = 0; i < count; i++)
        if (table[i].start <= frame->location && (best < 0 || table[i].start > table[best].start)) best = i;
    uint32_t line = best < 0 ? 0 : (uint32_t)table[best].line;
    deallocate(tools, table);
    return line;
}

static uint32_t read_unit(const unsigned char **text) {
    uint32_t unit = *(*text)++;
    int following = (unit >= 0xc0) + (unit >= 0xe0);
    if (following) unit &= 0x3fu >> following;
    while (following-- && **text) unit = unit << 6 | (*(*text)++ & 0x3f);
    return unit;
}

/* The JVM's "modified UTF-8" encodes UTF-16 units one by one. The result is never longer. */
static char *put_text(char *out, const char *text, size_t length) {
    for (const unsigned char *at = (const void *)text, *end = at + length; at < end;) {
        uint32_t character = read_unit(&at);
        if (character >> 10 == 0xd800 >> 10 && end - at >= 3 && at[0] == 0xed && at[1] >= 0xb0)
            character = 0x10000 + ((character & 0x3ff) << 10 | (read_unit(&at) & 0x3ff));
        out = put_utf8(out, character);
    }
    return out;
}

/* The glue behind lambdas and method handles, which differs from run to run. Its class's name ends in an address. That
 * follows a dot from JDK 15 on, and before that a slash: "LApp$$Lambda$14/0x0000000800066840;". */
static bool is_hidden(const char *signature) {
    static const char glue[] = "Ljava/lang/invoke/";
    const char *slash = strrchr(signature, '/');
    if (slash && slash[1] >= '0' && slash[1] <= '9') return true;
    return strchr(signature, '.') || (strncmp(signature, glue, sizeof glue - 1) == 0 && strstr(signature, "$Holder;"));
}

/* The signature is "Lpkg/Class;". The source is NULL for a class compiled without it. */
static uint32_t name_frame(const struct walker *walker, const char *signature, const char *method, const char *source,
                           uint32_t line) {
    const char *class = signature + 1, *slash = strrchr(class, '/');
    char *function = malloc(2 * strlen(class) + strlen(method) + (source ? strlen(source) : 0));
    if (!function) return 0;
    char *file = put_text(function, class, strlen(class) - 1);
    for (char *c = function; c < file; c++)
        if (*c == '/') *c = '.';
    *file++ = '.';
    char *end = file = put_text(file, method, strlen(method));
    if (source) end = put_text(put_text(file, class, slash ? (size_t)(slash + 1 - class) : 0), source, strlen(source));
    uint32_t id = walker->intern(SCRIPT_JAVA, function, (size_t)(file - function), file, (size_t)(end - file), line);
    free(function);
    return id;
}

static uint32_t identify(const struct walker *walker, const struct java_frame *frame) {
    const struct java_thread *thread = &walker->thread;
    java_env tools = thread->tools;
    void *class;
    if (JAVA_CALL(tools, TI_GET_METHOD_DECLARING_CLASS, (java_env, void *, void **), frame->method, &class)) return 0;
    char *signature = NULL, *method = NULL, *source = NULL;
    JAVA_CALL(tools, TI_GET_CLASS_SIGNATURE, (java_env, void *, char **, char **), class, &signature, NULL);
    JAVA_CALL(tools, TI_GET_SOURCE_FILE_NAME, (java_env, void *, char **), class, &source);
    JAVA_CALL(tools, TI_GET_METHOD_NAME, (java_env, void *, char **, char **, char **), frame->method, &method, NULL,
              NULL);
    java_drop(thread, class);
    uint32_t id = 0;
    if (signature && method)
        id = is_hidden(signature) ? HIDDEN : name_frame(walker, signature, method, source, find_line(tools, frame));
    deallocate(tools, signature);
    deallocate(tools, method);
    deallocate(tools, source);
    return id;
}

static uint32_t *id_of(struct walker *walker, int32_t index) {
    return &known_frame(&walker->known, walker->batch[index].method, (int32_t)walker->batch[index].location)->id;
}

static void learn_batch(void *data) {
    struct walker *walker = data;
    for (int32_t i = 0; i < walker->batch_size; i++) {
        uint32_t *id = id_of(walker, i);
        if (!*id) *id = identify(walker, &walker->batch[i]);
    }
}

static bool read_batch(struct walker *walker, int32_t depth) {
    return known_frames_reserve(&walker->known, BATCH) &&
           JAVA_CALL(walker->thread.tools, TI_GET_STACK_TRACE, (java_env, void *, int32_t, int32_t, void *, int32_t *),
                     NULL, depth, BATCH, walker->batch, &walker->batch_size) == 0;
}

static size_t walk(struct walker *walker, struct script_frame *out, size_t room) {
    size_t count = 0;
    for (int32_t depth = 0; count < room && read_batch(walker, depth); depth += BATCH) {
        bool learned = false;
        for (int32_t i = 0; i < walker->batch_size && count < room; i++) {
            const uint32_t *id = id_of(walker, i);
            if (!*id && !learned) {
                java_with_references(&walker->thread, learn_batch, walker);
                learned = true;
            }
            if (*id && *id != HIDDEN) out[count++] = (struct script_frame){*id, UINTPTR_MAX};
        }
        if (walker->batch_size < BATCH) break;
    }
    return count;
}

size_t java_frames(struct script_reader *reader, struct script_frame *out, size_t room) {
    if (!reader->cache && !(reader->cache = calloc(1, sizeof(struct walker)))) return 0;
    struct walker *walker = reader->cache;
    uint32_t epoch = reader->epoch;
    if (epoch != walker->thread.epoch) known_frames_clear(&walker->known);
    if (!java_enter(&walker->thread, epoch)) return 0;
    walker->intern = reader->intern;
    size_t count = walk(walker, out, room);
    java_leave();
    return count;
}
