#include "hardware/probe/backend.h"
#include "support/text.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <llvm/Support/MathExtras.h>

using namespace std::string_view_literals;

namespace tac::probe {
namespace {

constexpr auto sources = std::to_array<std::pair<std::string_view, std::string_view>>({
#include <hardware/probe/opencl_source.inc>
});

void *loader() {
  static void *const library = dlopen("libOpenCL.so.1", RTLD_NOW);
  return library;
}

/// The loader's function of this name.
#define TAC_CL(function) reinterpret_cast<decltype(&(function))>(dlsym(loader(), #function))

absl::Status check(cl_int code, const char *what) {
  return code == CL_SUCCESS
             ? absl::OkStatus()
             : absl::FailedPreconditionError(text("OpenCL could not {0}: error {1}", what, code));
}

std::string deviceText(cl_device_id device, cl_device_info key) {
  size_t size = 0;
  TAC_CL(clGetDeviceInfo)(device, key, 0, nullptr, &size);
  std::vector<char> value(size + 1);
  TAC_CL(clGetDeviceInfo)(device, key, size, value.data(), nullptr);
  return value.data();
}

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

class OpenclSession final : public Session {
public:
  absl::Status open(cl_device_id device, bool useHalf) {
    cl_int code = CL_SUCCESS;
    context.reset(TAC_CL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &code));
    TAC_RETURN_IF_ERROR(check(code, "create a context"));
    queue.reset(TAC_CL(clCreateCommandQueue)(context.get(), device, 0, &code));
    TAC_RETURN_IF_ERROR(check(code, "create a queue"));
    const char *source = sources[0].second.data();
    const size_t length = sources[0].second.size();
    program.reset(TAC_CL(clCreateProgramWithSource)(context.get(), 1, &source, &length, &code));
    TAC_RETURN_IF_ERROR(check(code, "load the kernels"));
    TAC_RETURN_IF_ERROR(check(TAC_CL(clBuildProgram)(program.get(), 1, &device,
                                                     useHalf ? "-DHALF" : "", nullptr, nullptr),
                              "build the kernels"));
    while (buffers.size() <= resultBuffer) {
      buffers.emplace_back(
          TAC_CL(clCreateBuffer)(context.get(), CL_MEM_READ_WRITE, bufferBytes, nullptr, &code),
          TAC_CL(clReleaseMemObject));
      TAC_RETURN_IF_ERROR(check(code, "allocate a buffer"));
    }
    for (const char *name : {"matmul", "depthwise", "add"}) {
      kernels.emplace_back(TAC_CL(clCreateKernel)(program.get(), name, &code),
                           TAC_CL(clReleaseKernel));
      TAC_RETURN_IF_ERROR(check(code, "create a kernel"));
      for (cl_uint index = 0; index <= resultBuffer; ++index) {
        cl_mem buffer = buffers[index].get();
        TAC_RETURN_IF_ERROR(check(setArgument(kernels.back().get(), index, sizeof(cl_mem),
                                              static_cast<const void *>(&buffer)),
                                  "bind a buffer"));
      }
    }
    return absl::OkStatus();
  }

  absl::Status upload(size_t buffer, llvm::ArrayRef<std::byte> data) override {
    TAC_RETURN_IF_ERROR(check(write(queue.get(), buffers[buffer].get(), CL_TRUE, 0, data.size(),
                                    data.data(), 0, nullptr, nullptr),
                              "upload"));
    // A blocking write may return as soon as it has a copy of the data.
    return check(finish(queue.get()), "upload");
  }

  absl::Status download(size_t buffer, llvm::MutableArrayRef<std::byte> data) override {
    return check(read(queue.get(), buffers[buffer].get(), CL_TRUE, 0, data.size(), data.data(), 0,
                      nullptr, nullptr),
                 "download");
  }

  absl::Status run(const Task &task, int times) override {
    cl_kernel kernel = kernels[static_cast<size_t>(task.kernel)].get();
    TAC_RETURN_IF_ERROR(check(
        setArgument(kernel, resultBuffer + 1, sizeof task.sizes, task.sizes.data()), "pass sizes"));
    const size_t items = llvm::alignTo(task.elementCounts()[resultBuffer], workGroupSize);
    for (int turn = 0; turn < times; ++turn)
      TAC_RETURN_IF_ERROR(check(
          enqueue(queue.get(), kernel, 1, nullptr, &items, &workGroupSize, 0, nullptr, nullptr),
          "launch a kernel"));
    return check(finish(queue.get()), "run a kernel");
  }

private:
  // Looked up once, because these calls are timed.
  decltype(&clSetKernelArg) setArgument = TAC_CL(clSetKernelArg);
  decltype(&clEnqueueWriteBuffer) write = TAC_CL(clEnqueueWriteBuffer);
  decltype(&clEnqueueReadBuffer) read = TAC_CL(clEnqueueReadBuffer);
  decltype(&clEnqueueNDRangeKernel) enqueue = TAC_CL(clEnqueueNDRangeKernel);
  decltype(&clFinish) finish = TAC_CL(clFinish);

  Owned<cl_context> context{nullptr, TAC_CL(clReleaseContext)};
  Owned<cl_command_queue> queue{nullptr, TAC_CL(clReleaseCommandQueue)};
  Owned<cl_program> program{nullptr, TAC_CL(clReleaseProgram)};
  std::vector<Owned<cl_mem>> buffers;
  std::vector<Owned<cl_kernel>> kernels;
};

} // namespace

absl::StatusOr<std::vector<Device>> openclDevices() {
  if (!loader())
    return absl::NotFoundError("the loader, libOpenCL.so.1, is not installed");
  cl_uint count = 0;
  TAC_CL(clGetPlatformIDs)(0, nullptr, &count);
  std::vector<cl_platform_id> platforms(count);
  TAC_CL(clGetPlatformIDs)(count, platforms.data(), nullptr);

  std::vector<Device> devices;
  for (cl_platform_id platform : platforms) {
    if (TAC_CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS)
      continue;
    std::vector<cl_device_id> ids(count);
    TAC_CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
    for (cl_device_id id : ids)
      devices.push_back(
          {text("opencl:{0}", devices.size()), deviceText(id, CL_DEVICE_NAME),
           llvm::StringRef(deviceText(id, CL_DEVICE_EXTENSIONS)).contains("cl_khr_fp16"),
           [id](bool useHalf) -> absl::StatusOr<std::unique_ptr<Session>> {
             auto session = std::make_unique<OpenclSession>();
             TAC_RETURN_IF_ERROR(session->open(id, useHalf));
             return session;
           }});
  }
  if (devices.empty())
    return absl::NotFoundError("no driver with a device is installed");
  return devices;
}

} // namespace tac::probe
