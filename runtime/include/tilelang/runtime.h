/* Loads and runs kernels exported from TileLang.
 *
 * A function that returns int returns 0 on success. On failure it leaves its results untouched,
 * and tilelang_last_error() says why. Any function may be called from any thread.
 */
#ifndef TILELANG_RUNTIME_H_
#define TILELANG_RUNTIME_H_

#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>
#include <tvm/ffi/c_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* tvm-ffi's ffi.Module and ffi.Function objects. A function keeps its module alive. */
typedef TVMFFIObjectHandle TileLangModule;
typedef TVMFFIObjectHandle TileLangFunction;

/* The version of TileLang that this runtime is from. */
const char* tilelang_version(void);

/* Why this thread's last failing call failed. Valid until its next failure. */
const char* tilelang_last_error(void);

/* Frees a module or a function. NULL is ignored. */
void tilelang_release(TVMFFIObjectHandle handle);

/* ---- Kernels ---- */

/* Loads a copy of an exported kernel, and the GPU plug-in that it needs. A kernel is native
 * code: load only files that you trust. */
int tilelang_module_load(const char* path, TileLangModule* module);

/* The names of the module's functions. They live as long as the module. */
int tilelang_module_functions(TileLangModule module, const char* const** names, size_t* count);

/* The kind of device that the module runs on: kDLCPU, kDLCUDA or kDLROCM. */
int tilelang_module_device_type(TileLangModule module, DLDeviceType* type);

/* A function by name or, when `name` is NULL, the module's entry point. */
int tilelang_module_function(TileLangModule module, const char* name, TileLangFunction* function);

/* Runs a kernel on the device that its tensors are on. On a GPU, the kernel is queued on this
 * thread's stream, and that device becomes the thread's current one. */
int tilelang_call(TileLangFunction function, const TVMFFIAny* args, size_t arg_count);

/* Runs a kernel compiled with out_idx. `args` holds only its inputs: it allocates its
 * `output_count` outputs on `device`. Free each with its deleter. */
int tilelang_call_allocating(TileLangFunction function, const TVMFFIAny* args, size_t arg_count,
                             DLDevice device, DLManagedTensorVersioned** outputs, size_t output_count);

static inline TVMFFIAny tilelang_arg_int(int64_t value) {
  TVMFFIAny arg;
  arg.type_index = kTVMFFIInt;
  arg.zero_padding = 0;
  arg.v_int64 = value;
  return arg;
}

static inline TVMFFIAny tilelang_arg_float(double value) {
  TVMFFIAny arg = tilelang_arg_int(0);
  arg.type_index = kTVMFFIFloat;
  arg.v_float64 = value;
  return arg;
}

/* Borrows `tensor`, which may describe any memory of the caller's. */
static inline TVMFFIAny tilelang_arg_tensor(DLTensor* tensor) {
  TVMFFIAny arg = tilelang_arg_int(0);
  arg.type_index = kTVMFFIDLTensorPtr;
  arg.v_ptr = tensor;
  return arg;
}

/* ---- Tensors, for programs that have none of their own ---- */

/* Allocates a compact, uninitialised tensor. Free it with its deleter. */
int tilelang_tensor_create(const int64_t* shape, int32_t ndim, DLDataType dtype, DLDevice device,
                           DLManagedTensorVersioned** tensor);

/* Copies between compact tensors of one type and size, after the work on this thread's stream.
 * Returns when the copy is complete. */
int tilelang_tensor_copy(const DLTensor* from, DLTensor* to);

/* ---- Devices and streams ---- */

/* Fails when there is no plug-in, vendor runtime or driver for `type`, or no device. */
int tilelang_device_count(DLDeviceType type, int32_t* count);

/* Lines that describe the plug-in, vendor libraries and devices for `type`, or say what is
 * missing. Valid until this thread's next call of this function. */
int tilelang_describe(DLDeviceType type, const char** text);

/* A stream is a cudaStream_t or a hipStream_t, and NULL is the default one. */
int tilelang_stream_create(DLDevice device, void** stream);
int tilelang_stream_destroy(DLDevice device, void* stream);

/* Makes `stream` this thread's stream for `device`. It need not come from this library. */
int tilelang_set_stream(DLDevice device, void* stream);

/* Waits for this thread's stream on `device`, and reports errors of the kernels on it. */
int tilelang_synchronize(DLDevice device);

#ifdef __cplusplus
}
#endif

#endif /* TILELANG_RUNTIME_H_ */
