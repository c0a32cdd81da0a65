/* Makes LiteRT follow the plan in a .tflite file, and runs split models. docs/runtime.md has
 * examples. LiteRT's handles are passed as void pointers, so that this needs none of its headers.
 */
#pragma once

/* NOLINTBEGIN(modernize-*,performance-enum-size): this is C. */
#include <stddef.h>

#define TAC_EXPORT __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum TacMode {
  /* Follow the plan. Where it cannot be used, say so and leave the choice to the delegate. */
  TacModeFollow = 0,
  /* The model fails to load unless its plan is followed exactly. */
  TacModeStrict = 1,
  /* Ignore plans. */
  TacModeOff = 2
} TacMode;

/* What one device's delegate did with one subgraph. The strings last for the call. */
typedef struct TacReport {
  const char *device;
  int subgraph;
  /* Operators that the plan gives the device, and how many of those it took. */
  size_t plannedOps;
  size_t takenOps;
  size_t plannedPartitions;
  size_t takenPartitions;
  /* Null if the plan was followed exactly. */
  const char *problem;
} TacReport;

/* All zeros, or a null pointer, gives the defaults. */
typedef struct TacOptions {
  TacMode mode;
  /* Called on the thread that loads a model. If null, reports go to logcat or standard error. */
  void (*report)(const TacReport *report, void *userData);
  void *userData;
} TacOptions;

/* Why the last call on this thread failed. */
TAC_EXPORT const char *tacLastError(void);

/* For CompiledModel: from now on, the GPU accelerator and XNNPACK of `environment` follow plans.
 * `litert` is dlopen's handle for libLiteRt.so. The options hold for the whole process, and a later
 * call replaces them. Returns 0, or -1 if an accelerator is of an unknown version; that one keeps
 * its stock behaviour. */
TAC_EXPORT int tacFollowPlans(void *litert, void *environment, const TacOptions *options);

/* A TfLiteDelegate, and its device's name in the plan. It must come from the runtime's own build.
 */
typedef struct TacDeviceDelegate {
  const char *device;
  void *delegate;
} TacDeviceDelegate;

/* For Interpreter: a TfLiteDelegate that applies the others, each to its device's partitions.
 * Apply it before any other delegate. It does not own them, and all must outlive the interpreter.
 * Null on failure. */
TAC_EXPORT void *tacCreateDelegate(const TacDeviceDelegate *delegates, size_t count,
                                   const TacOptions *options);
TAC_EXPORT void tacDestroyDelegate(void *delegate);

/* One graph of a split model, with a CompiledModel for each step. One thread may use it at a time.
 */
typedef struct TacSplit TacSplit;

typedef struct TacSplitOptions {
  /* The key of a signature of the original model. Null for its primary graph. */
  const char *signature;
  /* For steps on the CPU. 0 means 1. */
  int threads;
  /* Non-zero lets the GPU compute in 16-bit floats. */
  int fp16;
} TacSplitOptions;

/* Compiles the steps of a manifest.json. `environment` must outlive the result. Null on failure. */
TAC_EXPORT TacSplit *tacOpenSplit(void *litert, void *environment, const char *manifestPath,
                                  const TacSplitOptions *options);
TAC_EXPORT void tacCloseSplit(TacSplit *split);

/* The LiteRtTensorBuffer of an input or output, in the original subgraph's order. The split owns
 * it. Null past the last. */
TAC_EXPORT void *tacSplitInput(const TacSplit *split, size_t index);
TAC_EXPORT void *tacSplitOutput(const TacSplit *split, size_t index);

/* Returns 0, or -1 on failure. */
TAC_EXPORT int tacRunSplit(TacSplit *split);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size) */
