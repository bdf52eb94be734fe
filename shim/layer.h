/* The library as a layer of the ICD loader, which sees the callers that bind past a preload. */
#ifndef CLTRACE_LAYER_H
#define CLTRACE_LAYER_H

/* Adds the library to OPENCL_LAYERS, unless it is there. */
__attribute__((visibility("hidden"))) void layer_enlist(void);

#endif
