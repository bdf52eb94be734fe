#include "describe.h"

#include <string.h>

#include "../base/settings.h"
#include "arguments.h"
#include "blocks.h"
#include "host.h"
#include "own.h"
#include "progress.h"
#include "quirks.h"
#include "unknown.h"
#include "uses.h"

enum {
    CL_DEVICE_NAME = 0x102b,
    CL_DEVICE_PLATFORM = 0x1031,
    CL_CONTEXT_DEVICES = 0x1081,
    CL_QUEUE_PROPERTIES = 0x1093,
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1 << 0,
    CL_QUEUE_ON_DEVICE_DEFAULT = 1 << 3,
    CL_MEM_OBJECT_IMAGE3D = 0x10f2,
    CL_MEM_OBJECT_IMAGE2D = 0x10f1,
    CL_MEM_OBJECT_IMAGE2D_ARRAY = 0x10f3,
    CL_MEM_OBJECT_IMAGE1D_ARRAY = 0x10f5,
    CL_MEM_SIZE = 0x1102,
    CL_IMAGE_ELEMENT_SIZE = 0x1111,
    CL_KERNEL_FUNCTION_NAME = 0x1190,
};

enum { MAX_PROPERTY_WORDS = 64, MAX_FIRST_LINE = 200 };

/* The size is asked first: a query that fails would reach the context's error callback. */
size_t query(const struct provider *provider, enum call_id function, word handle, uint32_t name, void *value,
             size_t room) {
    void *ask = provider->functions[function];
    size_t size = 0;
    word status = call_unrecorded(ask, function, (word[REGISTER_ARITY]){handle, name, 0, 0, (word)&size});
    if ((int32_t)status != CL_SUCCESS || !size || size > room) return 0;
    status = call_unrecorded(ask, function, (word[REGISTER_ARITY]){handle, name, size, (word)value});
    return (int32_t)status == CL_SUCCESS ? size : 0;
}

size_t devices_of(const struct provider *provider, word context, word devices[MAX_DEVICES]) {
    size_t room = MAX_DEVICES * sizeof *devices;
    return query(provider, CALL_clGetContextInfo, context, CL_CONTEXT_DEVICES, devices, room) / sizeof *devices;
}

void record_query(struct thread *thread, const struct provider *provider, enum call_id function, word handle,
                  uint32_t name, enum record_key key) {
    size_t size = query(provider, function, handle, name, thread->answer, sizeof thread->answer);
    if (size) journal_detail(&thread->writer, handle, key, thread->answer, size);
}

static struct image_desc shape_of(const struct call *call) {
    if (ARG(call, SHAPE)) return *(const struct image_desc *)ARG(call, SHAPE);
    return (struct image_desc){.type = HAS(call, DEPTH) ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
                               .width = ARG(call, WIDTH),
                               .height = ARG(call, HEIGHT),
                               .depth = ARG(call, DEPTH)};
}

static uint64_t pixels_of(const struct image_desc *shape) {
    switch (shape->type) {
    case CL_MEM_OBJECT_IMAGE2D: return shape->width * shape->height;
    case CL_MEM_OBJECT_IMAGE3D: return shape->width * shape->height * shape->depth;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return shape->width * shape->height * shape->array_size;
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return shape->width * shape->array_size;
    default: return shape->width;
    }
}

static size_t property_words(const uint64_t *properties) {
    size_t count = 0;
    while (properties && count < MAX_PROPERTY_WORDS && properties[count]) count += 2;
    return count;
}

static uint64_t queue_bits(const struct call *call) {
    const uint64_t *properties = (const uint64_t *)ARG(call, PROPERTIES);
    for (size_t i = 0, count = property_words(properties); i < count; i += 2)
        if (properties[i] == CL_QUEUE_PROPERTIES) return properties[i + 1];
    return ARG(call, BITS);
}

/* Returns 0 if there is no answer. */
static size_t query_size(const struct provider *provider, enum call_id function, word handle, uint32_t name) {
    size_t size = 0;
    query(provider, function, handle, name, &size, sizeof size);
    return size;
}

struct creation measure(const struct call *call, word handle) {
    const struct provider *provider = call->route->provider;
    struct creation made = {ARG(call, PARENT), ARG(call, SIZE), CREATION_NONE};
    if (call->row->operation == OP_IMPORT) {
        /* ARM's import takes the largest size to mean a whole hardware buffer. */
        if (!made.bytes || made.bytes == SIZE_MAX)
            made.bytes = query_size(provider, CALL_clGetMemObjectInfo, handle, CL_MEM_SIZE);
    } else if (call->row->kind == KIND_IMAGE) {
        struct image_desc shape = shape_of(call);
        if (shape.over) made.parent = shape.over;
        else made.bytes = query_size(provider, CALL_clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE) * pixels_of(&shape);
    } else if (call->row->kind == KIND_PIPE) {
        made.bytes = (uint64_t)(uint32_t)ARG(call, SIZE) * (uint32_t)ARG(call, COUNT);
    } else if (call->row->kind == KIND_COMMAND_BUFFER) {
        made.parent = first_of_list(call);
    } else if (call->row->kind == KIND_QUEUE && queue_bits(call) & CL_QUEUE_ON_DEVICE_DEFAULT) {
        made.mark = CREATION_SHARED;
    }
    return made;
}

static bool has_sub_devices;

/* The names go in one detail, each ended by its zero byte. */
static void describe_devices(const struct call *call, word handle, const word *devices, size_t count) {
    const struct provider *provider = call->route->provider;
    char *text = call->thread->answer;
    size_t used = 0, room = sizeof call->thread->answer;
    for (size_t i = 0; i < count; i++)
        used += query(provider, CALL_clGetDeviceInfo, devices[i], CL_DEVICE_NAME, text + used, room - used);
    if (used) journal_detail(&call->thread->writer, handle, KEY_DEVICES, text, used);
    word platform;
    if (call->row->kind == KIND_CONTEXT && count &&
        query(provider, CALL_clGetDeviceInfo, devices[0], CL_DEVICE_PLATFORM, &platform, sizeof platform)) {
        used = query(provider, CALL_clGetPlatformInfo, platform, CL_PLATFORM_NAME, text, room);
        if (used) journal_detail(&call->thread->writer, handle, KEY_PLATFORM, text, used);
        quirks_learn(provider, platform, devices[0]);
    }
}

static void describe_properties(const struct call *call, word handle) {
    const uint64_t bits[] = {CL_QUEUE_PROPERTIES, ARG(call, BITS), 0};
    const uint64_t *properties = ARG(call, BITS) ? bits : (const uint64_t *)ARG(call, PROPERTIES);
    size_t count = property_words(properties);
    if (count) journal_detail(&call->thread->writer, handle, KEY_PROPERTIES, properties, count * sizeof *properties);
}

/* The summary is the size and the 64-bit FNV-1a hash. The first line is the first that isn't blank. */
static void describe_source(const struct call *call, word handle) {
    const char *const *strings = (const char *const *)ARG(call, STRINGS);
    const size_t *lengths = (const size_t *)ARG(call, LENGTHS);
    uint64_t size = 0, hash = UINT64_C(0xcbf29ce484222325);
    char line[MAX_FIRST_LINE];
    size_t line_length = 0;
    bool line_ended = false;
    for (uint32_t i = 0; i < (uint32_t)ARG(call, COUNT); i++) {
        size_t length = lengths && lengths[i] ? lengths[i] : strlen(strings[i]);
        size += length;
        for (const char *c = strings[i]; c < strings[i] + length; c++) {
            hash = (hash ^ (unsigned char)*c) * UINT64_C(0x100000001b3);
            if (line_ended || (!line_length && (unsigned char)*c <= ' ')) continue;
            line_ended = *c == '\n' || *c == '\r' || line_length == sizeof line;
            if (!line_ended) line[line_length++] = *c;
        }
        for (size_t at = 0; settings.keep_source && at < length; at += MAX_TAIL_BYTES)
            journal_detail(&call->thread->writer, handle, KEY_SOURCE, strings[i] + at, length - at);
    }
    journal_detail(&call->thread->writer, handle, KEY_SOURCE_SUMMARY, (uint64_t[]){size, hash}, 2 * sizeof(uint64_t));
    journal_detail(&call->thread->writer, handle, KEY_FIRST_LINE, line, line_length);
}

/* Records that a new object keeps alive the handles in the call's list, from the one at `first`. */
static void record_holds(const struct call *call, word handle, uint32_t first) {
    const word *list = (const word *)ARG(call, LIST);
    for (uint32_t i = first; list && i < (uint32_t)ARG(call, COUNT); i++)
        journal_append(&call->thread->writer, RECORD_HOLD, FIELDS(hold, handle, list[i]));
}

void describe(const struct call *call, word handle) {
    struct thread *thread = call->thread;
    const struct provider *provider = call->route->provider;
    word devices[MAX_DEVICES];
    /* These calls are slow anyway, and a module that is loaded late is likely to make one. */
    if (call->row->kind == KIND_CONTEXT || call->row->kind == KIND_QUEUE || call->row->kind == KIND_PROGRAM)
        find_linked_unknowns();
    switch (call->row->kind) {
    case KIND_CONTEXT:
        record_holds(call, handle, 0);
        describe_devices(call, handle, devices, devices_of(provider, handle, devices));
        describe_properties(call, handle);
        break;
    case KIND_QUEUE:
        if (queue_bits(call) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) PUBLISH(has_unordered_queue, true);
        journal_append(&thread->writer, RECORD_HOLD, FIELDS(hold, handle, ARG(call, DEVICE)));
        /* PoCL 3.1 frees a sub-device that only its context holds, and asking about it there may crash. */
        if (!PEEK(has_sub_devices) || !may_be_released(ARG(call, DEVICE)))
            describe_devices(call, handle, &ARG(call, DEVICE), 1);
        describe_properties(call, handle);
        break;
    case KIND_DEVICE:
        PUBLISH(has_sub_devices, true);
        describe_devices(call, handle, &handle, 1);
        break;
    case KIND_BUFFER:
        if (ARG(call, REGION))
            journal_detail(&thread->writer, handle, KEY_REGION, (const void *)ARG(call, REGION), 2 * sizeof(size_t));
        break;
    case KIND_IMAGE:
        if (ARG(call, FORMAT)) {
            const uint32_t *format = (const uint32_t *)ARG(call, FORMAT);
            struct image_desc shape = shape_of(call);
            uint64_t image[] = {format[0],    format[1],   shape.type,      shape.width,
                                shape.height, shape.depth, shape.array_size};
            journal_detail(&thread->writer, handle, KEY_IMAGE, image, sizeof image);
        }
        break;
    case KIND_PROGRAM:
        if (ARG(call, STRINGS)) describe_source(call, handle);
        break;
    case KIND_KERNEL:
        if (ARG(call, NAME))
            journal_detail(&thread->writer, handle, KEY_KERNEL, (const char *)ARG(call, NAME),
                           strlen((const char *)ARG(call, NAME)));
        else record_query(thread, provider, CALL_clGetKernelInfo, handle, CL_KERNEL_FUNCTION_NAME, KEY_KERNEL);
        if (call->row->operation != OP_CLONE) describe_parameters(call, handle);
        break;
    case KIND_SVM:
    case KIND_USM:
        blocks_note_allocation(call);
        host_note_block(handle, ARG(call, SIZE));
        break;
    case KIND_EVENT:
        if (call->row->id != CALL_clCreateUserEvent) break;
        if (!PEEK(has_user_events)) PUBLISH(has_user_events, true);
        __atomic_fetch_add(&unset_user_events, 1, __ATOMIC_RELAXED);
        break;
    case KIND_COMMAND_BUFFER: record_holds(call, handle, 1); break;
    }
}
