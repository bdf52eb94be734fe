/* The library as a layer of the ICD loader, which sees the callers that bind past a preload. */
#ifndef CLTRACE_LAYER_H
#define CLTRACE_LAYER_H

#pragma GCC visibility push(hidden)

/* Adds the library to OPENCL_LAYERS, unless it is there. */
void layer_enlist(void);

/* Our function for a name that every layer defines, or NULL for any other name. */
void *layer_entry(const char *name);

/* What to give a loader that has looked up such a name in one layer, and found something. */
void *layer_for_loader(const char *name, void *found);

#pragma GCC visibility pop
#endif
